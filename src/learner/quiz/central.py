"""The functions that most of a repository rests on, for a quiz with nothing else to go by."""

from __future__ import annotations

import math
from collections import Counter
from itertools import islice

from learner.authorship import material, ranking, share, substance
from learner.authorship.ranking import Pick
from learner.config.layers import Config
from learner.git.cli import files_in
from learner.git.repository import Repository
from learner.project import import_graph
from learner.syntax.languages import language_of

# Every one is parsed while the person waits. Those nearest the top stand for a larger tree.
_MOST_READ = 1000
_MOST_WEIGHED = 15
_MOST_FROM_ONE_FILE = 2


def functions(repository: Repository, config: Config, limit: int = 5) -> list[Pick]:
    """The best first, and those that the person has answered on last."""
    centrality = _centrality(repository, config)
    chosen = sorted(centrality, key=lambda file: -centrality[file])[:_MOST_WEIGHED]
    ranked = ranking.rank(repository, config, dict.fromkeys(chosen, (None, None)))
    answered = {
        (file, card.anchor.function)
        for file, cards in share.answers_in(repository, config, chosen).items()
        for card in cards
        if card.anchor
    }

    def order(pick: Pick) -> tuple[bool, float]:
        reach = math.sqrt(centrality[pick.file]) * (1 + 0.2 * math.log2(1 + pick.users))
        return (pick.file, pick.function) in answered, -pick.worth * reach

    taken: Counter[str] = Counter()
    spread: list[tuple[bool, bool, int, Pick]] = []
    for pick in sorted((p for p in ranked if p.function and p.role == substance.LOGIC), key=order):
        taken[pick.file] += 1
        spread.append((order(pick)[0], taken[pick.file] > _MOST_FROM_ONE_FILE, len(spread), pick))
    return [pick for *_, pick in sorted(spread)[:limit]]


def _centrality(repository: Repository, config: Config) -> dict[str, float]:
    """Of the files of logic that define something."""
    listed = files_in(repository.root)
    logic = [f for f in listed if language_of(f) and substance.role_of(f) == substance.LOGIC]
    logic.sort(key=lambda file: file.count("/"))
    wanted = (file for file in logic if material.is_material(repository, file, config))
    first = list(islice(wanted, _MOST_READ))
    # The manifests say how packages are named in imports.
    others = [file for file in listed if not language_of(file)]
    sources, _ = import_graph.read(repository.root, first + others)
    ranks = import_graph.centrality([source.imports for source in sources], [1.0] * len(sources))
    found = {s.path: rank for s, rank in zip(sources, ranks, strict=True) if s.symbols}
    # A language whose imports Learner cannot follow still has functions to rank.
    return found or dict.fromkeys(first, 1.0)
