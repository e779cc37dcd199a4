"""The control: in a copy, do the tests fail when one hole at a time gets a wrong answer?"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Literal

from learner import textfile
from learner.cuts.snapshot import Exercise, Hole
from learner.fill import choosing, rerunning, switching
from learner.project import testfiles, testrun
from learner.project.copies import Copy
from learner.project.reach import Selection
from learner.project.testrun import TestRun
from learner.syntax import parsing, parts
from learner.syntax.language import STAND_INS, Language
from learner.syntax.languages import language_of
from learner.syntax.parts import Part

Verdict = Literal["noticed", "unnoticed", "unknown"]
# The versions of a file that give one wrong answer. The first that compiles is the one that counts.
_Ways = list[bytes]
_Runs = dict[bytes, TestRun]

_MOST_PARTS = 3
# A wrong answer that makes the tests take this much longer has made them hang.
_SLOWDOWN, _GRACE_SECONDS = 3, 3
_COMPARES = re.compile(rb"[=!]=|\s(?:[<>]=?|is|in|instanceof)\s|^(?:!|not )")
_TRUTHS = ("==", "!=", "===", "!==", "<", ">", "<=", ">=", "&&", "||", "and", "or", "!", "not")
_TRUTHS_TOO = ("is", "is not", "in", "not in", "instanceof")


class Control:
    """No version of the file is put to the same tests twice."""

    def __init__(
        self, exercise: Exercise, attempt: bytes, timeout: float, tell: Callable[[str], None]
    ) -> None:
        self._exercise, self._attempt, self._timeout, self._tell = exercise, attempt, timeout, tell
        self._source = textfile.as_utf8(exercise.original)
        self._runs: dict[tuple[bytes, str], TestRun] = {}
        # The wrong answers that narrower tests have caught already, and each hole's that got by.
        self._caught: set[bytes] = set()
        self._missed: dict[int, bytes] = {}
        self._baselines: dict[str, TestRun] = {}
        self._switch: switching.Switch | None = None
        self._build: TestRun | None = None

    def reuse(self, passing: TestRun) -> None:
        """Wrong answers may be run on what this run of the attempt has built."""
        self._build = passing

    def run(self, copy: Copy, tests: Selection, holes: list[int]) -> dict[int, Verdict]:
        """What becomes of each of these holes, numbered from 1."""
        wrong = {n: list(self._wrong_answers(self._exercise.holes[n - 1])) for n in holes}
        answers = [ways for n in holes for ways in wrong[n]]
        is_behind = self._is_behind()
        groups = [[self._version(self._source)]] * is_behind + answers
        self._rerun_all(copy, tests, groups)
        baseline = self._baselines[tests.command] = self._baseline(copy, tests, answers)
        if not baseline.passed:
            return dict.fromkeys(holes, "unknown")
        patience = self._patience(baseline)

        def verdict_on(ways: _Ways, number: int = 0) -> Verdict:
            if not self._caught.isdisjoint(ways):
                return "noticed"
            for version in ways:
                run = self._on_a_wrong_answer(copy, version, tests, patience)
                if run.failed_a_test or run.status == "timed_out":
                    self._caught.add(version)
                    return "noticed"
                if run.passed or (run.built and run.cases):
                    self._missed[number] = version
                    return "unnoticed"
            return "unknown"

        # Wrong answers are put into the original, which may have fallen behind the tests.
        if is_behind and verdict_on([self._version(self._source)]) != "unnoticed":
            return dict.fromkeys(holes, "unknown")
        found: dict[int, Verdict] = {}
        for number in holes:
            self._tell(
                f"Trying wrong answers for hole {number} in a copy, to see if the tests fail"
            )
            seen: set[Verdict] = set()
            for ways in wrong[number]:
                seen.add(verdict_on(ways, number))
                if "unnoticed" in seen:
                    break
            found[number] = "unnoticed" if "unnoticed" in seen else max(seen, default="unknown")
        return found

    def may_catch(self, copy: Copy, tests: Selection, holes: list[int], seconds: float) -> bool:
        """Whether wider tests are worth running: in time, one fails on an answer that got by."""
        if not self._missed.keys() >= set(holes):
            return True
        if _late(self._rerun(copy, tests, [[self._missed[n]] for n in holes], seconds)):
            return False
        for number in holes:
            run = self._on_a_wrong_answer(copy, self._missed[number], tests, seconds)
            if run.failed_a_test or run.status == "timed_out":
                return run.failed_a_test
        return False

    def on_the_attempt(self, copy: Copy, tests: Selection) -> TestRun:
        return self._run(copy, self._attempt, tests, self._timeout, tests.command)

    def _rerun(self, copy: Copy, tests: Selection, groups: list[_Ways], seconds: float) -> _Runs:
        """Try these answers in the runner's quicker way, if it has one, and then the attempt.

        The runs are noted only if the attempt passes after them, as it did under the runner itself.
        """
        build = self._build
        left = [
            ways
            for ways in [*groups, [self._attempt]]
            if self._caught.isdisjoint(ways) and (ways[0], tests.command) not in self._runs
        ]
        if not (build and tests.tests and left):
            return {}
        left = [*(ways for ways in left if ways != [self._attempt]), [self._attempt]]
        runs = rerunning.run(build, copy, self._exercise.file, tests, left, seconds)
        last = runs.get(self._attempt)
        is_same = last and (last.command != build.command or len(last.cases) == len(build.cases))
        if last and last.passed and is_same:
            self._runs |= {(version, tests.command): run for version, run in runs.items()}
        elif last:
            self._build = None
        return runs

    def _rerun_all(self, copy: Copy, tests: Selection, groups: list[_Ways]) -> None:
        """An answer that hangs ends its process, so the others are tried again without it."""
        if self._build is None:
            return
        # The build's time is mostly the build tool's, so the tests are timed only if one is late.
        most, hung = self._patience(self._build), set[bytes]()
        seconds = min(most, 2 * _GRACE_SECONDS)
        while late := _late(self._rerun(copy, tests, groups, seconds)) - hung:
            self._rerun(copy, tests, [], most)
            passing = self._runs.get((self._attempt, tests.command))
            if passing is None:
                return
            if self._patience(passing) <= seconds:
                hung |= late
                groups = [ways for ways in groups if hung.isdisjoint(ways)]
            seconds = max(seconds, self._patience(passing))
        if self._build:
            self._caught |= hung

    def _patience(self, passing: TestRun) -> float:
        return min(self._timeout, _GRACE_SECONDS + _SLOWDOWN * passing.seconds)

    def _baseline(self, copy: Copy, tests: Selection, answers: list[_Ways]) -> TestRun:
        """A failure could come from the copy itself, so right code has to pass there."""
        exercise = self._exercise
        if tests.tests and not self._runs:
            versions = [ways[0] for ways in answers]
            name = exercise.function or ""
            if switch := switching.between(exercise.file, name, exercise.original, versions):
                command = testrun.until_a_failure(tests.command)
                if (run := self._run(copy, switch.file, tests, self._timeout, command)).passed:
                    self._switch = switch
                    return run
        return self.on_the_attempt(copy, tests)

    def _on_a_wrong_answer(
        self, copy: Copy, version: bytes, tests: Selection, seconds: float
    ) -> TestRun:
        passing = self._baselines.get(tests.command)
        command = testrun.until_a_failure(tests.command, passing) if tests.tests else tests.command
        return self._run(copy, version, tests, seconds, command)

    def _run(
        self, copy: Copy, version: bytes, tests: Selection, seconds: float, command: str
    ) -> TestRun:
        if run := self._runs.get((version, tests.command)):
            return run
        switch = self._switch
        if switch and tests.tests and version in switch.versions:
            copy.write(self._exercise.file, switch.file)
            command = switch.command_for(version, command)
        else:
            copy.write(self._exercise.file, version)
        run = copy.run(command, seconds)
        # Whether running out of time means a hang depends on who set the limit.
        if run.status != "timed_out":
            self._runs[version, tests.command] = run
        return run

    def _is_behind(self) -> bool:
        """Whether the attempt has changed more of the file than its holes."""
        squeezed = b"".join(textfile.as_utf8(self._attempt).split())
        edges = [0, *(at for hole in self._exercise.holes for at in hole.answer), len(self._source)]
        pieces = [
            b"".join(self._source[a:b].split()) for a, b in zip(*[iter(edges)] * 2, strict=True)
        ]
        fits = squeezed.startswith(pieces[0]) and squeezed.endswith(pieces[-1])
        return not (fits and all(piece in squeezed for piece in pieces))

    def _wrong_answers(self, hole: Hole) -> Iterator[_Ways]:
        source, (start, end) = self._source, hole.answer
        language = language_of(self._exercise.file, source)
        if language is None:
            yield [
                self._version(
                    source[:start] + _without_grammar(self._exercise, hole) + source[end:]
                )
            ]
            return
        root = parsing.parse(language, source).root_node
        found = parts.parts_in(language, root, source, range(*hole.original))
        inside = [p for p in found if start <= p.node.start_byte and p.node.end_byte <= end]
        whole = [p for p in inside if (p.node.start_byte, p.node.end_byte) == (start, end)]
        # Several statements are proven by the parts that carry their logic.
        chosen = whole[:1] or [p for _, p in choosing.ranked(inside, source)[:_MOST_PARTS]]
        for part in chosen:
            for role in _roles_of(part, source):
                yield [self._version(each) for each in _stand_ins(language, part, role, source)]
        if not chosen:
            fillers = (language.stand_ins.get("statement", STAND_INS["statement"])[-1], "")
            texts = (f.replace("{}", source[start:end].decode(errors="replace")) for f in fillers)
            yield [self._version(source[:start] + text.encode() + source[end:]) for text in texts]

    def _version(self, source: bytes) -> bytes:
        """In the file's encoding, and with the tests that the attempt has inside the file."""
        file, attempt = self._exercise.file, textfile.as_utf8(self._attempt)
        code = source[: testfiles.start_of_inline_tests(file, source)]
        text = code + attempt[testfiles.start_of_inline_tests(file, attempt) :]
        return textfile.encode(text.decode(errors="surrogateescape"), like=self._exercise.original)


def _late(runs: _Runs) -> set[bytes]:
    return {version for version, run in runs.items() if run.status == "timed_out"}


def _roles_of(part: Part, source: bytes) -> tuple[str, ...]:
    """A test that only ever sees a condition fail would accept `false`, so both are tried."""
    if part.is_statement:
        return ("statement",)
    if part.kind == "condition":
        around = (part.node.parent, part.node.parent and part.node.parent.parent)
        owner = next((n.type for n in around if n and "paren" not in n.type), "")
        return ("false",) if re.match("while|for|do", owner) else ("false", "true")
    is_truth = any(child.type in _TRUTHS + _TRUTHS_TOO for child in part.node.children)
    compares = _COMPARES.search(parsing.bytes_of(part.node, source))
    return ("false", "true") if is_truth and compares else ("value",)


def _stand_ins(language: Language, part: Part, role: str, source: bytes) -> Iterator[bytes]:
    node = part.node
    if node.type == "expression_list" and role == "value":
        node = max(node.named_children, key=lambda child: child.end_byte - child.start_byte)
    before, after = source[: node.start_byte], source[node.end_byte :]
    for template in language.stand_ins.get(role, STAND_INS[role]):
        text = template.encode().replace(b"{}", parsing.bytes_of(node, source), 1)
        yield from language.with_helpers(before + b" " * before[-1:].isalnum() + text + after)
    # Where no wrong value has the right type, the most that can be shown is that a test gets here.
    if language.tripwire and role in ("value", "statement"):
        at = before.rfind(b"\n") + 1
        yield source[:at] + language.tripwire.encode() + b"\n" + source[at:]


def _without_grammar(exercise: Exercise, hole: Hole) -> bytes:
    """The placeholder's line, as the cut wrote it."""
    lines = textfile.as_utf8(exercise.cut).splitlines()[hole.cut[0] + 1 : hole.cut[1]]
    return b"\n".join(lines).strip()
