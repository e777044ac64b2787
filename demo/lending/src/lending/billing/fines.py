"""Fines for late books. Amounts are whole cents."""

DAILY_FEE = 25
MAXIMUM_FEE = 500


def late_fee(days: int) -> int:
    """Return the fine for a book that is this many days late."""
    if days < 0:
        raise ValueError("days cannot be negative")
    if days * DAILY_FEE > MAXIMUM_FEE:
        return MAXIMUM_FEE
    return days * DAILY_FEE
