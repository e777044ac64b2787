from bakery.catalog import average_price, find_product, format_price


def test_a_product_is_found_by_its_name():
    assert find_product("Bagel").cents == 120


def test_the_average_is_rounded_down():
    assert average_price([100, 105]) == 102


def test_a_price_has_two_decimals():
    assert format_price(405) == "$4.05"
