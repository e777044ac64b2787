from datetime import date

import pytest
from lending.desk import Desk, Refused

ISBN = "9780140449136"


def test_a_book_is_due_in_three_weeks(catalog, member):
    loan = Desk(catalog).lend(ISBN, member, date(2025, 3, 3))

    assert loan.due == date(2025, 3, 24)


def test_the_only_copy_is_lent_once(catalog, member):
    desk = Desk(catalog)
    desk.lend(ISBN, member, date(2025, 3, 3))

    with pytest.raises(Refused, match="every copy"):
        desk.lend(ISBN, member, date(2025, 3, 4))
