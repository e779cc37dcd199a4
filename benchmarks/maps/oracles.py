"""Which file uses which, according to each language's own tools.

Each oracle gives pairs of absolute paths, and pairs every file that it read with itself.
"""

import ast
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path

from benchmarks.harness import ROOT

Pairs = Iterator[tuple[Path, Path]]


def run(*command: str | Path, cwd: Path, check: bool = True) -> str:
    return subprocess.run(command, cwd=cwd, check=check, stdout=subprocess.PIPE, text=True).stdout


def tracked(folder: Path, *patterns: str) -> list[Path]:
    return [folder / name for name in run("git", "ls-files", *patterns, cwd=folder).splitlines()]


def tsc(folder: Path, scratch: Path) -> Pairs:
    """Each file is resolved with the options of the nearest tsconfig.json."""
    configs = {path.parent: path for path in tracked(folder, "*tsconfig.json")}
    groups = defaultdict(list)
    for path in tracked(folder, "*.ts", "*.tsx", "*.mts"):
        groups[next(configs[above] for above in path.parents if above in configs)].append(path)
    for config, paths in groups.items():
        whole = config.with_name("tsconfig.whole.json")
        chosen = {"files": list(map(str, paths)), "include": [], "references": []}
        whole.write_text(json.dumps({"extends": str(config), **chosen}))
        command = [ROOT / "tests/clients/node_modules/.bin/tsc", "-p", whole, "--explainFiles"]
        # It fails for want of the project's libraries, and explains the files all the same.
        said = run(*command, "--noEmit", "--noCheck", cwd=folder, check=False)
        # A tsconfig that extends a generated one has lost its aliases, and tsc can say nothing.
        if re.search("error TS(?:5083|6053)", said):
            continue
        yield from zip(paths, paths, strict=True)
        for line in said.splitlines():
            if not line.startswith(" "):
                used = folder / line
            elif found := re.match(r" +(?:Imported|Referenced) via .+? from file '(.+?)'", line):
                yield from [(user, used)] if (user := folder / found[1]) in paths else []


def go_types(folder: Path, scratch: Path) -> Pairs:
    run("go", "build", "-o", scratch / "uses", "uses.go", cwd=Path(__file__).parent)
    for line in set(run(scratch / "uses", cwd=folder).splitlines()):
        user, used = line.split("\t")
        yield Path(user), Path(used)


def python_ast(folder: Path, scratch: Path) -> Pairs:
    """`from a import b` leads to the module `a.b` if there is one, and else to `a`."""
    top = folder / "src" if (folder / "src").is_dir() else folder
    for path in tracked(folder, "*.py"):
        yield path, path
        packages = [above for above in path.parents if (above / "__init__.py").exists()]
        base = (packages[-1] if packages else path).parent
        package = ".".join(path.parent.relative_to(base).parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                choices = [[alias.name] for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                choices = [[f"{module}.{alias.name}", module] for alias in node.names]
            else:
                continue
            for names in choices:
                found = filter(None, (_origin(name, [str(base), str(top)]) for name in names))
                yield from [(path, Path(origin))] if (origin := next(found, None)) else []


def _origin(module: str, search: list[str]) -> str | None:
    for part in module.split("."):
        if not (spec := PathFinder.find_spec(part, search)):
            return None
        search = list(spec.submodule_search_locations or [])
    return spec.origin if spec else None


def jdeps(folder: Path, scratch: Path) -> Pairs:
    module = next(above for above in folder.parents if (above / "pom.xml").exists())
    listing, classes = scratch / "classpath", scratch / "classes"
    run("mvn", "-q", "-B", "dependency:build-classpath", f"-Dmdep.outputFile={listing}", cwd=module)
    sources = [path for path in tracked(folder, "*.java") if not path.stem.endswith("-info")]
    options = ["-nowarn", "-proc:none", "-cp", listing.read_text(), "-d", classes]
    run("javac", *options, *sources, cwd=folder)
    described = run("javap", "-p", *classes.rglob("*.class"), cwd=folder)
    source_of = {}
    for file, name in re.findall(r'from "(.+)"\n.*?(?:class|interface) ([\w.$]+)', described):
        ending = "/".join([*name.split(".")[:-1], file])
        source_of[name] = next(path for path in sources if path.match(ending))
    yield from zip(sources, sources, strict=True)
    said = run("jdeps", "-verbose:class", "-filter:none", classes, cwd=folder)
    for user, used in re.findall(r"^ +(\S+) +-> (\S+)", said, re.MULTILINE):
        if used in source_of:
            yield source_of[user], source_of[used]


ORACLES = {"tsc": tsc, "go/types": go_types, "ast": python_ast, "jdeps": jdeps}
