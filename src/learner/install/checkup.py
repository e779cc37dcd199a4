"""What `learner doctor` finds out about the installation. It changes nothing."""

import re
import sys
from collections.abc import Iterator

from learner import clock, hosts, paths, textfile
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.hosts.wiring import executable, receipt
from learner.hosts.wiring.plan import Finding
from learner.paths import shown

_RECENT_DAYS = 7
_LOG_ENTRY = re.compile(r"^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ) (.*)", re.MULTILINE)


def installation(repository: Repository | None) -> Iterator[Finding]:
    form = "the frozen executable" if getattr(sys, "frozen", False) else "the wheel, under Python"
    yield Finding("program", "ok", f"This is {form}: {shown(executable.invoked_path())}.")
    # A fault in one agent's settings hides nothing of another's. One in the receipt is said once.
    faults = set()
    for name in hosts.REGISTRY:
        try:
            yield from hosts.setup(name).check(receipt.load() or receipt.Receipt(), repository)
        except LearnerError as error:
            if str(error) not in faults:
                faults.add(str(error))
                yield Finding("settings", "problem", str(error))


def is_wired(repository: Repository | None) -> bool:
    return any(hosts.setup(name).is_wired(repository) for name in hosts.REGISTRY)


def failures() -> Finding:
    log = textfile.read_text(paths.failure_log()) or ""
    since = clock.stamp(clock.now() - _RECENT_DAYS * 86400)
    recent = [entry for entry in _LOG_ENTRY.findall(log) if entry[0] >= since]
    if not recent:
        return Finding("failures", "ok", f"No failure was logged in the last {_RECENT_DAYS} days.")
    return Finding(
        "failures",
        "note",
        f"Failures logged in the last {_RECENT_DAYS} days: {len(recent)}. The latest:\n"
        f"{' '.join(recent[-1])}\nThe details are in {shown(paths.failure_log())}.",
    )
