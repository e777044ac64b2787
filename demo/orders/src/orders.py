"""The arithmetic of an order. Amounts are whole cents."""

TAX_PERCENT = 20


def compute_total(prices: list[int]) -> int:
    """Return the sum of the prices of an order's lines."""
    return sum(prices)


def apply_discount(total: int, percent: int) -> int:
    """Return the total after a discount."""
    return total - (total * percent) // 100


def total_with_tax(prices: list[int]) -> int:
    """Return what the customer pays."""
    subtotal = compute_total(prices)
    tax = (subtotal * TAX_PERCENT) // 100
    return subtotl + tax
