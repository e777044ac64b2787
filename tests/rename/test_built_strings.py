"""Strings that code puts together. `$name` is renamed, and `?name` is in doubt."""

import pytest

LIBRARY = """
from django import template
register = template.Library()
@register.{}
def {}({}): pass
"""
FILTER = {"shop/templatetags/loud.py": LIBRARY.format("filter", "$shout", "word, times=1")}
TAG = {"shop/templatetags/loud.py": LIBRARY.format("simple_tag", "$shout", "word")}
KEYWORD = {"shop/templatetags/loud.py": LIBRARY.format("simple_tag", "shout", "word, $times=1")}
FUNCTION = {"shop/__init__.py": "", "shop/api.py": "def $total(): return 1\n"}
FIELD = {
    "shop/models.py": """
        from django.db import models
        class Shelf(models.Model):
            $label = models.CharField(max_length=9)
        """
}
PATCH = "from unittest.mock import patch\n"

FOLLOWED = [
    (FILTER, 'def page(a, b): return "{% with " + a + "|$shout:" + b + " as c %}"'),
    (FILTER, 'PAGE = ("{{ a|"\n        "$shout }}")'),
    (FILTER, 'def page(a): return "{{ " + f"{a}|$shout" + " }}"'),
    (FILTER, 'def page(a): return "{{{{ {}|$shout }}}}".format(a)'),
    (TAG, 'def page(a): return "{% load " + a + " $shout from loud %}"'),
    (TAG, 'PAGE = "{%\\n$shout 1 %}"'),
    (TAG, 'START = "{% $shout "'),
    (KEYWORD, 'def page(a, b): return "{% shout " + a + " $times=" + b + " %}"'),
    (FUNCTION, PATCH + 'patch("shop.api."\n      "$total")'),
    (FUNCTION, PATCH + 'API = "shop.api"\npatch("{}.$total".format(API))'),
    (FUNCTION, 'def tell(name): return f"The {name}.total is wrong."'),
    (FUNCTION, 'import logging\nlogging.debug("shop.api.total")'),
    (FUNCTION, 'ABOUT = {"long_description": "Use it so:\\n\\n    from shop.api import total"}'),
]
DOUBTED = [
    (FILTER, 'def page(a): return "".join(["{{ ", a, "|?shout", " }}"])'),
    (TAG, 'def page(tag): return "{%% %s %%}" % tag\npage("?shout 1")'),
    (KEYWORD, 'def page(a): return "{% shout " + a + " %}"\npage("1 ?times=2")'),
    (FIELD, 'def page(test): return "{% if " + test + " %}"\npage("not shelf.?label")'),
    (FIELD, 'PAGE = "{{ rows|dictsort:\\"?label\\" }}"'),
    (FIELD, 'NAMES = "id ?label"\ndef rows(query): return query.values(*NAMES.split())'),
    (FIELD, 'def rows(query, sign): return query.order_by("%s?label" % sign)'),
    (FIELD, 'def sql():\n    text = "SELECT id FROM shop_shelf"\n    text += " GROUP BY ?label"'),
    (FIELD, 'TESTS = ["s.?label = 1"]\nSQL = "SELECT 1 FROM shop_shelf s WHERE " + TESTS[0]'),
    (FUNCTION, 'HOOKS = ["shop.api."\n         "?total"]'),
    (FUNCTION, 'def hooks(package): return [f"{package}.api.?total"]'),
    (FUNCTION, 'def set_up(parser): parser.add_argument("--job", default="shop.api.?total")'),
    (FUNCTION, 'COMMAND = "gunicorn -w 2 shop.api:?total"'),
    (FUNCTION, 'PROGRAM = "from shop import api; " + "api.?total()"'),
    (FUNCTION, 'PROGRAM = "from shop.api import *\\n?total()"'),
]


@pytest.mark.parametrize(("files", "code"), FOLLOWED)
def test_follows_a_name_through_the_pieces(marked, files, code):
    source = marked({**files, "use.py": code + "\n"})
    assert source.project.apply(source.rename()).contents() == source.expected()


@pytest.mark.parametrize(("files", "code"), DOUBTED)
def test_doubts_a_piece_that_may_hold_the_name(marked, files, code):
    source = marked({**files, "use.py": code + "\n"})
    doubted = {(path, line) for path, line, _ in source.places("?")}
    assert {(each.path, each.line) for each in source.rename().findings} == doubted


def test_a_piece_is_doubted_only_where_it_can_reach_a_tag(marked):
    files = {
        **TAG,
        "pages.py": 'def page(tag): return "{% " + tag + " %}"\n',
        "use.py": 'from pages import page\npage("?shout 1")\n',
        "other.py": 'ADVICE = "shout louder"\n',
    }
    assert [(each.path, each.line) for each in marked(files).rename().findings] == [("use.py", 2)]
