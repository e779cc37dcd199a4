"""What a late book costs, in cents."""

from datetime import date

from shelf.loans import Loan

GRACE_DAYS = 2
CENTS_A_DAY = 25
MOST_CENTS = 500


def late_fee(loan: Loan, today: date) -> int:
    days_late = (today - loan.due).days
    if days_late <= GRACE_DAYS:
        return 0
    return min(days_late * CENTS_A_DAY, MOST_CENTS)
