"""Reminders about overdue books."""

from datetime import date

from lending.loans import Loan, days_overdue
from lending.mail import send_mail
from lending.members import Member, wants_reminders


def remind(member: Member, loans: list[Loan], today: date) -> int:
    """Write to a member about each overdue book, and return how many letters went."""
    if not wants_reminders(member):
        return 0
    late = [loan for loan in loans if loan.member == member.number and days_overdue(loan, today)]
    for loan in late:
        send_mail(member.address, "Overdue book", f"{loan.isbn} was due on {loan.due}.")
    return len(late)
