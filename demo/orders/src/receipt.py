"""Receipts as plain text."""

from src.util import calc


def format_cents(cents: int) -> str:
    """Return an amount as it is printed."""
    return f"{cents / 100:.2f}"


def render_line(name: str, quantity: int, unit_price: int) -> str:
    """Return one row of a receipt."""
    return f"{quantity} x {name}: {format_cents(calc(quantity, unit_price))}"
