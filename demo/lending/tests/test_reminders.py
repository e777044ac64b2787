from datetime import date
from unittest import mock

from lending import Loan
from lending.mail.reminders import remind


def test_an_overdue_book_gets_a_letter(member):
    loan = Loan("9780140449136", member.number, due=date(2025, 3, 24))

    with mock.patch("lending.mail.reminders.send_mail") as sent:
        remind(member, [loan], date(2025, 3, 25))

    sent.assert_called_once_with(member.address, "Overdue book", mock.ANY)
