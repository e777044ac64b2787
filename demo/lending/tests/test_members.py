from lending.members import loan_limit


def test_a_child_may_hold_three_books():
    assert loan_limit(9) == 3


def test_eighteen_counts_as_adult():
    assert loan_limit(18) == 8
