"""What the bakery sells."""

from pydantic import BaseModel

DOZEN = 12


class Product(BaseModel):
    name: str
    cents: int
    stock: int = 0

    def is_out(self) -> bool:
        """Return whether none is left."""
        return self.stock == 0

    def cost(self, count: int) -> int:
        """Return the price of `count` pieces. From a dozen up, one is free."""
        if count < 1:
            raise ValueError("count must be at least 1")
        if count >= DOZEN:
            return (count - 1) * self.cents
        return count * self.cents
