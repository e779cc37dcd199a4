"""A lending library: copies, loans and late fees."""

from shelf.fees import late_fee
from shelf.loans import Library, Loan, NoCopyLeft

__all__ = ["Library", "Loan", "NoCopyLeft", "late_fee"]
