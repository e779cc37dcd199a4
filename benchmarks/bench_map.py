"""The map against parsing alone, on Django and on ten copies of it; the page of a long course."""

from __future__ import annotations

import json
import random
import shutil
from pathlib import Path

from benchmarks.harness import LEARNER, ROOT, Bench, Work
from tests.support.packages import unpack_wheel

PACKAGE = "django==5.1.4"
COMMITS = 1000
STEPS = 500
CITED_LINES = 60

PARSE_ONLY = """
import sys, tree_sitter, tree_sitter_javascript, tree_sitter_python
grammars = {"py": tree_sitter_python, "js": tree_sitter_javascript}
parsers = {e: tree_sitter.Parser(tree_sitter.Language(g.language())) for e, g in grammars.items()}
for path in sys.stdin.read().splitlines():
    with open(path, "rb") as file:
        parsers[path[-2:]].parse(file.read())
"""


def measure(bench: Bench) -> None:
    source = bench.folder / "source"
    unpack_wheel(PACKAGE, bench.folder, source, (".py", ".js"))
    one, ten = (_repository(bench, source, copies) for copies in (1, 10))
    # The files that the map skips as vendored are not parsed for the comparison either.
    parsed = [p for p in _sources(one) if "vendor" not in p.split("/")]
    count = json.loads(bench.run(LEARNER, "course", "map", "--json", cwd=one))["files"]
    assert 0 <= len(parsed) - count <= 1, "one JavaScript file is a template, and unparsable"
    python = [str(ROOT / ".venv/bin/python"), "-c", PARSE_ONLY]
    works = {
        "parse": Work(python, one, "\n".join(parsed).encode()),
        "map": _map(one, count),
        "map of ten": _map(ten, 10 * count),
    }
    times = bench.time(works, rounds=5)
    bench.report_ratio(
        f"map of {count} files / parsing them", times["map"], times["parse"], at_most=2
    )
    bench.report_ratio(
        "map of ten times the files / map", times["map of ten"], times["map"], at_most=12
    )
    bench.report("map, peak memory", bench.peak_megabytes(works["map"]), "MB", at_most=500)
    bench.report(
        "map of ten times the files, peak memory", bench.peak_megabytes(works["map of ten"]), "MB"
    )

    _write_course(one)
    size = json.loads(bench.run(LEARNER, "course", "html", "--json", cwd=one))["bytes"]
    label = f"page of {STEPS} steps, each citing {CITED_LINES} lines"
    bench.report(label, size / 1e6, "MB", at_most=2)


def _map(repository: Path, files: int) -> Work:
    command = [LEARNER, "course", "map", "--json"]
    return Work(command, repository, check=lambda output: json.loads(output)["files"] == files)


def _sources(repository: Path) -> list[str]:
    found = (path for ending in ("py", "js") for path in repository.rglob(f"*.{ending}"))
    return sorted(str(path.relative_to(repository)) for path in found if path.is_file())


def _repository(bench: Bench, source: Path, copies: int) -> Path:
    """A wheel has no history, so one is made up: each commit adds a comment to three files."""
    root = bench.home / f"copies-{copies}"
    for copy in range(copies):
        shutil.copytree(source, root / f"project-{copy}")
    bench.run("git", "init", "-q", "-b", "main", cwd=root)
    bench.run("git", "add", "-A", cwd=root)
    bench.run("git", "commit", "-q", "-m", "Import", cwd=root)
    modules = [path for path in _sources(root) if path.endswith(".py")]
    chooser, stream = random.Random(0), []
    for number in range(COMMITS):
        stream.append(b"commit refs/heads/main\ncommitter b <b@example.invalid> 0 +0000\ndata 0\n")
        stream += [] if number else [b"from refs/heads/main^0\n"]
        for path in chooser.sample(modules, 3):
            data = (root / path).read_bytes() + b"# %d\n" % number
            stream.append(b"M 644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data))
    bench.run("git", "fast-import", "--quiet", cwd=root, stdin=b"".join(stream))
    return root


def _write_course(root: Path) -> None:
    lengths = {p: (root / p).read_bytes().count(b"\n") for p in _sources(root) if p.endswith(".py")}
    long_files = [path for path, length in lengths.items() if length > 2 * CITED_LINES]
    chooser, parts = random.Random(0), ["# Learn Django"]
    for step in range(STEPS):
        section = f"1.{step // 10 + 1}"
        if step % 10 == 0:
            parts.append(f"### Section {section}: One more part of the framework")
        path = chooser.choice(long_files)
        first = chooser.randint(1, lengths[path] - CITED_LINES)
        parts.append(
            f"<!-- step:{section}:read-{step} -->\n"
            f"- [ ] Read [{path}:{first}-{first + CITED_LINES - 1}]({path}) with care.\n"
            "  <details><summary>Hint</summary>Search for its name in the tests.</details>"
        )
    (root / "learn").mkdir()
    (root / "learn/curriculum.md").write_text("\n\n".join(parts) + "\n")
