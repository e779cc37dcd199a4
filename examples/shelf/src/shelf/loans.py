"""Who has which book, and until when."""

from dataclasses import dataclass
from datetime import date, timedelta

LOAN_PERIOD = timedelta(days=14)


class NoCopyLeft(LookupError):
    """Every copy of a title is out, or the library never had one."""


@dataclass(frozen=True)
class Loan:
    title: str
    member: str
    due: date


class Library:
    def __init__(self, copies: dict[str, int]) -> None:
        self._copies = dict(copies)
        self.loans: list[Loan] = []

    def available(self, title: str) -> int:
        lent = sum(loan.title == title for loan in self.loans)
        return self._copies.get(title, 0) - lent

    def lend(self, title: str, member: str, today: date) -> Loan:
        if self.available(title) <= 0:
            raise NoCopyLeft(title)
        loan = Loan(title, member, today + LOAN_PERIOD)
        self.loans.append(loan)
        return loan

    def take_back(self, loan: Loan) -> None:
        self.loans.remove(loan)
