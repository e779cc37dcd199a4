"""`learner review`."""

from __future__ import annotations

import textwrap
from itertools import zip_longest

import click

from learner import clock
from learner.cli import output
from learner.config import layers
from learner.git import repository as repositories
from learner.quiz import choices, review
from learner.quiz.review import Item
from learner.record import anchors, excerpt
from learner.record.excerpt import Line
from learner.record.vocabulary import one_line, shortened

_REMARKS = {
    anchors.CHANGED: "This code has changed since the question was asked.",
    anchors.GONE: "This code is gone.",
    excerpt.ELSEWHERE: "Its repository is not where it was. Review from inside it to see the code.",
}
_WAYS_OUT = {"s": "skip", "r": "retire", "q": "quit"}
_GRADES = {"y": "yes", "p": "partly", "n": "no"}
_LONGEST_LINE = 200
_COLOURS = {"c": "dim", "k": "magenta", "s": "green", "n": "yellow", "t": "cyan", "f": "blue"}


@click.command("review")
@click.option("--here", is_flag=True, help="Only this repository's cards.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="Most cards.")
@click.option("--list", "listing", is_flag=True, help="List what is due, and ask nothing.")
@click.option("--retire", metavar="ID", help="Stop reviewing a card, and close its weak spot.")
@output.json_option
def command(here: bool, limit: int, listing: bool, retire: str | None, as_json: bool) -> None:
    """Review what is due: recall the answer, reveal it, and grade yourself."""
    if retire is not None:
        card = review.retire(retire)
        if as_json:
            output.print_json({"retired": card.id, "concept": card.subject})
        else:
            output.prose(card.subject, lead="Retired: ")
        return
    repository = repositories.require() if here else repositories.find(".")
    if here and repository:
        layers.load_enabled(repository)
    items, total = review.due_items(repository, only_here=here, limit=limit)
    if as_json:
        output.print_json({"due": total, "cards": [_described(item) for item in items]})
    elif not items:
        at = review.next_due(repository, only_here=here)
        when = f" The next card returns at {clock.local_time(at)}." if at else ""
        output.prose(f"Nothing is due.{when}")
    elif listing or not output.has_terminal():
        _list(items, total)
    else:
        _go_through(items, total)


def _described(item: Item) -> dict[str, object]:
    card = item.card
    return {
        "id": card.id,
        "concept": card.subject,
        "question": item.question,
        "kind": card.kind,
        "domain": card.domain,
        "repo": card.repo or None,
        "file": card.file or None,
        "line": item.code[0].number if item.code else None,
        "code": item.state,
        "due": clock.stamp(item.due),
        "exercise": card.code or None,
        "failure": card.failure or None,
    }


def _list(items: list[Item], total: int) -> None:
    for item in items:
        output.prose(f"{item.card.id}  {_whereabouts(item)}", colour="dim")
        output.prose(shortened(one_line(item.question), _LONGEST_LINE), lead="  ")
        if item.state in _REMARKS:
            output.prose(_REMARKS[item.state], lead="  ", colour="yellow")
    output.say(f"\n{output.counted(total, 'card')} due. Run `learner review` in a terminal.")


def _go_through(items: list[Item], total: int) -> None:
    actions = []
    for number, item in enumerate(items, 1):
        output.prose(f"\nCard {number} of {len(items)}  {_whereabouts(item)}", bold=True)
        action = _put(item)
        if action == "quit":
            break
        actions.append(action)
        _act(item, action)
    graded = sum(action in _GRADES.values() for action in actions)
    left = total - graded - actions.count("retire")
    rest = f"{left} still due." if left else "Nothing else is due."
    output.say(f"\nReviewed {graded}, with {actions.count('yes')} right. {rest}", bold=True)


def _put(item: Item) -> str:
    """Show a card, and return the grade or the way out that the person chose."""
    # Here and in the reveal the code comes first, so that it is what scrolls off a short screen.
    card = item.card
    if card.code:
        _show_code([Line(0, text, 0) for text in card.code.split("\n")], card.file)
    elif not card.is_exercise:
        _show_code(item.code, card.file)
    if card.failure:
        output.say(f"\n{card.failure}", colour="red")
    if item.state in _REMARKS and not card.code:
        output.prose(f"\n{_REMARKS[item.state]} Type r to retire the card.", colour="yellow")
    output.prose(f"\n{item.question}")
    for label, choice in zip(choices.LABELS, item.card.choices, strict=False):
        output.prose(choice, lead=f"{label}. ")
    reply = _read(f"\nYour answer, then Enter to reveal ({_menu(_WAYS_OUT)})")
    if action := _chosen(reply, _WAYS_OUT):
        return action
    _reveal(item)
    options = _GRADES | _WAYS_OUT
    while not (action := _chosen(_read(f"\nDid you have it? ({_menu(options)})"), options)):
        continue
    return action


def _reveal(item: Item) -> None:
    card = item.card
    if card.is_exercise and not (card.code and card.expected):
        _show_code(item.code, card.file)
    output.prose(f"\n{card.subject}", colour="cyan", bold=True)
    if card.expected:
        output.prose(card.expected)
    elif not (card.is_exercise and item.code):
        note = f" Noted at the time: {card.note}" if card.note else ""
        output.prose(f"No answer was kept with this question.{note}")


def _act(item: Item, action: str) -> None:
    if action == "retire":
        review.retire(item.card.id)
        output.say("Retired.")
    elif action in _GRADES.values():
        outcome, days = review.grade(item, "ok" if action == "yes" else "revisit")
        closed = " That closes a weak spot." if outcome.closed else ""
        colour = "green" if action == "yes" else None
        output.say(f"Next in {output.counted(days, 'day')}.{closed}", colour=colour)


def _show_code(lines: list[Line], file: str) -> None:
    if not lines:
        return
    from learner.page import highlight

    output.say()
    code = textwrap.dedent("\n".join(line.text.expandtabs(4) for line in lines)) + "\n"
    for line, parts in zip(lines, highlight.classed_lines(code, file_name=file), strict=True):
        text = "".join(part for _, part in parts)
        rows = output.rows_of(shortened(text, _LONGEST_LINE), margin=len(_gutter("")))
        for number, row in zip_longest([line.number or ""], rows, fillvalue=""):
            output.say(_gutter(number), colour="dim", end="")
            # A line that had to be broken or shortened stays plain.
            for name, part in parts if rows == [text] else [("", row)]:
                output.say(part, colour=_COLOURS.get(name), end="")
            output.say()
        if line.left_out:
            output.say(f"{_gutter('')}… {output.counted(line.left_out, 'more line')}", colour="dim")


def _gutter(number: int | str) -> str:
    return f"{number:>5} │ "


def _whereabouts(item: Item) -> str:
    return item.card.whereabouts or item.card.domain


def _menu(options: dict[str, str]) -> str:
    return ", ".join(f"{key} {word}" for key, word in options.items())


def _chosen(reply: str, options: dict[str, str]) -> str | None:
    return reply if reply in options.values() else options.get(reply)


def _read(question: str) -> str:
    output.prose(question, colour="dim")
    reply: str = click.prompt(">", default="", show_default=False, prompt_suffix=" ")
    return reply.strip().lower()
