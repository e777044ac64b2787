"""ISBN-13 book numbers."""


def check_digit(digits: str) -> int:
    """Return the digit that completes the first twelve of an ISBN."""
    weighted = sum(int(digit) * (3 if index % 2 else 1) for index, digit in enumerate(digits))
    return -weighted % 10


def is_valid_isbn(isbn: str) -> bool:
    """Tell whether an ISBN has thirteen digits, of which the last is right."""
    return len(isbn) == 13 and isbn.isdigit() and check_digit(isbn[:12]) == int(isbn[12])
