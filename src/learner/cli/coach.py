"""`learner coach`: the developer writes, and the AI reviews."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from learner import caller
from learner.cli import fields, output
from learner.coach import delegation, recording, scratch, status
from learner.coach.work import load_baseline
from learner.config import edit, layers
from learner.errors import LearnerError
from learner.git.repository import find, require
from learner.quiz import silence
from learner.record.vocabulary import DOMAINS, VERDICTS, require_domain
from learner.session import state as sessions

if TYPE_CHECKING:
    from learner.coach.work import Tree

_NEEDED = {
    "finding": ("theme",),
    "ack": ("theme",),
    "answer": ("verdict",),
    "library": ("verdict", "library", "angle"),
}
_FIXED_VERDICTS = {"finding": "revisit", "ack": "ok"}


@click.group("coach", invoke_without_command=True)
@output.json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Write the code yourself, and let the AI review it. Alone, this shows the coach's state."""
    if context.invoked_subcommand is None:
        _show_state(as_json=as_json)


@command.command()
@output.json_option
def on(as_json: bool) -> None:
    """Refuse the AI's edits in this repository, and review yours instead."""
    repository = require()
    if not layers.load_enabled(repository).coach:
        scratch.of(repository).end()
    edit.set_project(repository, {"coach": True})
    load_baseline(repository)
    config = layers.load(repository)
    if as_json:
        _show_state(as_json=True)
    elif config.active:
        output.prose(f"The coach is on in {repository.name}: you write, and the AI reviews.")
        if sessions.current() is None:
            output.prose("Reviews begin with your agent's next session here.")
        output.prose(edit.SAVED_FOR_PROJECT, colour="dim")
    if reason := silence.in_general(config):
        output.warn(f"The coach is set, but does nothing yet: {reason}")


@command.command()
@output.json_option
def off(as_json: bool) -> None:
    """Let the AI edit this repository again."""
    repository = require()
    edit.set_project(repository, {"coach": False})
    scratch.of(repository).end()
    if session := sessions.current():
        delegation.clear(session, repository)
    if as_json:
        _show_state(as_json=True)
    else:
        output.prose(f"The coach is off in {repository.name}.")


@command.command()
@click.argument("globs", metavar="GLOB...|none", nargs=-1, required=True)
@output.json_option
def delegate(globs: tuple[str, ...], as_json: bool) -> None:
    """Let the AI write some paths until its session ends.

    Globs start at the repository's root and add up. `none` takes them all back.
    """
    repository, session = require(), sessions.current()
    layers.load_enabled(repository)
    if session is None:
        raise LearnerError(
            "A delegation belongs to one session of an agent, and this is not run from one.\n"
            f"Type `{caller.phrase('/learner')} coach delegate GLOB` in that session."
        )
    if globs == ("none",):
        delegation.clear(session, repository)
    else:
        delegation.add(session, repository, list(globs))
    delegated = delegation.globs(session, repository)
    if as_json:
        output.print_json({"delegated": delegated})
    else:
        output.prose(f"In this session the AI may write: {', '.join(delegated) or 'nothing'}")


@command.command()
@click.option("--once", is_flag=True, help="End after the first line.")
def watch(once: bool) -> None:
    """Print one line whenever a review is due. Ends with its agent, or when you are idle."""
    from learner.coach.watch import announcements

    tree = _tree()
    if not (tree.config.coach and tree.config.active):
        reason = silence.in_general(tree.config) or "it was not turned on.\nRun `learner coach on`."
        raise LearnerError(f"The coach is off in {tree.repository.root}: {reason}")
    for line in announcements(tree, sessions.current()):
        output.say(line)
        if once:
            return


@command.command()
@click.option("--base", metavar="REF", help="Cover this branch since REF, and uncommitted work.")
@output.json_option
def review(base: str | None, as_json: bool) -> None:
    """Show what you wrote since the last review, and how to review it. It then counts as seen."""
    from learner.coach import review as reviews

    tree = _tree()
    if output.has_terminal() and not as_json:
        output.prose(caller.phrase("For a review, type `/learner coach review` in your agent."))
        question = "Print the AI's instructions instead, and count your work as reviewed?"
        output.require_consent(question, given=False)
    facts = reviews.begin(tree, sessions.current(), base)
    if as_json:
        output.print_json(reviews.as_object(facts))
    else:
        output.say(reviews.as_text(facts))


@command.command()
@click.argument("kind", type=click.Choice(list(recording.STYLES)))
@click.option("--domain", default=DOMAINS[0], help=f"{', '.join(DOMAINS)}; by default the first.")
@click.option("--verdict", type=click.Choice([*VERDICTS, "skip"]), help="How the answer went.")
@click.option("--theme", help="The broad theme that it belongs to.")
@click.option("--note", help="A few words, with FILE:LINE for a finding.")
@click.option("--library", help="The library that a question was about.")
@click.option("--angle", help="What about that library was asked.")
@click.option("--prompt", help="For a miss: the question that a review will ask.")
@click.option("--expected", help="For a miss: the right answer, shown in a review.")
@click.option("--concept", help="For a miss: the one idea that it was about.")
@fields.stdin_option
@output.json_option
def record(
    kind: str,
    domain: str,
    verdict: str | None,
    from_stdin: bool,
    as_json: bool,
    **given: str | None,
) -> None:
    """Record a finding, an answer, a library question, or a theme done well (ack)."""
    gathered = fields.gather(given, from_stdin=from_stdin)
    texts = {name: gathered.text(name).strip() for name in given}
    texts["verdict"] = _FIXED_VERDICTS.get(kind) or verdict or ""
    if missing := [f"--{name}" for name in _NEEDED[kind] if not texts[name]]:
        raise click.UsageError(f"`{kind}` needs {' and '.join(missing)}.")
    if verdict not in (None, texts["verdict"]):
        raise click.UsageError(f"`{kind}` is always {texts['verdict']}: leave out --verdict.")
    repository = require()
    layers.load_enabled(repository)
    done = recording.record(repository, recording.Entry(kind, require_domain(domain), **texts))
    if as_json:
        return output.print_json(done._asdict())
    output.prose("This diff has counted for that theme already." if done.repeated else "Recorded.")
    if done.mastered and kind == "ack":
        output.prose(f"Mastered: {done.theme}")
    return None


def _tree() -> Tree:
    from learner.coach.work import Tree
    from learner.cuts import store

    repository = require()
    return Tree(repository, layers.load_enabled(repository), store.is_open)


def _show_state(*, as_json: bool) -> None:
    repository = find(".")
    lines, facts = status.part(repository, layers.load(repository))
    if as_json:
        output.print_json(facts)
    else:
        output.prose(f"Coach: {lines['Coach']}")
