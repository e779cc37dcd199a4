"""Which modules use which, and how much, looking through the files that only hand others on."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from functools import cache
from os.path import basename, dirname

from learner.course.map.codebase import Codebase
from learner.course.map.roles import Role
from learner.project import import_graph, testfiles
from learner.syntax.facts import every_word_in, text_in

# What a barrel of no more modules than this is imported for needs no finding out.
FEW_EXPORTS = 3
_LIBRARY = ("the package ", "the crate ")
_COMMENT = re.compile(
    rb'//[^\n]*+|#\s[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|"""(?:[^"]++|"(?!""))*+(?:""")?'
)
# A search is quick if it knows the first letters, so what stands before them is checked afterwards.
_PARENTS = (
    re.compile(rb"extends(?<!\wextends) ([\w.]++)"),
    re.compile(rb"class(?<!.class) \w++\(([\w.]++)"),
)
_MOST_FOLLOWED = 30
# Shares of a reader's attention: what a module passes on, what the class that it extends gets, and
# what the package's front starts with.
_PASSED_ON, _INHERITED, _AT_THE_FRONT = 0.7, 0.9, 0.15


class Usage:
    """A module's code is read a second time only when its words are asked for."""

    def __init__(self, codebase: Codebase, imports: import_graph.Graph, roles: list[Role]) -> None:
        self._root, self._files = codebase.root, codebase.files
        self._imports, self._roles = imports, roles
        self._code = cache(self._read_code)
        self._names = cache(self._names_of)
        self.uses = [self._past_barrels(index) for index in range(len(imports))]
        self.users = import_graph.reverse(
            [[] if role == Role.ASIDE else u for role, u in zip(roles, self.uses, strict=True)]
        )

    def words(self, index: int) -> Counter[str]:
        """How often a module has each word, outside its comments and its own tests."""
        return self._code(index)[0]

    def is_front(self, index: int) -> bool:
        """Whether a module is what others get when they import its package."""
        file = self._files[index]
        return file.entry.startswith(_LIBRARY) or (
            file.is_barrel and file.entry.startswith("the command ")
        )

    def look_through_fronts(self, user: int) -> None:
        """Add what a module takes from a large barrel or a front, as the names in it tell."""
        fronts = list(filter(self._hands_on, self._imports[user]))
        seen = {user, *self._imports[user], *self.uses[user]}
        for front in fronts:
            for index in self._imports[front]:
                if index in seen:
                    continue
                seen.add(index)
                if self._hands_on(index):
                    fronts.append(index)
                elif not self.words(user).keys().isdisjoint(self._names(index)):
                    self.uses[user].append(index)
                    self.users[index].append(user)

    def flow(self, door: int, fronts: list[int]) -> dict[int, float]:
        """How much of a reader's attention reaches each module, following the code from the door.

        A module passes most of its share on, by how often it names what each import defines.
        """
        flow = defaultdict(float, dict.fromkeys(fronts, _AT_THE_FRONT) | {door: 1.0})
        followed: set[int] = set()
        while len(followed) < _MOST_FOLLOWED and (waiting := flow.keys() - followed):
            user = max(waiting, key=lambda index: (flow[index], -index))
            followed.add(user)
            used = [i for i in self.uses[user] if self._roles[i] == Role.PRODUCT]
            shares = {index: math.sqrt(self._mentions(user, index)) for index in used}
            total = sum(shares.values())
            for index, share in shares.items():
                flow[index] += _PASSED_ON * flow[user] * share / total
                # A class is half of the class that extends it.
                if self._code(user)[1] & self._names(index):
                    flow[index] = max(flow[index], _INHERITED * flow[user])
        return flow

    def _mentions(self, user: int, used: int) -> int:
        words, stem = self.words(user), stem_of(self._files[used].path)
        return 1 + sum(words[name] for name in words.keys() & {stem, *self._names(used)})

    def _names_of(self, index: int) -> set[str]:
        """A type that is named like its file counts even if it is not public."""
        file = self._files[index]
        return {stem_of(file.path).title().replace("_", ""), *(s.name for s in file.symbols)}

    def _read_code(self, index: int) -> tuple[Counter[str], set[str]]:
        """A module's words, and the classes that its own classes extend."""
        path = self._files[index].path
        source = text_in(f"{self._root}/{path}").encode()
        code = _COMMENT.sub(b" ", source[: testfiles.start_of_inline_tests(path, source)])
        parents = (name.decode() for pattern in _PARENTS for name in pattern.findall(code))
        return Counter(every_word_in(code)), {name.rpartition(".")[2] for name in parents}

    def _hands_on(self, index: int) -> bool:
        """A Go package has a chief file, but its users import the others directly."""
        file = self._files[index]
        return file.is_barrel or (self.is_front(index) and file.language != "go")

    def _past_barrels(self, index: int) -> list[int]:
        found = dict.fromkeys(self._imports[index])
        barrels = [i for i in found if self._files[i].is_barrel]
        for barrel in barrels:
            if self._files[index].is_barrel or len(self._imports[barrel]) <= FEW_EXPORTS:
                inner = [i for i in self._imports[barrel] if i not in found]
                found |= dict.fromkeys(inner)
                barrels += (i for i in inner if self._files[i].is_barrel)
        return [i for i in found if i != index and not self._files[i].is_barrel]


def stem_of(path: str) -> str:
    """`fees` for `_fees.py`, and for `fees/index.ts`."""
    stem = basename(path).partition(".")[0].strip("_")
    return basename(dirname(path)) if stem in ("index", "mod", "init") else stem
