"""Breaks a solution in small ways and tries its checks on each, for `learner course validate`.

It runs inside the kernel, whose Python may be newer than Learner's and knows the notebook's
magics. Every public function returns plain data.
"""

from __future__ import annotations

import ast
import asyncio
import copy
import inspect
import linecache
import os
import random
import signal
import sys
import traceback
from collections.abc import Iterator
from typing import Any

from ipykernel.iostream import OutStream
from IPython import get_ipython

# The way from a tree's root to a node: each field, with the index if that field is a list.
Steps = tuple[tuple[str, Any], ...]

MOST_BREAKS = 24
VERDICTS = ("passed", "failed", "crashed")
_FIRST_EXIT_CODE = 70
# Raised in the solution, these show a change that makes no sense, not checks that noticed it.
_NONSENSE = (NameError, TypeError, AttributeError, SyntaxError)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_OPERATORS = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult, ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult, ast.BitOr: ast.BitAnd,
    ast.BitAnd: ast.BitOr, ast.And: ast.Or, ast.Or: ast.And, ast.Lt: ast.LtE, ast.LtE: ast.Lt,
    ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Is: ast.IsNot,
    ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list"}


def variants(solution: str) -> dict[str, Any]:
    """The solution as it is (`control`), emptied (`stub`), and broken (`breaks`)."""
    tree = ast.parse(get_ipython().transform_cell(solution))
    changes = [
        (path, node, replacement)
        for path, node in _walk(tree, ())
        for replacement in _replacements(node)
    ]
    if not _has_functions(tree):
        changes += [
            ((("body", index), ("value", None)), node.value, _distorted(node.value))
            for index, node in enumerate(tree.body)
            if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value
        ]
    chosen = random.Random(0).sample(changes, min(len(changes), MOST_BREAKS))
    breaks = [
        {
            "line": node.lineno,
            "change": _described(node, replacement),
            "source": _with(tree, path, replacement),
        }
        for path, node, replacement in sorted(chosen, key=lambda change: change[1].lineno)
    ]
    return {"control": ast.unparse(tree), "stub": _stub(tree), "breaks": breaks}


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


def _walk(node: ast.AST, path: Steps) -> Iterator[tuple[Steps, Any]]:
    """Each node that bears on the result, with the steps that lead to it."""
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "format_spec", "pattern"):
            continue
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.AST) and not _is_commentary(child):
                yield (*path, (field, index)), child
                # What an error says is wording; that it is raised is behaviour.
                if not isinstance(child, ast.Raise):
                    yield from _walk(child, (*path, (field, index)))


def _is_commentary(node: ast.AST) -> bool:
    if not isinstance(node, ast.Expr):
        return isinstance(node, ast.Assert)
    called = getattr(getattr(node.value, "func", None), "id", "")
    return isinstance(node.value, ast.Constant) or called in ("print", "display")


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, (ast.BinOp, ast.BoolOp, ast.AugAssign)) and type(node.op) in _OPERATORS:
        yield _changed(node, op=_OPERATORS[type(node.op)]())
    if isinstance(node, ast.Compare):
        yield _changed(node, ops=[_OPERATORS[type(node.ops[0])](), *node.ops[1:]])
    if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.UAdd):
        yield node.operand
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float, str)):
        yield ast.Constant(_wrong_value(node.value))
    if isinstance(node, ast.Call):
        yield from _call_replacements(node)
    if isinstance(node, (ast.If, ast.IfExp)):
        yield _changed(node, test=ast.UnaryOp(ast.Not(), node.test))
    if isinstance(node, (ast.Raise, ast.Break, ast.Continue, ast.Expr)):
        yield ast.Pass()
    if isinstance(node, ast.Return) and node.value and not isinstance(node.value, ast.Constant):
        yield ast.Return(_distorted(node.value))


def _call_replacements(call: Any) -> Iterator[ast.AST]:
    if getattr(call.func, "id", "") in _OPPOSITES:
        yield _changed(call, func=ast.Name(_OPPOSITES[call.func.id], ast.Load()))
    for keyword in call.keywords:
        yield _changed(call, keywords=[other for other in call.keywords if other is not keyword])


def _distorted(value: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("_wrong_value", ast.Load()), [value], [])


def _changed(node: ast.AST, **fields: object) -> ast.AST:
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def _described(node: ast.AST, replacement: Any) -> str:
    before, after = (ast.unparse(each).partition("\n")[0] for each in (node, replacement))
    if isinstance(replacement, ast.Pass):
        return f"`{before[:80]}` is left out"
    if isinstance(node, ast.Call) and replacement.func is node.func:
        [dropped] = [each for each in node.keywords if each not in replacement.keywords]
        return f"`{ast.unparse(dropped)[:80]}` is left out"
    if "_wrong_value(" in after:
        return f"`{before[:80]}` gives a wrong value"
    return f"`{before[:80]}` becomes `{after[:80]}`"


def _with(node: ast.AST, path: Steps, replacement: ast.AST) -> str:
    """The source of the tree with one node replaced."""

    def replaced(node: ast.AST, path: Steps) -> ast.AST:
        if not path:
            return replacement
        field, index = path[0]
        value = getattr(node, field)
        if index is None:
            return _changed(node, **{field: replaced(value, path[1:])})
        items = [*value[:index], replaced(value[index], path[1:]), *value[index + 1 :]]
        return _changed(node, **{field: items})

    return ast.unparse(replaced(node, path))


def _has_functions(tree: ast.Module) -> bool:
    return any(isinstance(node, _FUNCTIONS) for node in ast.walk(tree))


def _stub(tree: ast.Module) -> str:
    """Every function returns None. Where there is none, every variable is None."""
    tree = copy.deepcopy(tree)
    if _has_functions(tree):
        for node in ast.walk(tree):
            if isinstance(node, _FUNCTIONS):
                node.body = [ast.Return(ast.Constant(None))]
        return ast.unparse(tree)
    kept = [n for n in tree.body if isinstance(n, (ast.Import, ast.ImportFrom, ast.ClassDef))]
    stored = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return "\n".join([*map(ast.unparse, kept), *(f"{node.id} = None" for node in stored)])
