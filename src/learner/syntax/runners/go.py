"""`go test`."""

import os
import re
import shlex

import orjson

from learner.syntax.facts import text_in
from learner.syntax.runners import Case, Framework, Ran, within

_TEST = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)
_CHATTER = re.compile(r"\s*(?:=== [A-Z]+ |--- (?:PASS|SKIP))")
_SLOWDOWN, _GRACE_SECONDS = 4, 2


def _select(top: str, place: str, tests: list[str]) -> str | None:
    if not os.path.exists(f"{top}/{place}/go.mod"):
        return None
    if not tests:
        return within(place, "go test ./...")
    names = {name for test in tests for name in _TEST.findall(text_in(f"{top}/{test}"))}
    folders = {os.path.relpath(f"/{os.path.dirname(test)}", f"/{place}") for test in tests}
    packages = shlex.join(sorted(f"./{folder}".removesuffix("/.") for folder in folders))
    return _narrow(within(place, f"go test -vet=off {packages}"), sorted(names - {"TestMain"}))


def _narrow(command: str, names: list[str]) -> str:
    return f"{command.partition(' -run ')[0]} -run '^({'|'.join(names)})$'"


def _limit(output: str) -> str:
    seconds = [float(each) for each in re.findall(r"(?m)^ok\s+\S+\s+(\d+\.\d+)s", output)]
    return f" -timeout={_GRACE_SECONDS + _SLOWDOWN * max(seconds):.1f}s" if seconds else ""


def _read(ran: Ran) -> tuple[list[Case], str]:
    cases, shown = [], []
    said: dict[tuple[str, str], list[str]] = {}
    running: dict[str, dict[str, None]] = {}
    for line in ran.output.splitlines(keepends=True):
        try:
            event = orjson.loads(line)
            action, name, text = event["Action"], event.get("Test", ""), event.get("Output", "")
        except (ValueError, KeyError, TypeError):
            shown.append(line)
            continue
        package = event.get("Package", "")
        lines = said.setdefault((package, name), [])
        if not name:
            # A test that hangs, exits or overflows the stack takes the program with it.
            for test in running.pop(package, {}) if action == "fail" else ():
                message = "".join(said[package, test]).partition("\ngoroutine ")[0]
                shown.append(message)
                cases.append(Case(test, "failed", message.strip()))
            shown.append(text)
            if re.search(r"\[(?:build|setup) failed\]", text):
                cases.append(Case(package, "broken"))
            continue
        if action in ("run", "cont"):
            running.setdefault(package, {})[name] = None
        elif action != "output":
            running.get(package, {}).pop(name, None)
        if action == "output" and not _CHATTER.match(text):
            lines.insert(0 if "--- FAIL" in text else len(lines), text)
        elif action == "pass":
            cases.append(Case(name, "passed"))
        elif action == "fail":
            shown += lines
            message = "".join(lines[1:]).partition("\ngoroutine ")[0]
            cases.append(Case(name, "failed", re.sub(r"(?m)^ {4}", "", message).strip()))
    return cases, "".join(shown)


GO_TEST = Framework(
    _select,
    r"_test\.go$",
    r"\bgo test\b(?!.* -json)",
    _read,
    " -json",
    narrow=_narrow,
    # Go's cache of results does not see a variable that is read before the tests begin.
    stop=" -failfast -count=1",
    limit=_limit,
)
