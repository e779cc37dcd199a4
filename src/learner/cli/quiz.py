"""`learner quiz`: the steps of one question, as the skill calls them."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from learner import bundled
from learner.cli import fields, output
from learner.cli.lazy import LazyGroup
from learner.config import layers
from learner.config.keys import STYLES
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.quiz import choices, pacing
from learner.record import questions
from learner.record.vocabulary import DOMAINS, KINDS, MODES, VERDICTS, known_domain

if TYPE_CHECKING:
    from learner.record.outcome import Outcome

_RESULT_FIELDS = {
    "concept": "The one idea that the question tested.",
    "expected": "The right answer, shown again in a review.",
    "theme": "The broad theme that the concept belongs to.",
    "note": "A few words on how it went.",
    "weak-spot": "The text of the open weak spot that the question tested.",
}


# `brief` needs git and the parsers, which the other steps should not pay for.
@click.group("quiz", cls=LazyGroup, lazy={"brief": ("quiz_brief", "command")})
def command() -> None:
    """Brief, log and grade a question."""


def _read_domain(_context: click.Context, _option: click.Parameter, text: str) -> str:
    if domain := known_domain(text):
        return domain
    raise click.BadParameter(f"use one of {', '.join(DOMAINS)}.")


@command.command()
@click.option("--style", type=click.Choice(STYLES, case_sensitive=False), required=True)
@click.option("--domain", callback=_read_domain, required=True, help=f"{', '.join(DOMAINS)}.")
@click.option("--file", "files", multiple=True, help="A file that it is about. Repeat for more.")
@click.option("--line", type=click.IntRange(1, 10**9), help="Where in the first file.")
@click.option("--prompt", help="The question, as the person will read it.")
@click.option("--choice", multiple=True, help="A possible answer. Repeat; they are shuffled.")
@click.option("--mode", type=click.Choice(MODES), default=MODES[0], show_default=True)
@click.option("--kind", type=click.Choice(KINDS), help="What the question is part of.")
@click.option("--review-of", metavar="ID", default="", help="The due card that this brings back.")
@fields.stdin_option
@output.json_option
def ask(
    style: str,
    domain: str,
    files: tuple[str, ...],
    line: int | None,
    prompt: str | None,
    choice: tuple[str, ...],
    mode: str,
    kind: str | None,
    review_of: str,
    from_stdin: bool,
    as_json: bool,
) -> None:
    """Log a question before putting it, and print its id."""
    text = fields.gather({"prompt": prompt, "choice": choice}, from_stdin=from_stdin)
    if not text["prompt"]:
        raise click.UsageError("Missing option '--prompt'.")
    if line and not files:
        raise click.UsageError("--line needs a --file.")
    repository = repositories.require() if files else repositories.find(".")
    offered = choices.shuffled(text["choice"])
    question_id = questions.ask(
        repository,
        prompt=text.text("prompt"),
        files=[_relative(repository, file) for file in files] if repository else [],
        line=line,
        kind=kind or ("review" if review_of else "fill" if style == "fill" else "quiz"),
        style=style,
        domain=domain,
        mode=mode,
        choices=offered,
        review_of=review_of,
    )
    if as_json:
        output.print_json({"id": question_id, "choices": offered})
    else:
        output.prose("\n".join([question_id, *choices.labelled(offered)]))


def _result_options(function: Callable[..., None]) -> Callable[..., None]:
    for name, meaning in reversed(_RESULT_FIELDS.items()):
        function = click.option(f"--{name}", help=meaning)(function)
    return function


@command.command()
@click.argument("question_id", metavar="ID")
@click.option(
    "--verdict", type=click.Choice(VERDICTS), required=True, help="A partial answer is revisit."
)
@_result_options
@fields.stdin_option
@output.json_option
def answer(
    question_id: str, verdict: str, from_stdin: bool, as_json: bool, **options: str | None
) -> None:
    """Record the verdict, once the person has replied."""
    outcome = _record(question_id, verdict, options, from_stdin=from_stdin)
    pacing.note_answer()
    _report(outcome, as_json=as_json)


@command.command()
@click.argument("question_id", metavar="ID")
@_result_options
@fields.stdin_option
@output.json_option
def skip(question_id: str, from_stdin: bool, as_json: bool, **options: str | None) -> None:
    """Record that the person passed."""
    outcome = _record(question_id, "skip", options, from_stdin=from_stdin)
    _report(outcome, as_json=as_json, paused=pacing.note_skip())


@command.command()
@click.option("--at", "places", metavar="PLACE", multiple=True, required=True, help="Repeatable.")
@click.option("--verdict", type=click.Choice(VERDICTS), required=True, help="In doubt, revisit.")
@click.option("--prompt", help="The question that tested the explanation.")
@_result_options
@fields.stdin_option
@output.json_option
def explained(
    places: tuple[str, ...], verdict: str, from_stdin: bool, as_json: bool, **options: str | None
) -> None:
    """Record one explanation of some places, each given as `learner ready` prints it."""
    from learner.quiz import explanation

    given = {name.replace("_", "-"): value for name, value in options.items()}
    text = fields.gather(given, from_stdin=from_stdin)
    texts = {name: text.text(name.replace("_", "-")) for name in options}
    _report(explanation.record(repositories.require(), places, verdict, **texts), as_json=as_json)


@command.command()
def think() -> None:
    """Say how to let the person think first, if the pacing allows a question now."""
    if pacing.claim(layers.load_enabled(repositories.require())):
        output.prose(bundled.text("skills/learner/references/think.md"))
    else:
        output.say("No question is due now. Do the work, and do not mention this.")


def _record(
    question_id: str, verdict: str, options: dict[str, str | None], *, from_stdin: bool
) -> Outcome:
    given = {name: options[name.replace("-", "_")] for name in _RESULT_FIELDS}
    text = fields.gather(given, from_stdin=from_stdin)
    return questions.answer(
        question_id,
        verdict,
        concept=text.text("concept"),
        expected=text.text("expected"),
        theme=text.text("theme"),
        note=text.text("note"),
        weak_spot=text.text("weak-spot"),
    )


def _relative(repository: repositories.Repository, file: str) -> str:
    # The brief names files from the root, and the model may have changed folder since.
    candidates = (os.path.abspath(file), repository.absolute(file))
    relative = repository.relative(next(filter(os.path.lexists, candidates), candidates[1]))
    if relative is None:
        raise LearnerError(f"{file} is not a file of {repository.root}.\nName one inside it.")
    return relative


def _report(outcome: Outcome, *, as_json: bool, paused: bool = False) -> None:
    card = outcome.card
    if as_json:
        output.print_json(
            {
                "id": card.id,
                "verdict": card.verdict,
                "opened": outcome.opened and outcome.opened.concept,
                "closed": outcome.closed and outcome.closed.concept,
                "mastered": card.theme if outcome.mastered else None,
                "paused": paused,
            }
        )
        return
    output.say(f"Recorded: {card.verdict}.")
    if outcome.opened:
        output.prose(f"Weak spot open: {outcome.opened.concept}")
    if outcome.closed:
        output.prose(f"Weak spot closed: {outcome.closed.concept}")
    if outcome.mastered:
        output.prose(f"Mastered: {card.theme}")
    if paused:
        output.say("That is two skips in a row, so automatic questions pause for two hours.")
