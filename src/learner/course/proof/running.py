"""The runs of a notebook that make up a proof, and the one that grades an answer."""

from __future__ import annotations

import asyncio
import json
import os
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from learner import textfile
from learner.course.notebook import UNSEEN, Cell, Notebook
from learner.course.proof import kernels
from learner.course.proof.kernels import Kernel, Nursery, Outcome
from learner.course.proof.report import Break, Evidence
from learner.project.bugs import Source
from learner.syntax import languages

_Result = TypeVar("_Result")
_Job = Callable[[Nursery], Awaitable[_Result]]

PREPARATION = ("setup", "guided-code")
_MOST_AT_ONCE = 8
_MOST_BREAKS = 24
# A broken solution may take this many times as long as the right one before it counts as caught.
_PATIENCE = 10
_LEAST_PATIENCE_SECONDS = 0.5
_LINE_LIMIT = 120
_NEW_CASE_SECONDS = 10
_ANSWER_MARK = "\x1elearner:"


def run_all(python: str, import_roots: list[str], jobs: Sequence[_Job[_Result]]) -> list[_Result]:
    """Do the jobs side by side, one for each processor."""

    async def together(nursery: Nursery) -> list[_Result]:
        # nbclient's pollers are left behind by a kernel that had to be killed, and complain.
        asyncio.get_running_loop().set_exception_handler(lambda loop, context: None)
        room = asyncio.Semaphore(min(_MOST_AT_ONCE, (os.cpu_count() or 1) + 1))

        async def one(job: _Job[_Result]) -> _Result:
            async with room:
                return await job(nursery)

        return await asyncio.gather(*map(one, jobs))

    with kernels.nursery(python, import_roots) as nursery:
        return asyncio.run(together(nursery))


@dataclass
class Marks:
    """`failure` is empty for a pass. `praise` is what the checks printed, and `printed` all of it.

    Each of `checks` has `ok`, and if that is false also `check`, `expected` and `got`.
    """

    failure: str = ""
    praise: str = ""
    printed: str = ""
    checks: list[dict[str, Any]] = field(default_factory=list)


class _Stopped(Exception):
    """A cell did something after which the run can show nothing more."""


@dataclass
class Runs:
    """One notebook, at `path`. Each run has a kernel of its own; each cell gets `seconds`."""

    nursery: Nursery
    notebook: Notebook
    path: str
    seconds: float

    async def prove(self, scaffold: str | None) -> Evidence:
        """With no `scaffold`, because it is lost under an answer, the stub stands in for it."""
        evidence = Evidence()
        try:
            variants, took = await self._solution(evidence)
            untouched = variants[1] if scaffold is None else scaffold
            await self._scaffold(evidence, untouched)
            await self._breaks(evidence, variants, max(_LEAST_PATIENCE_SECONDS, took * _PATIENCE))
        except _Stopped as stop:
            evidence.failures.append(str(stop))
        return evidence

    async def grade(self, answer: str | None) -> Marks:
        """How the learner's cells fare, or `answer` in their place."""
        checks = self.notebook.checks
        roles = PREPARATION if answer is not None else (*PREPARATION, "scaffold", "")
        cells = [cell for cell in self.notebook.code(*roles) if cell.index < checks[-1].index]
        if answer is not None:
            cells.append(Cell(self._scaffold_cell.index, "scaffold", True, answer))
        marks = Marks()
        async with self.nursery.kernel(self.path) as kernel:
            for cell in [*cells, *checks]:
                outcome = await kernel.run(cell.source, self.seconds)
                if cell.role not in PREPARATION:
                    marks.printed += outcome.printed
                # A learner's own experiments may fail; the exercise's cells may not.
                if outcome.fatal or (cell.role and not outcome.ok and not _may_raise(cell)):
                    marks.failure = await self._failure(kernel, cell, outcome)
                    break
                marks.praise = outcome.printed.strip() or marks.praise * (cell in checks)
            else:
                await self._try_new_cases(kernel, marks)
                return marks
        if cell in checks and not outcome.fatal:
            with suppress(_Stopped):
                marks.checks = await self._each_check(cells)
        return marks

    async def _try_new_cases(self, kernel: Kernel, marks: Marks) -> None:
        solution, checks = self.notebook.source("solution"), self.notebook.checks_source
        with suppress(_Stopped):
            # If the solution hangs on a varied case, that shows nothing about the answer.
            if case := await self._ask(
                kernel, "new_case", solution, checks, script="marking", seconds=_NEW_CASE_SECONDS
            ):
                marks.failure = (
                    "The answer gives the checks' own cases, and no other that was tried."
                )
                marks.checks = [{"ok": False, **case}]

    async def _each_check(self, cells: list[Cell]) -> list[dict[str, Any]]:
        """In a kernel of its own, since the first run of the checks has changed things."""
        async with self.nursery.kernel(self.path) as kernel:
            for cell in cells:
                await kernel.run(cell.source, self.seconds)
            expression = f"await _runtime['each_check']({self.notebook.checks_source!r})"
            call = _call(self.nursery.scripts["marking"], expression)
            return list(_answer(await kernel.run(call, self.seconds)))

    @property
    def _scaffold_cell(self) -> Cell:
        cells = (cell for cell in self.notebook.cells if cell.role == "scaffold")
        return next(cells, Cell(0, "scaffold", True, ""))

    async def _solution(self, evidence: Evidence) -> tuple[list[str], float]:
        async with self.nursery.kernel(self.path) as kernel:
            await self._prepare(kernel, evidence)
            evidence.setup_runs = True
            evidence.solution_passes = False
            started = time.monotonic()
            for cell in self.notebook.code("solution") + self.notebook.checks:
                outcome = await self._run(kernel, cell, evidence)
                if not outcome.ok:
                    failure = await self._failure(kernel, cell, outcome)
                    raise _Stopped(f"The checks do not pass on the solution: {failure}")
            took = time.monotonic() - started
            evidence.solution_passes = True
            evidence.imported = await self._ask(kernel, "imported_files")
            return await self._ask(kernel, "variants", self.notebook.source("solution")), took

    async def _scaffold(self, evidence: Evidence, scaffold: str) -> None:
        async with self.nursery.kernel(self.path) as kernel:
            await self._prepare(kernel, evidence)
            await self._run(kernel, replace(self._scaffold_cell, source=scaffold), evidence)
            evidence.scaffold_fails = False
            for cell in self.notebook.code("validation"):
                if not (await self._run(kernel, cell, Evidence())).ok:
                    evidence.scaffold_fails = True
                    return
        raise _Stopped(
            "The checks pass on the untouched scaffold. Assert what the task asks for, and "
            "leave that work out of the setup, the guided cells and the scaffold."
        )

    async def _breaks(self, evidence: Evidence, variants: list[str], patience: float) -> None:
        control, stub = variants
        solution = Source("solution.py", languages.named("python"), control.encode())
        found = list(solution.breaks())
        chosen = random.Random(0).sample(found, min(len(found), _MOST_BREAKS))
        chosen.sort(key=lambda each: each[0].line)
        sources = [stub, *(solution.planted(bug).decode() for bug, _ in chosen)]
        checks = self.notebook.checks_source
        patience = min(patience, self.seconds)
        async with self.nursery.kernel(self.path) as kernel:
            await self._prepare(kernel, evidence)
            verdicts = [
                await self._ask(kernel, "attempt_in_fork", source, checks, patience)
                for source in [*sources, control]
            ]
        # Threads do not survive a fork, and forks share their files. If the right solution
        # failed for such a reason, so may the broken ones have, and each needs a whole kernel.
        if verdicts.pop() != "passed":
            verdicts = [await self._attempt_alone(source, checks, patience) for source in sources]
        breaks = [Break(bug.line, change) for bug, change in chosen]
        evidence.judge(verdicts[0], list(zip(breaks, verdicts[1:], strict=True)))

    async def _attempt_alone(self, source: str, checks: str, patience: float) -> str:
        async with self.nursery.kernel(self.path) as kernel:
            await self._prepare(kernel, Evidence())
            attempt = f"await _runtime['attempt']({source!r}, {checks!r})"
            call = _call(self.nursery.scripts["attempts"], attempt)
            outcome = await kernel.run(call, patience + 5)
        return str(_answer(outcome)) if outcome.ok else "failed"

    async def _prepare(self, kernel: Kernel, evidence: Evidence) -> None:
        for cell in self.notebook.code(*PREPARATION):
            outcome = await self._run(kernel, cell, evidence)
            if not outcome.ok and not _may_raise(cell):
                evidence.setup_error = outcome.ename
                failure = await self._failure(kernel, cell, outcome)
                raise _Stopped(f"The exercise does not start: {failure}")

    async def _run(self, kernel: Kernel, cell: Cell, evidence: Evidence) -> Outcome:
        outcome = await kernel.run(cell.source, self.seconds)
        if cell.role != UNSEEN:
            evidence.errors[cell.index] = None if outcome.ok else (outcome.ename, outcome.evalue)
        if outcome.fatal:
            raise _Stopped(f"The run stopped: {cell.name} {outcome}")
        return outcome

    async def _failure(self, kernel: Kernel, cell: Cell, outcome: Outcome) -> str:
        """How a cell failed, and at which line unless a check said so in its own words."""
        line = ""
        if not outcome.fatal and not (outcome.ename == "AssertionError" and outcome.evalue):
            with suppress(_Stopped):
                line = textfile.storable(await self._ask(kernel, "failed_line"))
        return f"{cell.name} {outcome}" + (f", at `{line[:_LINE_LIMIT]}`" if line else "")

    async def _ask(
        self,
        kernel: Kernel,
        function: str,
        *arguments: object,
        script: str = "attempts",
        seconds: float = 0,
    ) -> Any:
        """Call a function of a module of `runtime` in the kernel."""
        call = _call(self.nursery.scripts[script], f"_runtime[{function!r}](*{arguments!r})")
        outcome = await kernel.run(call, seconds or self.seconds + 30)
        if not outcome.ok:
            raise _Stopped(f"The solution could not be broken on purpose: doing so {outcome}")
        return _answer(outcome)


def _may_raise(cell: Cell) -> bool:
    return cell.may_raise and cell.role in PREPARATION


def _call(script: str, expression: str) -> str:
    # The notebook may have given `print` or `exec` another meaning.
    return (
        "import json as _json, runpy as _runpy, sys as _sys\n"
        "_loaded = _sys.__dict__.setdefault('_learner_runtime', {})\n"
        f"_runtime = _loaded[{script!r}] = _loaded.get({script!r}) or _runpy.run_path({script!r})\n"
        f"_sys.stdout.write({_ANSWER_MARK!r} + _json.dumps({expression}) + '\\n')"
    )


def _answer(outcome: Outcome) -> Any:
    if _ANSWER_MARK not in outcome.printed:
        raise _Stopped("The notebook sends `sys.stdout` elsewhere. Put it back in the same cell.")
    return json.loads(outcome.printed.rpartition(_ANSWER_MARK)[2].partition("\n")[0])
