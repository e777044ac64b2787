"""Keeps the open orders."""

from dataclasses import dataclass, field

from src.orders import apply_discount, compute_total
from src.util import calc


@dataclass
class Item:
    name: str
    quantity: int
    unit_price: int


@dataclass
class OrdersService:
    orders: dict[int, list[Item]] = field(default_factory=dict)

    def place(self, items: list[Item]) -> int:
        order_id = max(self.orders, default=0) + 1
        self.orders[order_id] = items
        return order_id

    def cancel(self, order_id: int) -> None:
        del self.orders[order_id]

    def amount_due(self, order_id: int, percent_off: int = 0) -> int:
        prices = [calc(item.quantity, item.unit_price) for item in self.orders[order_id]]
        return apply_discount(compute_total(prices), percent_off)
