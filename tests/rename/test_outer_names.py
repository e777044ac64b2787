"""A field's name outside the code: a form's input follows it, and a served JSON key stays."""

import subprocess
import sys

import pytest

SITE = {
    "shop/models.py": """
        from django.db import models
        class Shelf(models.Model):
            $motto = models.CharField(max_length=9)
            depth = models.IntegerField(default=1)
        """,
    "shop/forms.py": """
        from django import forms
        from shop.models import Shelf
        class ShelfForm(forms.ModelForm):
            class Meta:
                model = Shelf
                fields = ["$motto", "depth"]
        """,
    "shop/views.py": """
        from django.shortcuts import render
        from shop.forms import ShelfForm
        def edit(request):
            return render(request, "edit.html", {"form": ShelfForm(initial={"$motto": "a"})})
        """,
    "shop/templates/edit.html": '<form action="">{% include "row.html" %}</form>\n',
}
ROW, TEST = "shop/templates/row.html", "tests/test_site.py"
BADGE = "from django import forms\nclass Badge(forms.Form):\n    motto = forms.CharField()\n"
BADGE += "    hue = forms.CharField()\n"
POST = "def test_it(client): client.post('/', {%s})\n"
ADMIN = {
    "shop/models.py": SITE["shop/models.py"],
    "shop/admin.py": """
        from django.contrib import admin
        from shop.models import Shelf
        admin.site.register(Shelf)
        print(Shelf().$motto)
        """,
}

INPUTS = {
    "a page and a test": SITE | {
        ROW: '<input type="text"\n name="$motto"> Your motto\n',
        TEST: """
            def test_it(client):
                data = {"$motto": "a", "rows-0-$motto": "b"}
                data["$motto"] = "c"
                client.post("/", data=data)
            """,
    },
    "another form, told apart by the other keys": SITE | {
        "badge.py": BADGE,
        TEST: POST % "'$motto': 1, 'depth': 2" + POST.replace("it", "2") % "'motto': 1, 'hue': 2",
    },
    "a mixin that cleans it": SITE | {
        "shop/mixed.py": """
            from shop.forms import ShelfForm
            class Stripping:
                def check(self): return self.cleaned_data["$motto"].strip()
            class Strict(Stripping, ShelfForm): pass
            """,
    },
    "an action of the admin": {
        "shop/models.py": SITE["shop/models.py"]
        + "\n        class Crate(models.Model):\n            motto = models.TextField()\n",
        "shop/actions.py": "def clear(admin, request, queryset): queryset.update($motto='')\n",
        "shop/admin.py": """
            from django.contrib import admin
            from shop.actions import clear
            from shop.models import Shelf
            @admin.register(Shelf)
            class ShelfAdmin(admin.ModelAdmin):
                actions = [clear]
            """,
    },
    "a property that is named like a query's method": {
        "shop/models.py": SITE["shop/models.py"] + "    values = property(lambda self: [])\n",
        "count.py": """
            from shop.models import Shelf
            def count(shelf: Shelf, request):
                return [request.GET[each] for each in shelf.values], shelf.$motto
            """,
    },
    "the admin": ADMIN | {TEST: POST.replace("/", "/admin/") % "'$motto': 1"},
    "another form with the same input": SITE | {
        "badge.py": BADGE,
        ROW: '<input name="?motto">\n<label for="?id_motto">\n',
        TEST: POST % "'?motto': 1",
    },
    "a view that reads the request": SITE | {
        "find.py": "def find(request): return request.GET['?motto']\n",
        ROW: '<input name="?motto">\n',
        TEST: POST % "'?motto': 1",
    },
    "a view that reads the request, beside the admin": ADMIN | {
        "find.py": "def find(request): return request.POST['motto']\n",
        TEST: POST.replace("/", "/admin/") % "'?motto': 1",
    },
    "a page that posts elsewhere": SITE | {
        ROW: '<form action="{{ payment_site }}">\n<input name="?motto">\n'
    },
    "a script and a link": SITE | {
        ROW: '<script>send({?motto: 1})</script>\n<a href="/?a=1&?motto=1">\n'.replace("/?a", "/a"),
        "static/a.js": "send(csrfToken, {?motto: 1})\n",
    },
    "data that goes elsewhere too": SITE | {
        TEST: """
            def test_it(client, check):
                data = {"?motto": "a"}
                client.post("/", data)
                check(data)
            """
    },
}  # fmt: skip

API = {
    "shop/models.py": SITE["shop/models.py"],
    "shop/api.py": """
        from rest_framework import generics, serializers
        from shop.models import Shelf
        class Rows(serializers.ModelSerializer):
            DECLARED
            class Meta:
                model = Shelf
                fields = ["motto", "depth"]  # served
                OPTIONS
            def validate_motto(self, value): return value.upper()
        class View(generics.ListAPIView):
            serializer_class = Rows
        """,
    "main.py": """
        import django.conf
        django.conf.settings.configure(INSTALLED_APPS=["shop"])
        django.setup()
        from shop.api import Rows
        from shop.models import Shelf
        rows = Rows(data={"motto": "b"})
        print(Rows(Shelf($motto="a")).data["motto"], rows.is_valid(), rows.data)
        """,
}

SERVED = """
    from fastapi import FastAPI
    from fastapi.testclient import TestClient
    from pydantic import BaseModel, ConfigDict, Field
    class Item(BaseModel):
        FIELD
    class Box(BaseModel):
        item: Item
    app = FastAPI()
    @app.post("/")
    def double(box: Box) -> Item: return Item($price=box.item.$price * 2)
    print(TestClient(app).post("/", json={"item": {"price": 2}}).json()["price"], app.openapi())
    print(Box(item=Item($price=1)).model_dump(), Item($price=1).model_dump(exclude={"$price"}))
    """


def doubted(source):
    outcome = source.rename()
    assert outcome.status == "refused"
    return {(each.path, each.line) for each in outcome.findings}


def marks(source):
    return {(path, line) for path, line, _ in source.places("?")}


def printed(project):
    command = [sys.executable, "-B", "main.py"]
    return subprocess.run(command, cwd=project.root, capture_output=True, check=True).stdout


def api(declared="", options=""):
    text = API["shop/api.py"].replace("DECLARED", declared).replace("OPTIONS", options)
    return API | {"shop/api.py": text}


@pytest.mark.parametrize("files", INPUTS.values(), ids=INPUTS)
def test_an_input_follows_only_if_nothing_else_can_take_it(marked, files):
    source = marked(files)
    if marks(source):
        assert doubted(source) == marks(source)
    else:
        assert source.project.apply(source.rename()).contents() == source.expected()


def test_an_input_that_is_in_doubt_can_be_renamed_too(marked):
    page = '<label for="id_motto">\n<input id="id_motto" name="motto">'
    source = marked(SITE | {"badge.py": BADGE, ROW: f"{page} Your motto\n"})

    answer = source.rename().choices[0].arguments

    after = source.project.apply(source.rename(**answer))
    assert after.read(ROW) == f"{page.replace('motto', 'fresh')} Your motto\n"


def test_an_inputs_id_follows(marked):
    source = marked(SITE | {ROW: '<label for="id_motto">\n', "a.js": "find('#id_motto')\n"})
    after = source.project.apply(source.rename())
    assert after.read(ROW) + after.read("a.js") == "<label for=\"id_fresh\">\nfind('#id_fresh')\n"


@pytest.mark.parametrize(
    "files",
    [
        api(),
        api(declared="motto = serializers.CharField(max_length=3)"),
        api(options='extra_kwargs = {"motto": {"required": False}}'),
    ],
)
def test_a_serializer_keeps_its_key(marked, files):
    source = marked(files)
    before = printed(source.project)

    source.project.apply(source.rename())

    assert "fresh = models" in source.project.read("shop/models.py")
    assert printed(source.project) == before
    assert not source.project.run("review").findings


@pytest.mark.parametrize(
    "files",
    [
        api(options='fields = "__all__"'),
        api(options="extra_kwargs = dict(depth={})"),
        api(declared='def validate(self, attrs): return attrs["motto"] and attrs'),
        api(declared='def save(self): return self.validated_data.get("motto")'),
        api() | {"order.py": "from rest_framework.filters import OrderingFilter\n"},
    ],
)
def test_a_serializer_that_cannot_keep_its_key_asks(marked, files):
    assert doubted(marked(files))


@pytest.mark.parametrize(
    "field",
    [
        "$price: int  # in cents",
        "$price: int = 3",
        "model_config = ConfigDict(extra='forbid')\n        $price: int = Field(gt=0)",
    ],
)
def test_a_served_model_keeps_its_key(marked, field):
    source = marked(SERVED.replace("FIELD", field))
    before = printed(source.project)

    source.project.apply(source.rename())

    assert "fresh: int" in source.project.read("main.py")
    assert printed(source.project) == before


@pytest.mark.parametrize(
    "more",
    [
        "other: int = Field(0, alias='Other')",
        "def merged(self, patch): return self.model_copy(update=patch.model_dump())",
        "def fill(self, data): [setattr(self, k, v) for k, v in data.items()]",
        "def plain(self): return dict(self)",
        "def pairs(self): return [pair for pair in self]",
        "def given(self): return self.model_fields_set",
        "def own(self): return self.model_dump(by_alias=False)",
    ],
)
def test_a_model_that_uses_its_fields_own_names_asks(marked, more):
    assert doubted(marked(SERVED.replace("FIELD", f"$price: int\n        {more}")))


def test_a_base_that_only_names_the_field_leaves_the_options_to_each_model(marked):
    base = """class Public(BaseModel):
        def public(self): return self.model_dump(exclude={"$price"})
    class Item(Public):"""
    text = SERVED.replace("FIELD", "$price: int").replace("class Item(BaseModel):", base)
    source = marked(text)
    before = printed(source.project)

    source.project.apply(source.rename(target="main.py::Item.price"))

    assert printed(source.project) == before


@pytest.mark.parametrize(("more", "status"), [("", "proposed"), ("dict(prefix='a')", "refused")])
def test_an_input_that_only_ends_in_the_fields_name_is_not_renamed(marked, more, status):
    view = f"def view(request): return request.POST['note-motto']\n{more}\n"
    source = marked(SITE | {"shop/notes.py": view, TEST: POST % "'note-motto': 1"})

    outcome = source.rename()

    assert outcome.status == status
    assert not outcome.proposal or TEST not in [each.path for each in outcome.proposal.changes]
