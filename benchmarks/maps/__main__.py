"""The map against each language's own tools, and its reading order against the labelled core.

usage: python -m benchmarks.maps FOLDER [NAME]...

FOLDER holds a clone of each project in projects.toml, under its name there.
"""

import json
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.harness import LEARNER, Bench
from benchmarks.maps.oracles import ORACLES, run

FIRST_READS = 8


def main(clones: Path, chosen: list[str]) -> None:
    projects = tomllib.loads(Path(__file__).with_name("projects.toml").read_text())
    held, labelled = Counter[str](), Counter[str]()
    for name in chosen or projects:
        project = projects[name]
        print(name, *(f"(unseen: {what})" for what in project.get("unseen", [])))
        with tempfile.TemporaryDirectory(prefix="learner-maps-") as folder:
            scratch = Path(folder).resolve()
            root = scratch / name
            run("git", "clone", "-qsn", (clones / name).resolve(), root, cwd=scratch)
            run("git", "checkout", "-q", project["commit"], cwd=root)
            command = [LEARNER, "course", "map", "--json", "--all"]
            found = json.loads(Bench(scratch).run(*command, cwd=root))
            if core := project.get("core"):
                first = [stop["path"] for stop in found["reading_order"][:FIRST_READS]]
                missed = [path for path in core if path not in first]
                kind = "unseen" if "core" in project.get("unseen", []) else "tuned on"
                held[kind] += len(core) - len(missed)
                labelled[kind] += len(core)
                print(
                    f"  core: {len(core) - len(missed)} of {len(core)}", *missed, sep="\n    not "
                )
            if "oracle" in project:
                _compare_edges(project, found, root, scratch)
    for kind, count in labelled.items():
        print(f"{kind}: the first {FIRST_READS} reads hold {held[kind]} of {count} core files")


def _compare_edges(project: dict[str, Any], found: Any, root: Path, scratch: Path) -> None:
    """Among the modules that the tool reads. One that the map cannot parse counts against it."""
    pairs = set(ORACLES[project["oracle"]](root / project.get("within", ""), scratch))
    unread = [file for file in found["skipped_files"] if file["reason"] == "unparsable"]
    modules = {root / file["path"] for file in found["modules"] + unread}
    modules &= {user for user, used in pairs if user == used}
    mapped = {(root / m["path"], root / used) for m in found["modules"] for used in m["imports"]}
    theirs, ours = (
        {pair for pair in edges if pair[0] != pair[1] and modules.issuperset(pair)}
        for edges in (pairs, mapped)
    )
    both = len(theirs & ours)
    print(
        f"  edges, by {project['oracle']}: found {both} of {len(theirs)} "
        f"({both / len(theirs):.1%}), true {both} of {len(ours)} ({both / len(ours):.1%})"
    )


main(Path(sys.argv[1]), sys.argv[2:])
