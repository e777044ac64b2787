from src.orders import compute_total


def test_compute_total_adds_the_prices():
    # Arrange
    prices = [250, 1200]

    # Act
    result = compute_total(prices)

    # Assert
    assert result == 1450
