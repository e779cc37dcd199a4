"""`cargo test`."""

import os
import re
import shlex
import shutil

from learner.syntax.facts import below, text_in, toml_in, upwards
from learner.syntax.runners import Case, Framework, Ran, matches, within

_RESULT = re.compile(r"^test (.+?) \.\.\. (ok|FAILED)$", re.MULTILINE)
_SAID = re.compile(r"^---- (.+?) stdout ----\n(.*?)(?=^---- |^failures:$)", re.M | re.S)
_NOISE = re.compile(r"^(?:note: run with|test .* \.\.\. ok$| +Compiling ).*\n", re.MULTILINE)


def _select(top: str, place: str, tests: list[str]) -> str | None:
    manifest = toml_in(text_in(f"{top}/{place}/Cargo.toml"))
    if "package" not in manifest:
        return None
    declared = {below(place, str(t.get("path"))): t.get("name") for t in manifest.get("test", ())}
    targets = set()
    for test in tests:
        found = re.match(r"tests/([^/]+?)(?:\.rs|/main\.rs)$", test[len(place) :].lstrip("/"))
        if name := declared.get(test) or (found and found[1]):
            targets.add(f" --test {shlex.quote(name)}")
        elif test.startswith(below(place, "tests") + "/"):
            targets.add(" --tests")
        else:
            targets.update(
                flag
                for flag, roots in ((" --lib", "src/lib.rs"), (" --bins", "src/main.rs src/bin"))
                if matches(f"{top}/{place}", *roots.split())
            )
    return within(place, "cargo test --no-fail-fast" + "".join(sorted(targets)))


def _read(ran: Ran) -> tuple[list[Case], str]:
    """Results as JSON need a nightly compiler, and these lines have not changed in ten years."""
    output = _NOISE.sub("", ran.output)
    said = dict(_SAID.findall(output))
    cases = [
        Case(name, "passed" if result == "ok" else "failed", said.get(name, "").strip())
        for name, result in _RESULT.findall(ran.output)
    ]
    broken = re.findall(r"^error: could not compile `(.*?)`", output, re.MULTILINE)
    return cases + [Case(name, "broken") for name in broken], output


CARGO = Framework(_select, r"\.rs$", r"\bcargo test\b(?!.* (?:-q|--quiet)\b)", _read)


def seed(root: str, command: str, build: str) -> None:
    """Cargo accepts a copy of the compiled dependencies, as long as their times are kept."""
    if "cargo test" not in command or os.path.exists(f"{build}/cargo"):
        return
    start = shlex.split(command.partition("&&")[0])[1] if command.startswith("cd ") else ""
    targets = [f"{root}/{folder}/target" for folder in upwards(below("", start or "."))]
    targets.insert(0, os.path.join(root, os.environ.get("CARGO_TARGET_DIR") or targets[0]))

    def not_dependencies(folder: str, names: list[str]) -> list[str]:
        libraries = (".rlib", ".rmeta", ".so", ".dylib", ".d")
        return [n for n in names if folder.endswith("/deps") and not n.endswith(libraries)]

    if target := next((t for t in targets if os.path.isdir(f"{t}/debug/deps")), None):
        for part in matches(target, "debug/deps", "debug/build", "debug/.fingerprint"):
            shutil.copytree(f"{target}/{part}", f"{build}/cargo/{part}", ignore=not_dependencies)
