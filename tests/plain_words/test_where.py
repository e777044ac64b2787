import pytest

SITE = {
    "shop/urls.py": "urlpatterns = ['orders/overdue/', 'customer/orders/', 'overdue']\n",
    "shop/models.py": "class Order(models.Model):\n    customer = due = None\n",
    "shop/views.py": "def overdue_orders_page(request, customer):\n    return Order\n",
    "shop/admin.py": "def mark_overdue(orders, customer):\n    return orders\n",
    "shop/migrations/0001_initial.py": "def overdue_orders(customer):\n    return Order\n",
}


def best(project, request):
    return project.run("where", request=request).choices[0].label


def test_a_function_goes_beside_its_relatives_and_not_in_the_largest_file(orders):
    outcome = orders.run("where", request="add total_lines(prices) that counts an order's lines")

    assert outcome.choices[0].label == "src/orders.py"
    assert "compute_total" in outcome.choices[0].reason


def test_an_adapter_is_held_back_although_it_shares_more(project):
    project.write(
        {
            "invoice_controller.py": "def invoice_tax_page(invoice, tax):\n    return tax\n",
            "money.py": "def invoice_sum(invoice):\n    return sum(invoice)\n",
        }
    )

    assert best(project, "add a function invoice_tax(invoice)") == "money.py"


def test_a_request_that_fits_nowhere_gets_a_new_module(orders):
    assert best(orders, "add a function is_anagram(first, second)") == "src/anagram.py"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"main.py": "x = 1\n"}, "pkg/paths.py"),
        ({"shop/__init__.py": "", "shop/cart.py": "x = 1\n"}, "shop/paths.py"),
        ({"shop/cart.py": "x = 1\n", "shop/core/paths.py": "y = 1\n"}, "shop/core/paths.py"),
    ],
)
def test_a_path_helper_goes_to_the_paths_module(project, files, expected):
    assert best(project.write(files), "add a pathlib helper for the config file") == expected


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("a function overdue_orders(customer) that queries the overdue orders", "shop/models.py"),
        ("a view that shows the overdue orders of a customer", "shop/views.py"),
        ("an admin action that cancels orders", "shop/admin.py"),
    ],
)
def test_a_request_goes_to_its_part_of_an_application(project, request_, expected):
    choices = [each.label for each in project.write(SITE).run("where", request=request_).choices]

    assert choices[0] == expected
    assert not {"shop/urls.py", "shop/migrations/0001_initial.py"} & set(choices)
