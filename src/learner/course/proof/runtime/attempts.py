"""Tries an exercise's checks on broken solutions, for `learner course validate`.

It runs inside the kernel, whose Python may be newer than Learner's and knows the notebook's
magics. Every public function returns plain data.
"""

from __future__ import annotations

import ast
import asyncio
import inspect
import linecache
import os
import signal
import sys
import traceback
from typing import Any

from ipykernel.iostream import OutStream
from IPython import get_ipython

VERDICTS = ("passed", "failed", "crashed")
_FIRST_EXIT_CODE = 70
# Raised in the solution, these show a change that makes no sense, not checks that noticed it.
_NONSENSE = (NameError, TypeError, AttributeError, SyntaxError)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def variants(solution: str) -> tuple[str, str]:
    """The solution as plain Python, and emptied."""
    plain = get_ipython().transform_cell(solution)
    return plain, _stub(ast.parse(plain))


async def attempt(solution: str, checks: str) -> str:
    """Run a solution and then the checks, in this process, and give one of `VERDICTS`."""
    shell = get_ipython()
    shell.user_ns["_wrong_value"] = _wrong_value
    for name, source in (("<solution>", solution), ("<checks>", shell.transform_cell(checks))):
        try:
            linecache.cache[name] = (len(source), None, source.splitlines(True), name)
            code = compile(source, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            result = eval(code, shell.user_ns)
            if code.co_flags & inspect.CO_COROUTINE:
                await result
        except BaseException as error:
            frames = [
                frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)
            ]
            senseless = isinstance(error, _NONSENSE) and "<solution>" in frames
            return "crashed" if senseless or name == "<solution>" else "failed"
    return "passed"


def attempt_in_fork(solution: str, checks: str, seconds: float) -> str:
    """The same in a copy of this process, so that nothing it does stays. Overrunning fails."""
    pid = os.fork()
    if pid == 0:
        code = 1
        try:
            _go_quiet(seconds)
            asyncio._set_running_loop(None)
            verdict = asyncio.new_event_loop().run_until_complete(attempt(solution, checks))
            code = _FIRST_EXIT_CODE + VERDICTS.index(verdict)
        finally:
            os._exit(code)
    index = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) - _FIRST_EXIT_CODE
    return VERDICTS[index] if 0 <= index < len(VERDICTS) else "failed"


def failed_line() -> str:
    """The line of the last cell at which its error arose."""
    for frame, number in traceback.walk_tb(getattr(sys, "last_traceback", None)):
        if frame.f_globals is get_ipython().user_global_ns:
            return linecache.getline(frame.f_code.co_filename, number).strip()
    return ""


def imported_files() -> list[str]:
    modules = list(sys.modules.values())
    names = (vars(module).get("__file__") for module in modules if type(module) is type(sys))
    return [
        name for name in names if isinstance(name, str) and not name.startswith(sys.prefix + "/")
    ]


def _go_quiet(seconds: float) -> None:
    # The threads that carry output to Learner did not survive the fork.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        os.dup2(nowhere, descriptor)
    OutStream.write = lambda self, text: len(text)
    OutStream.flush = lambda self: None
    get_ipython().display_pub.publish = lambda *_, **__: None
    get_ipython().display_pub.clear_output = lambda *_, **__: None
    # A loop that never ends burns processor time, which a busy machine does not stretch.
    for number, timer, limit in (
        (signal.SIGPROF, signal.ITIMER_PROF, seconds),
        (signal.SIGALRM, signal.ITIMER_REAL, seconds + 5),
    ):
        signal.signal(number, signal.SIG_DFL)
        signal.setitimer(timer, limit)


def _wrong_value(value: Any) -> Any:
    """Something of the same kind as `value`, but not it."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, (int, float)):
        return value + 1
    if isinstance(value, (str, bytes)):
        return value + ("?" if isinstance(value, str) else b"?")
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(list(value)[:-1] if value else [None])
    if isinstance(value, dict):
        return dict(list(value.items())[:-1] if value else {None: None})
    return value if value is None else object()


def _stub(tree: ast.Module) -> str:
    """Every function returns None. Where there is none, every variable is None."""
    if functions := [node for node in ast.walk(tree) if isinstance(node, _FUNCTIONS)]:
        for node in functions:
            node.body = [ast.Return(ast.Constant(None))]
        return ast.unparse(tree)
    kept = [n for n in tree.body if isinstance(n, (ast.Import, ast.ImportFrom, ast.ClassDef))]
    stored = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return "\n".join([*map(ast.unparse, kept), *(f"{node.id} = None" for node in stored)])
