"""The front desk: lends books and takes them back."""

from datetime import date

from . import loans
from .billing.accounts import Accounts
from .billing.fines import late_fee
from .catalog import Catalog
from .members import Member, loan_limit


class Refused(Exception):
    """The member may not have this book."""


class Desk:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.accounts = Accounts()
        self.open_loans: list[loans.Loan] = []

    def lend(self, isbn: str, member: Member, today: date) -> loans.Loan:
        if self.accounts.is_blocked(member.number):
            raise Refused("fines are unpaid")
        if sum(loan.member == member.number for loan in self.open_loans) >= loan_limit(member.age):
            raise Refused("too many books")
        if sum(loan.isbn == isbn for loan in self.open_loans) >= self.catalog.find(isbn).copies:
            raise Refused("every copy is out")
        loan = loans.Loan(isbn, member.number, loans.due_date(today))
        self.open_loans.append(loan)
        return loan

    def take_back(self, loan: loans.Loan, today: date) -> int:
        """Close a loan, and return the fine."""
        self.open_loans.remove(loan)
        fine = late_fee(loans.days_charged(loan, today))
        self.accounts.charge(loan.member, fine)
        return fine
