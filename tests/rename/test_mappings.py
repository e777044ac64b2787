"""Fields that become the keys of a mapping, or come from one. `?` marks the lines in doubt."""

import pytest

HEAD = "import csv, dataclasses, re\nimport django.forms, flask\nfrom shop.models import Score\n"
USED = "    def used(self): return self.$odds\n"
DJANGO = (
    "from django.db import models\nclass Score(models.Model):\n    $odds = models.IntegerField()\n"
)
# Each is a class, and the expression that lists the fields of its instance `score`.
RECORDS = {
    "dataclass": (
        "import dataclasses\n@dataclasses.dataclass\nclass Score:\n    $odds: int = 0\n",
        "dataclasses.asdict(score)",
    ),
    "named tuple": (
        "import typing\nclass Score(typing.NamedTuple):\n    $odds: int = 0\n",
        "score._asdict()",
    ),
    "Django model": (DJANGO, "django.forms.model_to_dict(score)"),
    "plain class": ("class Score:\n    def __init__(self): self.$odds = 0\n", "vars(score)"),
}
ROW = "@dataclasses.dataclass\nclass Row:\n    ?odds: int = 0\n"
LISTED = {
    "into a function": "def show(?odds=0, **rest): pass\ndef f(score: Score): show(**LISTING)",
    "into another class": ROW + "def f(score: Score): return Row(**LISTING)",
    "into a reply": "def f(score: Score): return flask.jsonify(?LISTING)",
    "into a reply, by a helper": (
        "def f(score: Score): return ?LISTING\ndef g(x): return flask.jsonify(f(x))"
    ),
    "into another class, by a loop": (
        ROW + "def f(score: Score, row):\n    for k, v in LISTING.items(): setattr(row, k, v)"
    ),
    "into a request": "def f(score: Score, client): client.post('/', json=?LISTING)",
    "into a file": "def f(score: Score, out): csv.writer(out).writerow(list(?LISTING))",
    "into a library": "import yaml\ndef f(score: Score): return yaml.Dumper(**?LISTING)",
    "into a table": "def f(score: Score): return [LISTING]\nSCHEMA = 'create table t (?odds int)'",
    "and read far away": "def f(score: Score): return [LISTING]\ndef g(rows): rows[0]['?odds']",
    "and formatted far away": "def f(score: Score): return [LISTING]\nLINE = '{?odds} points'",
}
FILLED = {
    "from another class": ROW + "def f(row: Row): return Score(**dataclasses.asdict(row))",
    "from a request": "def f(): return Score(**?flask.request.json)",
    "from a file's rows": "def f(file): return [Score(**?row) for row in csv.DictReader(file)]",
    "from a match": "def f(text): return Score(**?re.match(text, text).groupdict())",
    "by a base class for many models": (
        ROW + "class Store:\n    def __init__(self, model): self.model = model\n"
        "    def add(self, row): return self.model(**dataclasses.asdict(row))\nStore(Score)"
    ),
    "through a helper": "def f(data): return Score(**?data)\nf(flask.request.json)",
    "from a helper's result": "def data(): return load()\ndef f(): return Score(**?data())",
    "from a route's arguments": "@flask.Flask('a').route('/')\ndef f(**given): Score(**?given)",
    "from variables": "def f(odds): return Score(**?locals())",
}
ADMIN = "from django.contrib import admin\n@admin.register(Score)\nclass Page(admin.ModelAdmin):\n"
FORM = "class Form(django.forms.Form):\n    ?odds = django.forms.IntegerField()\n"
OF_DJANGO = {
    "an error's key": "def f(): raise django.forms.ValidationError({'?odds': 'too low'})",
    "a key for an unknown callee": "def f(a, b): a.add(b, through_defaults={'?odds': 1})",
    "a key that an override returns": (
        ADMIN + "    def get_changeform_initial_data(self, request): return {'?odds': 3}"
    ),
    "a key of what an override is given": (
        ADMIN + "    def save_model(self, request, obj, form, change): form.initial['?odds']"
    ),
    "a signal's fields": (
        "from django.dispatch import receiver\n@receiver(None)\n"
        "def f(update_fields, **rest): return '?odds' in update_fields"
    ),
    "a form's labels": "django.forms.modelform_factory(Score, exclude=[], labels={'?odds': 'x'})",
    "a view's placeholder": (
        "from django.views.generic import DeleteView\nclass Page(DeleteView):\n"
        "    success_url = '/top/{?odds}/'"
    ),
    "a form whose data is copied": (
        FORM + "    def save(self): return Score.objects.create(**self.cleaned_data)"
    ),
    "rows in a reply": (
        "from django.http import JsonResponse\n"
        "def f(request): return JsonResponse({'rows': list(?Score.objects.values())})"
    ),
    "a client's order": "def f(request): return Score.objects.order_by(?request.GET['sort'])",
    "a client's filter": "def f(request): return Score.objects.filter(**?request.GET.dict())",
    "a client's column": "def f(request, score: Score): return ?getattr(score, request.GET['a'])",
    "a link into the admin": ADMIN + "    link = '/admin/shop/score/??odds=1'",
    "SQL in lower case": "def f(cursor, t): cursor.execute(f'update {t} set ?odds = 0')",
    "a partial query": "import functools\nfunctools.partial(Score.objects.filter, ?odds=1)",
}
APART_FROM_DJANGO = {
    "a listing that fills a text": "def f(score: Score): flask.jsonify('%(id)s' % vars(score))",
    "keywords that are written out elsewhere": (
        "def usual(**more): return {'id': 1, **more}\ndef f(): return Score(**usual($odds=2))"
    ),
    "a query string": "def f(request): return request.GET['odds']",
    "a dictionary of the project's own": "def f(): return {'odds': 1}\nprint(f()['odds'])",
    "a reply's own key, though rows are listed": (
        "from django.http import JsonResponse\n"
        "def f(score: Score): return JsonResponse({'odds': score.$odds})\n"
        "def g(): return Score.objects.values()"
    ),
    "a client's order from a list": (
        "def f(request):\n    sort = request.GET['sort']\n"
        "    return sort in ('id',) and Score.objects.order_by(sort)"
    ),
    "a listing of other fields": "def f(): return flask.jsonify(list(Score.objects.values('id')))",
}


def doubted(marked, model, uses):
    source = marked({"shop/models.py": model + USED, "shop/uses.py": f"{HEAD}{uses}\n"})
    expected = [(path, line) for path, line, _ in source.places("?")]
    return [(each.path, each.line) for each in source.rename().findings], expected


@pytest.mark.parametrize("uses", LISTED.values(), ids=LISTED)
@pytest.mark.parametrize(("model", "listing"), RECORDS.values(), ids=RECORDS)
def test_stops_where_the_fields_are_listed(marked, model, listing, uses):
    found, expected = doubted(marked, model, uses.replace("LISTING", listing))
    assert found == expected


@pytest.mark.parametrize("uses", FILLED.values(), ids=FILLED)
@pytest.mark.parametrize("kind", ["dataclass", "named tuple", "Django model"])
def test_stops_where_the_fields_are_filled(marked, kind, uses):
    found, expected = doubted(marked, RECORDS[kind][0], uses)
    assert found == expected


@pytest.mark.parametrize("uses", OF_DJANGO.values(), ids=OF_DJANGO)
def test_stops_where_django_may_read_the_name(marked, uses):
    found, expected = doubted(marked, DJANGO, uses)
    assert found == expected


@pytest.mark.parametrize("uses", APART_FROM_DJANGO.values(), ids=APART_FROM_DJANGO)
def test_goes_on_where_it_cannot(marked, uses):
    source = marked({"shop/models.py": DJANGO + USED, "shop/uses.py": f"{HEAD}{uses}\n"})
    assert source.project.apply(source.rename()).contents() == source.expected()


@pytest.mark.parametrize(
    "uses",
    [
        "def f(row: Row, x):\n    for k, v in row.model_dump().items(): setattr(x, k, v)",
        "def f(row: Row, db): db.query(Score).update(row.model_dump())",
        "def f(row: Row): return sqlalchemy.update(Score).values(**row.model_dump())",
    ],
)
def test_stops_where_a_schema_fills_a_table(marked, uses):
    table = (
        "from sqlalchemy import orm\nclass Base(orm.DeclarativeBase): pass\nclass Score(Base):\n"
        "    __tablename__ = 'score'\n    $odds: orm.Mapped[int] = orm.mapped_column()\n"
    )
    schema = "import pydantic, sqlalchemy\nclass Row(pydantic.BaseModel):\n    ?odds: int\n"

    found, expected = doubted(marked, table, schema + uses)

    assert found == expected


def test_an_alias_keeps_the_key_of_a_model_that_a_view_dumps(marked):
    source = marked({
        "shop/models.py": "import pydantic\nclass Score(pydantic.BaseModel):\n    $odds: int\n",
        "shop/uses.py": HEAD + "def f(score: Score): return flask.jsonify(score.model_dump())\n",
    })  # fmt: skip

    source.project.apply(source.rename())

    assert 'fresh: int = Field(alias="odds")' in source.project.read("shop/models.py")
