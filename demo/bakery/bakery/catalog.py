"""Today's products."""

from bakery.models import Product

PRODUCTS = [
    Product(name="Bagel", cents=120, stock=40),
    Product(name="Rye loaf", cents=450),
]


def find_product(name: str) -> Product | None:
    """Return the product with this name, if there is one."""
    for product in PRODUCTS:
        if product.name == name:
            return product
    return None


def average_price(prices: list[int]) -> int:
    """Return the mean of the prices, rounded down."""
    return sum(prices) // len(prices)


def format_price(cents: int) -> str:
    """Return a price as a customer reads it."""
    return f"${cents // 100}.{cents % 100:02d}"
