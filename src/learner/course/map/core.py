"""Which modules are the core: the signs of it, and what each sign is worth."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter
from collections.abc import Collection

from learner.course.map.codebase import Codebase
from learner.course.map.roles import Role
from learner.course.map.usage import Usage, stem_of
from learner.project import import_graph

FIRST_READS = 8
# Fitted to the projects in benchmarks/maps, and rounded. A count's weight is for each doubling.
_WEIGHTS = {
    "lines": 0.55,
    "authors": 0.6,
    "uses": 0.8,
    "built on": 0.35,
    "exported": 1,
    "central name": 1.5,
    "side name": -3,
    "support": -3,
    "helper": -4,
    "levels from the door": -0.4,
    "other package": -0.5,
    "not reached from the door": -3,
    # These are known only for the shortlist.
    "branches": 0.15,
    "hardly a branch": -1,
    "flow": 0.3,
    # And these only once there is a first choice.
    "uses the chosen": 0.3,
    "used by the chosen": 0.45,
    "changes with the chosen": 0.25,
}
_SHORTLIST = 30
_LEAST_FLOW = 0.01
# A commit of more modules is a sweep, and says nothing of which belong together.
_MOST_IN_ONE_CHANGE = 7
_BRANCHES = ("if", "elif", "for", "foreach", "while", "match", "switch", "case", "catch", "except")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# What programmers call the parts that run the others, and the stages that work passes through.
_CENTRAL_NAME = re.compile(
    r"main|app|application|api|core|base|engine|client|server|controller|context|routing|request"
    r"|response|model|store|runtime|vm|tree|node|middleware|command|session|conn|connection|hook"
    r"|(?:rout|dispatch|runn?|pars|lex|tokeni[sz]|scann?|compil|eval|evaluat|interpret|exec|execut"
    r"|schedul|render|match|resolv|walk|read|writ|handl|encod|decod|work|print|proces+|reconcil)"
    r"(?:e|er|or)?"
)
# And what most products have, beside the thing that they are for. A last `s` is left off.
_SIDE_NAMES = {
    *("config", "configuration", "setting", "env", "help", "usage", "completion", "shell"),
    *("color", "colour", "ansi", "style", "theme", "format", "formatting", "interface"),
    *("cookie", "auth", "proxy", "install", "upgrade", "update", "metric", "telemetry"),
    *("window", "unix", "linux", "darwin", "android", "solari", "aix", "bsd", "freebsd", "openbsd"),
}

Signs = dict[str, float]


def signs_of(
    codebase: Codebase, usage: Usage, roles: dict[int, Role], door: int, main: Collection[int]
) -> dict[int, Signs]:
    """The signs of the likeliest modules among `roles`. `main` are those of the main package."""
    files = codebase.files
    fronts = list(filter(usage.is_front, main))
    exported = {index for front in fronts for index in usage.uses[front]}
    shares = [float(index in roles) for index in range(len(files))]

    def add_signs_of_use(signs: dict[int, Signs]) -> None:
        reached = import_graph.distances(usage.uses, [door])
        built_on = import_graph.centrality(usage.uses, shares)
        for index, found in signs.items():
            found["uses"] = _doublings(len(usage.uses[index]))
            found["built on"] = _doublings(built_on[index])
            found["not reached from the door"] = index not in reached

    def plain_signs(index: int) -> Signs:
        file = files[index]
        name = [p.lower().removesuffix("s") for p in _NAME_PART.findall(stem_of(file.path))]
        is_central = bool(name and _CENTRAL_NAME.fullmatch(name[-1]))
        return {
            "lines": math.log2(10 + min(file.lines, 3000)),
            "authors": _doublings(file.authors),
            "exported": index in exported,
            # `ListBlockParser` is one of many, and `Parser` is not.
            "central name": is_central and 1 / len(name),
            "side name": not _SIDE_NAMES.isdisjoint(name),
            "support": roles[index] == Role.SUPPORT,
            "helper": roles[index] == Role.HELPER,
            "levels from the door": _doublings(
                abs(file.path.count("/") - files[door].path.count("/"))
            ),
            "other package": index not in main,
        }

    signs = {index: plain_signs(index) for index in roles}
    usage.look_through_fronts(door)
    add_signs_of_use(signs)
    signs = {index: signs[index] for index in {*_best(signs, _SHORTLIST), door}}
    for index in signs:
        usage.look_through_fronts(index)
    add_signs_of_use(signs)
    flow = usage.flow(door, fronts)
    for index, found in signs.items():
        branches = sum(usage.words(index)[word] for word in _BRANCHES)
        found["branches"], found["hardly a branch"] = _doublings(branches), branches <= 1
        found["flow"] = math.log2(flow[index] + _LEAST_FLOW)
    # The core hangs together, so what belongs with the first choice gains on it.
    chosen = {door, *_best(signs, FIRST_READS)}
    together = _changes_with(chosen, codebase)
    for index, found in signs.items():
        found["uses the chosen"] = _doublings(len(chosen.intersection(usage.uses[index])))
        found["used by the chosen"] = _doublings(len(chosen.intersection(usage.users[index])))
        found["changes with the chosen"] = _doublings(together[index])
    return signs


def score(signs: Signs) -> float:
    return sum(_WEIGHTS[name] * value for name, value in signs.items())


def _best(signs: dict[int, Signs], count: int) -> list[int]:
    return heapq.nlargest(count, signs, key=lambda index: (score(signs[index]), -index))


def _changes_with(chosen: set[int], codebase: Codebase) -> Counter[int]:
    found = Counter[int]()
    for modules in codebase.changes:
        if len(modules) <= _MOST_IN_ONE_CHANGE:
            found.update({index: len(chosen & modules - {index}) for index in modules})
    return found


def _doublings(count: float) -> float:
    return math.log2(1 + count)
