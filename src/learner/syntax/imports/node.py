"""Which file a JavaScript import means: by its path, a tsconfig or a package.json."""

import re
from collections.abc import Iterator
from functools import cache
from os.path import basename, dirname
from typing import Any, NamedTuple

from learner.syntax.facts import STARTS_THE_APP, Project, below, json_in, nearest, upwards

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue")
_ENDING = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"^(?:\./)?(?:dist|distribution|build|out|lib)(?:/(?:esm|cjs|es|types))?/")
_CONFIG = re.compile(r"[jt]sconfig[\w.-]*\.json")
_START = re.compile(r"\b(?:node|nodemon|tsx|ts-node|bun)\b[^&|;]{0,99}? ([\w./-]++)\s*+(?:$|[&|;])")
# What SvelteKit, Nuxt and Vite's templates define in files that are generated, or are code.
_CUSTOMARY = {"$lib/*": ["src/lib/*"], "@/*": ["src/*", "*"], "~/*": ["src/*", "app/*", "*"]}
_DEEPEST = 10


class _Aliases(NamedTuple):
    """`paths` start at `base` if there is one, and else at `folder`."""

    paths: object = None
    folder: str = ""
    base: str | None = None


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._packages = {f: json_in(text) for f, text in project.manifests("package.json")}
        self._workspaces: dict[str, list[str]] = {}
        for folder, package in self._packages.items():
            self._workspaces.setdefault(str(package.get("name")), []).append(folder)
        self._others = set(project.paths)
        self._aliases: dict[str, list[_Aliases]] = {}
        configs = (path for path in project.paths if _CONFIG.fullmatch(basename(path)))
        for path in sorted(configs, key=len):
            self._aliases.setdefault(dirname(path), []).append(self._configured(path))
        self._resolved = cache(self._resolve)

    def imports(self, path: str) -> Iterator[str | None]:
        folder, is_typed = dirname(path), not path.endswith(("js", "jsx"))
        for written in self._project.facts[path].imports:
            yield self._resolved(folder, written.partition("?")[0], is_typed)

    def entry_points(self) -> Iterator[tuple[str | None, str]]:
        for folder, package in self._packages.items():
            name = str(package.get("name") or folder or "here")
            commands = package.get("bin")
            for command, file in (
                commands if isinstance(commands, dict) else {name: commands}
            ).items():
                yield self._source_of(folder, file), f"the command {command}"
            scripts = package.get("scripts")
            if isinstance(scripts, dict) and (started := _START.search(str(scripts.get("start")))):
                yield self._source_of(folder, started[1]), STARTS_THE_APP
            main = self._main(folder)
            if main and self._project.facts[main].entry != STARTS_THE_APP:
                yield main, f"the package {name}"

    def _resolve(self, folder: str, written: str, is_typed: bool) -> str | None:
        if written.startswith(("./", "../")) or written in (".", ".."):
            place = below(folder, written)
            if not is_typed and place in self._project.facts:
                return place
            index = self._file(below(place, "index")) if written.endswith((".", "/")) else None
            return index or self._file(place) or self._main(place)
        own = next((above for above in upwards(folder) if above in self._packages), "")
        private = _targets(self._packages.get(own, {}).get("imports"), written)
        return (
            self._aliased(folder, written)
            or self._first_source(own, [*private, *_targets(_CUSTOMARY, written)])
            or self._in_workspace(folder, written)
        )

    def _file(self, place: str) -> str | None:
        # TypeScript writes `./a.js` for the file `a.ts`.
        stem = _ENDING.sub("", place)
        typed = [f"{stem}.ts", f"{stem}.tsx"] if place.endswith((".js", ".jsx")) else []
        stems = (stem, below(place, "index"))
        guesses = (stem + ending for stem in stems for ending in _ENDINGS)
        return self._project.first([*typed, place]) or self._project.first(guesses)

    def _source_of(self, folder: str, written: object) -> str | None:
        if not isinstance(written, str):
            return None
        places = (written, *(_BUILT.sub(source, written) for source in ("src/", "source/")))
        return next(filter(None, (self._file(below(folder, place)) for place in places)), None)

    def _first_source(self, folder: str, choices: list[Any]) -> str | None:
        return next(filter(None, (self._source_of(folder, place) for place in choices)), None)

    def _main(self, folder: str) -> str | None:
        if (package := self._packages.get(folder)) is None:
            return None
        exported = package.get("exports")
        has_paths = isinstance(exported, dict) and any(key.startswith(".") for key in exported)
        named = _targets(exported if has_paths else {".": exported}, ".")
        choices = [*named, package.get("module"), package.get("main"), ".", "src", "src/main"]
        found = [file for place in choices if (file := self._source_of(folder, place))]
        # Beside its source, a package often has declarations, a stub that loads the build, and a
        # stand-in for browsers.
        source = below(folder, "src") + "/"

        def standing(file: str) -> tuple[bool, ...]:
            return ".d." in basename(file), not file.startswith(source), "browser" in basename(file)

        return min(found, key=standing, default=None)

    def _configured(self, path: str, depth: int = 0) -> _Aliases:
        config, folder = json_in(self._project.text(path)), dirname(path)
        found = _Aliases()
        extended = config.get("extends")
        for written in extended[:_DEEPEST] if isinstance(extended, list) else [extended]:
            parent = isinstance(written, str) and self._config_named(folder, written)
            # Each parent after the first gets less depth, which keeps a circle of them short.
            if parent and (depth := depth + 1) < _DEEPEST:
                above = self._configured(parent, depth)
                base = found.base if above.base is None else above.base
                found = (above if above.paths else found)._replace(base=base)
        if isinstance(options := config.get("compilerOptions"), dict):
            if "paths" in options:
                found = found._replace(paths=options["paths"], folder=folder)
            if "baseUrl" in options:
                found = found._replace(base=below(folder, str(options["baseUrl"])))
        return found

    def _config_named(self, folder: str, written: str) -> str | None:
        if not written.startswith("."):
            folder, written = self._workspace_of(folder, written) or (folder, written)
        place = below(folder, written or ".")
        choices = (place, f"{place}.json", below(place, "tsconfig.json"))
        return next((path for path in choices if path in self._others), None)

    def _aliased(self, folder: str, written: str) -> str | None:
        for above in upwards(folder) if self._aliases else ():
            for paths, start, base in self._aliases.get(above, ()):
                for place in [*_targets(paths, written), *([] if base is None else [written])]:
                    place = below(start if base is None else base, place)
                    if file := self._file(place) or self._main(place):
                        return file
        return None

    def _workspace_of(self, folder: str, written: str) -> tuple[str, str] | None:
        parts = written.split("/")
        length = 2 if written.startswith("@") else 1
        folders = self._workspaces.get("/".join(parts[:length]))
        return (nearest(folders, folder), "/".join(parts[length:])) if folders else None

    def _in_workspace(self, importer: str, written: str) -> str | None:
        if not (workspace := self._workspace_of(importer, written)):
            return None
        folder, rest = workspace
        if not rest:
            return self._main(folder)
        exported = _targets(self._packages[folder].get("exports"), f"./{rest}")
        return self._first_source(folder, [*exported, rest, f"src/{rest}"])


def _targets(patterns: object, written: str) -> list[str]:
    """Where a table like `paths` or `exports` sends a name. The most exact pattern wins."""
    if not isinstance(patterns, dict):
        return []
    if written in patterns:
        return list(_strings_in(patterns[written]))
    halves = (pattern.split("*", 1) for pattern in patterns if "*" in pattern)
    fitting = [(a, z) for a, z in halves if written.startswith(a) and written.endswith(z)]
    if not fitting:
        return []
    start, end = max(fitting, key=lambda half: len(half[0]))
    middle = written[len(start) : len(written) - len(end)]
    return [target.replace("*", middle) for target in _strings_in(patterns[f"{start}*{end}"])]


def _strings_in(value: object, depth: int = 0) -> Iterator[str]:
    """Every choice of a list, and the file for every condition, such as `import` or `types`."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict) and depth < _DEEPEST:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(inner, depth + 1)
