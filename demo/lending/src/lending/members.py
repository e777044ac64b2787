"""The people who borrow."""

from dataclasses import dataclass, field

ADULT_AGE = 18


@dataclass
class Member:
    number: int
    name: str
    address: str
    age: int
    preferences: dict[str, bool] = field(default_factory=dict)


def loan_limit(age: int) -> int:
    """Return how many books a member may hold: 8 from the age of 18, and 3 before."""
    if age >= ADULT_AGE:
        return 8
    return 3


def wants_reminders(member: Member) -> bool:
    # The key is in members' saved records, so it outlives any function's name.
    return member.preferences.get("send_mail", True)
