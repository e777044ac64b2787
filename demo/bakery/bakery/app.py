"""The site's pages."""

from flask import Flask, abort, render_template

from bakery.catalog import PRODUCTS, average_price, find_product, format_price

app = Flask(__name__)


@app.get("/")
def menu() -> str:
    average = format_price(average_price([product.cents for product in PRODUCTS]))
    return render_template("menu.html", products=PRODUCTS, average=average)


@app.get("/quote/<name>/<int(min=1):count>")
def quote(name: str, count: int) -> str:
    product = find_product(name)
    if product is None:
        abort(404)
    return format_price(product.cost(count))
