"""Drift between real releases, against what Python's own parser says of every function."""

import ast
import re
import shutil
from collections import Counter

import pytest

from tests.support.packages import unpack_wheel


def unpack(release, repo, folder):
    shutil.rmtree(repo / "src", ignore_errors=True)
    unpack_wheel(release, folder, repo / "src", (".py",))


def code_of(function):
    """What is left of a function without its layout, comments and docstrings."""
    function.decorator_list = []
    for node in ast.walk(function):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None if isinstance(node.value.value, str) else node.value.value
    return ast.dump(function).replace("Expr(value=Constant(value=None)), ", "")


def functions(repo):
    """`(file, name)` to `(first, last, text, code)`, for top-level functions and for methods."""
    found = []
    for path in sorted((repo / "src").rglob("*.py")):
        lines = path.read_text().split("\n")
        for top in ast.parse(path.read_text()).body:
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if isinstance(node, ast.FunctionDef):
                    name = node.name if node is top else f"{top.name}.{node.name}"
                    text = lines[node.lineno - 1 : node.end_lineno]
                    place = (node.lineno, node.end_lineno, text, code_of(node))
                    found.append(((str(path.relative_to(repo)), name), place))
    counts = Counter(key for key, _ in found)
    return {key: place for key, place in found if counts[key] == 1}


@pytest.mark.parametrize(
    ("old", "new", "renamed", "gone"),
    [
        (
            "click==8.0.4",
            "click==8.1.7",
            {},
            ["_verify_python_env", "get_terminal_size", "get_os_args"],
        ),
        pytest.param(
            "pluggy==0.13.1",
            "pluggy==1.0.0",
            {f"src/pluggy/{n}.py": f"src/pluggy/_{n}.py" for n in ("hooks", "manager", "callers")},
            ["_legacymulticall"],
            marks=pytest.mark.full,
        ),
    ],
)
def test_every_function_of_a_package_is_followed(sandbox, old, new, renamed, gone):
    repo = sandbox.repo()
    unpack(old, repo, sandbox.base / "old")
    before = functions(repo)
    steps = [
        f"<!-- step:1:s{n} -->\n- [{' x'[n % 2]}] Read [{file}:{first}-{last}]({file})\n"
        for n, ((file, _), (first, last, *_)) in enumerate(before.items())
    ]
    repo.commit({"learn/curriculum.md": "".join(steps)})
    unpack(new, repo, sandbox.base / "new")
    repo.commit()
    after = functions(repo)

    found = sandbox.run("course", "drift", "--json", cwd=repo, expect=1).json
    citations = dict(zip(before, found["citations"], strict=True))
    seen = Counter()
    for (file, name), citation in citations.items():
        now = (renamed.get(file, file), name)
        if name in gone:
            assert citation["status"] == "gone", name
        elif now not in after:
            continue
        elif after[now][2][: len(before[file, name][2])] == before[file, name][2]:
            same_place = now[0] == file and after[now][0] == before[file, name][0]
            assert citation["status"] == ("unchanged" if same_place else "moved"), name
            assert (citation["now"]["file"], citation["now"]["lines"][0]) == (now[0], after[now][0])
        elif len(before[file, name][2]) <= 2:
            # Once its only statement is rewritten, nothing is left to know a function by.
            assert citation["status"] in ("changed", "gone"), name
        else:
            assert citation["status"] == "changed", name
            first, last = citation["now"]["lines"]
            assert first <= after[now][1] and after[now][0] <= last, name
            assert not citation["exact"] or (first, last) == after[now][:2], name
            is_cosmetic = citation["change"] in ("comments", "formatting")
            assert is_cosmetic == (after[now][3] == before[file, name][3]), name
        seen[citation["status"]] += 1
    assert all(seen[status] > 5 for status in ("unchanged", "moved", "changed")), seen
    assert set(gone) <= {name for _, name in before}

    sandbox.run("course", "drift", "--fix", cwd=repo, expect=1)
    fixed = sandbox.run("course", "drift", "--json", cwd=repo, expect=1).json
    assert (fixed["counts"]["moved"], fixed["steps"]) == (0, found["steps"])
    for (file, name), citation in zip(before, fixed["citations"], strict=True):
        if citation["status"] == "unchanged":
            is_cosmetic = citations[file, name]["status"] == "changed"
            text = (after[citation["file"], name] if is_cosmetic else before[file, name])[2]
            first, last = citation["lines"]
            assert (repo / citation["file"]).read_text().split("\n")[first - 1 : last] == text
    ticks = re.findall(r"- \[(.)\]", (repo / "learn/curriculum.md").read_text())
    assert ticks == [" x"[n % 2] for n in range(len(steps))]
