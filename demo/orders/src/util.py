"""Small helpers."""


def calc(x: int, y: int) -> int:
    return x * y
