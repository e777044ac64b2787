from http import HTTPStatus

from src.orders_controller import OrdersController
from src.orders_service import OrdersService


def test_a_placed_order_has_a_total_and_a_receipt():
    controller = OrdersController(OrdersService())

    _, order = controller.post_order([{"name": "tea", "quantity": 2, "unit_price": 350}])

    assert controller.get_total(order["id"], 0) == (HTTPStatus.OK, {"total": 700})
    assert controller.get_lines(order["id"]) == (HTTPStatus.OK, {"lines": ["2 x tea: 7.00"]})
