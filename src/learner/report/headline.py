"""The map's figures and what to ask about next, with which both a report and a scan end."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from learner import caller
from learner.authorship import ranking, share
from learner.authorship.ledger import UNNAMED
from learner.authorship.share import Share
from learner.authorship.understanding import SHOWN, Place, lines_by_state
from learner.config.layers import Config
from learner.git.repository import Repository

# Any other name, such as a route, would have to come through a shell and a model unchanged.
_PLAIN_NAME = re.compile(r"(?!\d)[\w.]+")


class Suggestion(NamedTuple):
    place: Place
    reason: str


class Headline:
    """Lines `known` to be an agent's and those that only `likely` are, never added together.

    `launch` gives the words that start the person's agent with a prompt. With `only`, the lines of
    all other agents are left out.
    """

    def __init__(
        self,
        repository: Repository,
        config: Config,
        launch: Callable[[str], list[str]],
        only: str | None = None,
    ) -> None:
        everywhere = share.all_places(repository, config)
        self._launch, self._skill = launch, caller.phrase("/learner")
        self.by_agent = _by_agent(everywhere)
        self.places = everywhere if only is None else _places_of(only, everywhere)
        self.totals = lines_by_state(self.places)
        self.likely_totals = lines_by_state(self.places, likely=True)
        self.known = Share(sum(self.totals.values()), self.totals[SHOWN])
        self.likely = Share(sum(self.likely_totals.values()), self.likely_totals[SHOWN])
        self.agents = [name for name in self.by_agent if only in (None, name)]
        is_named = len(self.agents) == 1 and self.agents != [UNNAMED]
        self.whose = f"{title_of(self.agents[0])}'s" if is_named else "the AI's"
        self.worth_asking = [
            Suggestion(place, pick.reason)
            for place, pick in ranking.most_worth_asking(repository, self.places)
        ]
        self._namesakes = Counter((place.file, place.function) for place in everywhere)

    def command_for(self, place: Place) -> str:
        """What to type in a shell, at the repository's root, to be asked about a place."""
        name = place.function
        if self._namesakes[place.file, name] > 1 or not _PLAIN_NAME.fullmatch(name):
            name = f"{place.first_line}-{place.last_line}"
        # The skill passes the name on to a command, which must not take it for an option.
        file = "./" * place.file.startswith("-") + place.file
        return shlex.join(self._launch(f"{self._skill} quiz {file}:{name}"))

    def as_object(self) -> dict[str, object]:
        return {
            "lines": self.known.lines,
            "percent": self.known.percent,
            "states": self.totals,
            "likely_lines": self.likely.lines,
            "likely_states": self.likely_totals,
            "by_agent": [{"agent": name, **s._asdict()} for name, s in self.by_agent.items()],
            "worth_asking": [
                described(place) | {"command": self.command_for(place), "reason": reason}
                for place, reason in self.worth_asking
            ],
        }


def described(place: Place) -> dict[str, object]:
    fields = (
        "file",
        "function",
        "first_line",
        "last_line",
        "lines",
        "likely_lines",
        "state",
        "changed",
    )
    agents = [name for name, _, _ in place.agents]
    return {field: getattr(place, field) for field in fields} | {"agents": agents}


def title_of(agent: str) -> str:
    return "An unnamed agent" if agent == UNNAMED else agent.capitalize()


def _by_agent(places: list[Place]) -> dict[str, Share]:
    """The agent with the most lines comes first."""
    rows: dict[str, list[Share]] = {}
    for place in places:
        shown = place.state == SHOWN
        for name, known, likely in place.agents:
            rows.setdefault(name, []).append(Share(known, known * shown, likely, likely * shown))
    sums = {name: Share(*map(sum, zip(*own, strict=True))) for name, own in sorted(rows.items())}
    return dict(sorted(sums.items(), key=lambda each: -each[1].lines - each[1].likely_lines))


def _places_of(agent: str, places: list[Place]) -> list[Place]:
    return [
        place._replace(lines=known, likely_lines=likely, agents=((name, known, likely),))
        for place in places
        for name, known, likely in place.agents
        if name == agent
    ]
