"""A book in a member's hands, and when it is due."""

from dataclasses import dataclass
from datetime import date, timedelta

LOAN_DAYS = 21
GRACE_DAYS = 2


@dataclass
class Loan:
    isbn: str
    member: int
    due: date


def due_date(borrowed: date) -> date:
    """Return the day on which a book is due. The library is closed on Sundays."""
    due = borrowed + timedelta(days=LOAN_DAYS)
    return due + timedelta(days=1) if due.isoweekday() == 7 else due


def days_overdue(loan: Loan, today: date) -> int:
    """Return the days since the book was due."""
    return max(0, (today - loan.due).days)


def days_charged(loan: Loan, today: date) -> int:
    """Return the overdue days that cost money."""
    return max(0, days_overdue(loan, today) - GRACE_DAYS)
