from src.util import calc


def test_six_items_at_seven_cents():
    assert calc(6, 7) == 42
