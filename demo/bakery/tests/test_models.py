from bakery.models import Product


def test_a_new_product_has_no_stock():
    assert Product(name="Bun", cents=90).stock == 0
