"""One thing that is wrong with a course."""

from dataclasses import dataclass

from learner.errors import LearnerError


@dataclass(frozen=True)
class Failure:
    """`file` is named from the top of the repository; `line` counts from 1."""

    check: str
    file: str
    line: int
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}\n{self.remedy}"

    @classmethod
    def of(cls, check: str, file: str, error: LearnerError) -> "Failure":
        """A refusal to read a file, as one failure among others."""
        message, _, remedy = str(error).partition("\n")
        return cls(check, file, 1, message, remedy)
