"""The HTTP adapter: a WSGI application over the orders service."""

import json
from http import HTTPStatus
from urllib.parse import parse_qs

from src.orders_service import Item, OrdersService
from src.receipt import render_line


class OrdersController:
    def __init__(self, service: OrdersService) -> None:
        self.service = service

    def __call__(self, environ, start_response):
        try:
            status, body = self.route(environ)
        except KeyError:
            status, body = HTTPStatus.NOT_FOUND, {"error": "no such order"}
        except (TypeError, ValueError) as error:
            status, body = HTTPStatus.BAD_REQUEST, {"error": str(error)}
        start_response(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
        return [json.dumps(body).encode()]

    def route(self, environ):
        query = parse_qs(environ.get("QUERY_STRING", ""))
        match environ["REQUEST_METHOD"], environ["PATH_INFO"].strip("/").split("/"):
            case "POST", ["orders"]:
                return self.post_order(json.load(environ["wsgi.input"]))
            case "GET", ["orders", order_id, "total"]:
                return self.get_total(int(order_id), int(query.get("discount", ["0"])[0]))
            case "GET", ["orders", order_id, "lines"]:
                return self.get_lines(int(order_id))
            case "DELETE", ["orders", order_id]:
                return self.delete_order(int(order_id))
        return HTTPStatus.NOT_FOUND, {"error": "no such route"}

    def post_order(self, rows):
        if not rows:
            raise ValueError("an order needs at least one line")
        order_id = self.service.place([Item(**row) for row in rows])
        return HTTPStatus.CREATED, {"id": order_id}

    def get_total(self, order_id, discount):
        if not 0 <= discount <= 100:
            raise ValueError("a discount is between 0 and 100")
        return HTTPStatus.OK, {"total": self.service.amount_due(order_id, discount)}

    def get_lines(self, order_id):
        items = self.service.orders[order_id]
        lines = [render_line(item.name, item.quantity, item.unit_price) for item in items]
        return HTTPStatus.OK, {"lines": lines}

    def delete_order(self, order_id):
        self.service.cancel(order_id)
        return HTTPStatus.OK, {"cancelled": order_id}
