"""What a check found wrong, and where."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    file: str
    field: str
    message: str


class Faults:
    """Collects the faults of a run, so that all of them are reported at once."""

    def __init__(self) -> None:
        self.found: list[Fault] = []

    def __len__(self) -> int:
        return len(self.found)

    def add(self, file: str, field: str, message: object) -> None:
        self.found.append(Fault(file, field, " ".join(str(message).splitlines())))
