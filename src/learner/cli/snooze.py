"""`learner snooze`."""

import re

import click

from learner import clock
from learner.cli import output
from learner.quiz import pacing

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_PART = re.compile(
    r"(\d{1,4}(?:\.\d+)?) ?(s(?:ec)?|m(?:in(?:ute)?)?|h(?:r|our)?|d(?:ay)?|w(?:eek)?)s? ?"
)


@click.command("snooze")
@click.argument("duration")
@output.json_option
def command(duration: str, as_json: bool) -> None:
    """Pause automatic questions everywhere for a DURATION such as 30m, 2h or 1d; 0 ends a pause.

    The guardrail stays on.
    """
    seconds = _seconds(duration.strip().lower())
    until = pacing.pause(seconds)
    if as_json:
        output.print_json({"paused_until": clock.stamp(until) if seconds else None})
    elif seconds:
        output.say(f"No automatic questions until {clock.local_time(until)}.")
    else:
        output.say("Automatic questions are no longer paused.")


def _seconds(duration: str) -> float:
    if duration in ("0", "off"):
        return 0
    if not duration or _PART.sub("", duration):
        raise click.BadParameter(f"{duration!r} is not like 30m, 2h or 1d.", param_hint="DURATION")
    return sum(float(number) * _UNITS[unit[0]] for number, unit in _PART.findall(duration))
