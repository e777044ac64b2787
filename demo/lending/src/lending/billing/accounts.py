"""The balance of each member."""

from collections import Counter

BLOCKING_BALANCE = 1000


class Accounts:
    def __init__(self) -> None:
        self.balances: Counter[int] = Counter()

    def charge(self, member: int, cents: int) -> None:
        self.balances[member] += cents

    def pay(self, member: int, cents: int) -> None:
        if cents > self.balances[member]:
            raise ValueError("that is more than is owed")
        self.balances[member] -= cents

    def is_blocked(self, member: int) -> bool:
        return self.balances[member] >= BLOCKING_BALANCE
