"""What the runs of one notebook showed."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Break:
    """A small change to the solution, on a line of its cell."""

    line: int
    change: str


@dataclass
class Evidence:
    """A proof that was never reached is None. `errors` has each cell that ran, by its index."""

    setup_runs: bool = False
    solution_passes: bool | None = None
    scaffold_fails: bool | None = None
    stub_fails: bool | None = None
    caught: int = 0
    missed: list[Break] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    errors: dict[int, tuple[str, str] | None] = field(default_factory=dict)
    imported: list[str] = field(default_factory=list)

    def judge(self, stub: str, breaks: list[tuple[Break, str]]) -> None:
        """Weigh how the checks ended: `passed`, `failed`, or `crashed` in a senseless change."""
        self.stub_fails = stub != "passed"
        self.caught = sum(verdict == "failed" for _, verdict in breaks)
        self.missed = [each for each, verdict in breaks if verdict == "passed"]
        if not self.stub_fails:
            self.failures.append(
                "The checks accept a stub that returns None. Compare the results with exact values."
            )
        if self.missed and not self.caught:
            self.failures.append(
                "The checks catch no break of the solution. Compare the results with exact values."
            )
