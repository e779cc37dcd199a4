"""Says how an answer fared, check by check, and tries it on cases that it cannot have seen.

It runs inside the kernel, like `attempts.py`. Every public function returns plain data.
"""

from __future__ import annotations

import ast
import contextlib
import copy
import inspect
import io
from collections.abc import Iterator
from typing import Any

from IPython import get_ipython

_WIDEST = 200
_MOST_CALLS = 12
_FEWEST_NEW_CASES = 2
_OPERATORS = {ast.Eq: "", ast.Is: "", ast.NotEq: "not ", ast.IsNot: "not ", ast.In: "one of "}


async def each_check(checks: str) -> list[dict[str, Any]]:
    """Run the checks to their end, and give each `assert` with what went wrong in it."""
    shell, results = get_ipython(), []
    source = shell.transform_cell(checks)
    scope = shell.user_ns
    for statement in ast.parse(source).body:
        asserts = [node for node in ast.walk(statement) if isinstance(node, ast.Assert)]
        sides: dict[str, Any] = {}
        scope["_learner_side"] = lambda *key_and_value, sides=sides: _keep(sides, *key_and_value)
        code = {node.lineno: ast.unparse(node.test)[:_WIDEST] for node in asserts}
        for node in asserts:
            _watch(node)
        module = ast.fix_missing_locations(ast.Module([statement], []))
        try:
            compiled = compile(module, "<checks>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            running = eval(compiled, scope)
            if compiled.co_flags & inspect.CO_COROUTINE:
                await running
        except Exception as error:
            line = _line_of(error)
            failed = {"check": code.get(line) or source.split("\n")[line - 1].strip()[:_WIDEST]}
            seen = sides.get(line, {}) if isinstance(error, AssertionError) else {}
            if len(seen) < 2:
                seen = {"got": f"{type(error).__name__}: {error}".removesuffix(": ")[:_WIDEST]}
            results.append({"ok": False, "expected": None, **failed, **seen})
        else:
            results += [{"ok": True}] * bool(asserts or isinstance(statement, (ast.Try, ast.With)))
    return results


def new_case(solution: str, checks: str) -> dict[str, str] | None:
    """A call that shows the answer to know the checks' cases alone, if it does.

    The checks' own arguments are varied, and the solution says what each should give. The task
    may leave such a case open, so the answer is refused only if it gets every one of them wrong.
    """
    shell = get_ipython()
    theirs, ours = shell.user_ns, dict(shell.user_ns)
    tree = ast.parse(shell.transform_cell(solution))
    names = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    calls: dict[str, list[Any]] = {name: [] for name in names if callable(theirs.get(name))}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Exception):
        exec(compile(tree, "<solution>", "exec"), ours)
        watched = ours | {name: _recording(ours[name], calls[name]) for name in calls}
        exec(shell.transform_cell(checks), watched)
        for name, made in calls.items():
            cases = list(_new_cases(ours[name], made[:_MOST_CALLS]))
            got = [_result(theirs[name], *case[:2]) for case in cases]
            wrong = [(case, own) for case, own in zip(cases, got) if not _same(own, case[2])]  # noqa: B905
            if len(wrong) == len(cases) >= _FEWEST_NEW_CASES:
                (arguments, keywords, expected), own = wrong[0]
                listed = [*map(repr, arguments), *(f"{k}={v!r}" for k, v in keywords.items())]
                call = f"{name}({', '.join(listed)})"[:_WIDEST]
                return {"check": call, "expected": _shown(expected), "got": _shown(own)}
    return None


def _watch(node: ast.Assert) -> None:
    """Make a comparison note its two sides. The constant one, or else the right, is expected."""
    test = node.test
    if not (isinstance(test, ast.Compare) and len(test.ops) == 1):
        return
    words = _OPERATORS.get(type(test.ops[0]))
    if words is None:
        return
    roles = ["got", "expected"]
    if not words and not any(isinstance(n, (ast.Call, ast.Name)) for n in ast.walk(test.left)):
        roles.reverse()

    def noted(side: ast.expr, role: str) -> ast.expr:
        facts = [ast.Constant(each) for each in (node.lineno, role, words * (role == "expected"))]
        return ast.copy_location(
            ast.Call(ast.Name("_learner_side", ast.Load()), [*facts, side], []), side
        )

    test.left, test.comparators = noted(test.left, roles[0]), [noted(test.comparators[0], roles[1])]


def _keep(sides: dict[int, Any], line: int, role: str, words: str, value: Any) -> Any:
    sides.setdefault(line, {})[role] = words + _shown(value)
    return value


def _line_of(error: BaseException) -> int:
    line, frame = 1, error.__traceback__
    while frame:
        line = frame.tb_lineno if frame.tb_frame.f_code.co_filename == "<checks>" else line
        frame = frame.tb_next
    return line


def _shown(value: Any) -> str:
    try:
        return repr(value)[:_WIDEST].encode(errors="replace").decode()
    except Exception:
        return f"a {type(value).__name__}"


def _recording(function: Any, calls: list[Any]) -> Any:
    def recorded(*arguments: Any, **keywords: Any) -> Any:
        with contextlib.suppress(Exception):
            calls.append(copy.deepcopy((arguments, keywords)))
        return function(*arguments, **keywords)

    return recorded


def _new_cases(function: Any, calls: list[Any]) -> Iterator[tuple[Any, Any, Any]]:
    """Those on which the solution gives, twice over, something that no check has seen."""
    known = [_result(function, *call) for call in calls]
    for arguments, keywords in calls:
        varied = [
            ((*arguments[:at], other, *arguments[at + 1 :]), keywords)
            for at, value in enumerate(arguments)
            for other in _like(value)
        ]
        varied += [(arguments, keywords | {k: o}) for k, v in keywords.items() for o in _like(v)]
        for call in varied[:_MOST_CALLS]:
            result = _result(function, *call)
            is_new = not isinstance(result, Exception) and not any(_same(result, k) for k in known)
            if is_new and _same(result, _result(function, *call)):
                yield (*call, result)


def _like(value: Any) -> list[Any]:
    """Other values of the same kind and sign, and not much larger."""
    if type(value) in (int, float) and value:
        return [value + (1 if value > 0 else -1), value * 2] if abs(value) > 20 else [value * 2]
    if type(value) is str and value:
        return [value[:-1] or value * 2, value + value[-1]]
    if type(value) in (list, tuple) and value:
        changed = [type(value)([other, *value[1:]]) for other in _like(value[0])]
        return [value[1:], value[:-1], value[::-1], value + value[:1], *changed]
    if type(value) is dict and value:
        key = next(iter(value))
        return [dict(list(value.items())[1:]), *(value | {key: o} for o in _like(value[key]))]
    return []


def _result(function: Any, arguments: Any, keywords: Any) -> Any:
    try:
        return function(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
    except Exception as error:
        return error


def _same(one: Any, other: Any) -> bool:
    if type(one) is float and type(other) in (int, float):
        return abs(one - other) <= 1e-6 * max(1, abs(other))
    try:
        # A class that the solution defines is not the answer's class of that name.
        return bool(one == other) or (" at 0x" not in repr(one) and repr(one) == repr(other))
    except Exception:
        return False
