"""Loans, fines and reminders for a small library."""

from lending.catalog import Book, Catalog
from lending.desk import Desk
from lending.loans import Loan
from lending.members import Member

__all__ = ["Book", "Catalog", "Desk", "Loan", "Member"]
