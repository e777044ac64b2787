"""`check` finds what a framework would reject, though Python would not."""

import textwrap

import pytest

SITE = {
    "website/__init__.py": "",
    "website/settings.py": """
        INSTALLED_APPS = ["django.contrib.admin", "shop"]
        ROOT_URLCONF = "website.urls"
        SECRET_KEY = "x"
        PAGE = 10
        """,
    "website/urls.py": """
        from django.urls import include, path
        urlpatterns = [path("shop/", include("shop.urls"))]
        """,
    "shop/__init__.py": "",
    "shop/urls.py": """
        from django.urls import path
        from shop import views
        app_name = "shop"
        urlpatterns = [path("<int:number>/", views.detail, name="detail")]
        """,
    "shop/models.py": """
        from django.db import models
        class Book(models.Model):
            title = models.CharField(max_length=9)
            note = models.CharField(max_length=9, null=True)
            def shelved(self): return True
        class Box:
            def shelved(self): return False
        """,
    "shop/migrations/__init__.py": "",
    "shop/migrations/0001_initial.py": """
        from django.db import migrations, models
        class Migration(migrations.Migration):
            operations = [migrations.CreateModel(name="Book", fields=[
                ("id", models.AutoField(primary_key=True)),
                ("title", models.CharField(max_length=9)),
                ("note", models.CharField(max_length=9, null=True)),
            ])]
        """,
    "shop/views.py": """
        from django.shortcuts import render
        from django.urls import reverse
        from django.views import generic
        from shop.models import Book
        def detail(request, number):
            return render(request, "shop/book.html", {"book": Book.objects.get(pk=number)})
        def link(): return reverse("shop:detail", args=[1])
        class Shelf(generic.ListView):
            def get_queryset(self): return Book.objects.all()
        """,
    "shop/templatetags/__init__.py": "",
    "shop/templatetags/money.py": """
        from django import template
        register = template.Library()
        @register.filter
        def euros(amount): return f"{amount} EUR"
        """,
    "shop/templates/base.html": "{% block main %}{% endblock %}\n",
    "shop/templates/shop/book.html": """
        {% extends "base.html" %}{% load money %}
        {% block main %}{{ 1|euros }}
        {% if book.shelved %}x{% else %}y{% endif %}
        {% endblock %}
        """,
}
FLASK = {
    "app.py": """
        from flask import Blueprint, Flask, render_template, url_for
        app = Flask(__name__)
        shop = Blueprint("shop", __name__)
        @shop.route("/<int:number>")
        def detail(number): return render_template("page.html", number=number)
        @app.route("/")
        def home(): return url_for("shop.detail", number=1)
        """,
    "templates/page.html": "<a href=\"{{ url_for('home') }}\">\n",
}
API = {
    "app.py": """
        from fastapi import Depends, FastAPI
        app = FastAPI()
        def owner(user: int): return user
        @app.get("/{user}/books/{number}")
        def detail(number: int, who=Depends(owner)): return number
        """,
}
TABLES = {
    "models.py": """
        from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
        class Base(DeclarativeBase): pass
        class Book(Base):
            __tablename__ = "book"
            id: Mapped[int] = mapped_column(primary_key=True)
        """,
    "versions/a1.py": """
        import sqlalchemy as sa
        from alembic import op
        down_revision = None
        def upgrade(): op.create_table("book", sa.Column("id", sa.Integer))
        """,
}
PAGE, URLS, VIEWS = "shop/templates/shop/book.html", "shop/urls.py", "shop/views.py"
MODELS, SETTINGS = "shop/models.py", "website/settings.py"
FIELD = "    isbn = models.IntegerField()\n    note ="
MIGRATION = """
    from django.db import migrations, models
    class Migration(migrations.Migration):
        operations = [migrations.AddField("book", "isbn", models.IntegerField())]
    """


def checked(project, files, *edits):
    """Each edit is a path with the old and the new text. With no old text it is a new file."""
    files = {path: textwrap.dedent(text).lstrip("\n") for path, text in files.items()}
    project.commit(files)
    for path, old, new in edits:
        assert old is None or old in files[path]
        files[path] = new if old is None else files[path].replace(old, new, 1)
    return project.write(files).run("check")


# The project, the edit, and the place and the code of the only finding.
BROKEN = {
    "a renamed route": (SITE, (URLS, '"detail"', '"book"'), f"{VIEWS}:7 undefined-route"),
    "a renamed namespace": (SITE, (URLS, '"shop"', '"store"'), f"{VIEWS}:7 undefined-route"),
    "a forgotten namespace": (
        SITE, (PAGE, "x{%", "{% url 'detail' 1 %}{%"), f"{PAGE}:3 undefined-route"),
    "a route of Django's that is not included": (
        SITE, (PAGE, "x{%", "{% url 'login' %}{%"), f"{PAGE}:3 undefined-route"),
    "a renamed placeholder": (SITE, (URLS, "<int:number>", "<int:number>/<page>"),
                              f"{URLS}:4 route-mismatch"),
    "a parameter that no route passes": (
        SITE, (VIEWS, "request, number", "request, number, page"), f"{URLS}:4 route-mismatch"),
    "a template that is not there": (
        SITE, (VIEWS, "shop/book.html", "shop/one.html"), f"{VIEWS}:6 undefined-template"),
    "a base that is not there": (SITE, (PAGE, "base.html", "site.html"),
                                 f"{PAGE}:1 undefined-template"),
    "a renamed filter": (SITE, ("shop/templatetags/money.py", "euros", "in_euros"),
                         f"{PAGE}:2 undefined-tag"),
    "a library that is not loaded": (
        SITE, (PAGE, "x{%", "{% static 'a.css' %}{%"), f"{PAGE}:3 undefined-tag"),
    "a library that is not there": (SITE, (PAGE, "load money", "load cash"),
                                    f"{PAGE}:1 undefined-tag"),
    "a tag that is left open": (SITE, (PAGE, "{% endif %}", ""), f"{PAGE}:3 template-syntax"),
    "an end with no start": (SITE, (PAGE, "y{%", "{% endfor %}{%"), f"{PAGE}:3 template-syntax"),
    "a new field": (SITE, (MODELS, "    note =", FIELD), f"{MODELS}:4 missing-migration"),
    "a column that must still be filled": (
        SITE, (MODELS, "    title = models.CharField(max_length=9)\n", ""),
        f"{MODELS}:2 missing-migration"),
    "a new model": (SITE, (MODELS, "class Box:", "class Box(models.Model):"),
                    f"{MODELS}:6 missing-migration"),
    "a method that a template calls, and another class has": (
        SITE, (MODELS, "shelved", "placed"), f"{PAGE}:3 left-behind"),
    "a setting that Django reads": (
        SITE, (SETTINGS, "SECRET_KEY", "SECRET"), f"{SETTINGS}:3 left-behind"),
    "an override of Django's": (
        SITE, (VIEWS, "get_queryset", "get_rows"), f"{VIEWS}:9 left-behind"),
    "the list of routes": (
        SITE, ("website/urls.py", "urlpatterns", "patterns"), "website/urls.py:2 left-behind"),
    "a middleware that is not there": (
        SITE, (SETTINGS, "PAGE = 10", "MIDDLEWARE = ['shop.views.Timer']"),
        f"{SETTINGS}:4 undefined-import"),
    "routes that are not there": (
        SITE, ("website/urls.py", "shop.urls", "shop.api"), "website/urls.py:2 undefined-import"),
    "a relation to no model": (
        SITE, (MODELS, "class Box:", "class Box:\n    to = models.ForeignKey('shop.Crate', None)"),
        f"{MODELS}:7 undefined-name"),
    "an invented method": (SITE, (VIEWS, "objects.all", "objects.everything_ever"),
                           f"{VIEWS}:9 undefined-attribute"),
    "an invented keyword": (SITE, (VIEWS, "args=", "arguments="), f"{VIEWS}:7 undefined-keyword"),
    "a keyword that a base's constructor would get": (
        SITE, (MODELS, "null=True", "required=False"), f"{MODELS}:4 undefined-keyword"),
    "an invented module": (SITE, (VIEWS, "django.urls", "django.core.urlresolvers"),
                           f"{VIEWS}:2 undefined-import"),
    "a renamed blueprint": (FLASK, ("app.py", '("shop"', '("store"'), "app.py:7 undefined-route"),
    "a renamed view": (FLASK, ("app.py", "def home", "def start"),
                       "templates/page.html:1 undefined-route"),
    "a forgotten blueprint": (FLASK, ("app.py", "shop.detail", "detail"),
                              "app.py:7 undefined-route"),
    "a placeholder of Flask's": (FLASK, ("app.py", "int:number", "int:pk"),
                                 "app.py:4 route-mismatch"),
    "a template of Flask's": (FLASK, ("app.py", "page.html", "book.html"),
                              "app.py:5 undefined-template"),
    "a placeholder of FastAPI's": (API, ("app.py", "{number}", "{pk}"), "app.py:4 route-mismatch"),
    "a column with no revision": (
        TABLES, ("models.py", "    id:", "    pages: Mapped[int] = mapped_column()\n    id:"),
        "models.py:5 missing-migration"),
}  # fmt: skip


@pytest.mark.parametrize("case", BROKEN)
def test_what_the_framework_would_reject_is_found(project, case):
    files, edit, expected = BROKEN[case]

    outcome = checked(project, files, edit)

    assert [f"{each.place} {each.code}" for each in outcome.findings] == [expected]
    assert outcome.data["broke"]


SOUND = {
    "a whole rename of a route": (
        SITE, (URLS, '"detail"', '"book"'), (VIEWS, ":detail", ":book")),
    "the admin's routes and templates": (
        SITE, (PAGE, "x{%", "{% url 'admin:index' %}{% include 'admin/filter.html' %}{%")),
    "Django's routes, once included": (
        SITE, (PAGE, "x{%", "{% url 'login' %}{%"),
        ("website/urls.py", "))]", ')), path("", include("django.contrib.auth.urls"))]')),
    "a route whose name is put together": (
        SITE, (URLS, 'name="detail"', 'name=f"de{1}ail"')),
    "a route that may be missing": (
        SITE, (PAGE, "x{%", "{% url 'nowhere' as link %}{%")),
    "a placeholder of the including route": (
        SITE, ("website/urls.py", '"shop/"', '"<land>/"'), (VIEWS, "number):", "number, land):")),
    "tags that are not run": (
        SITE, (PAGE, "x{%", "{% comment %}{% if %}{% endcomment %}{# {% zzz %} #}{%")),
    "a bar in a string, and a loaded library": (
        SITE, (PAGE, "x{%", "{% load static %}{% static 'a|b' %}{{ 1|add:2 }}{%")),
    "a field with its migration": (
        SITE, (MODELS, "    note =", FIELD), ("shop/migrations/0002_isbn.py", None, MIGRATION)),
    "a column that may stay empty": (
        SITE, (MODELS, "    note = models.CharField(max_length=9, null=True)\n", "")),
    "a model that only a test has": (
        SITE, ("shop/test_models.py", None, "from shop.models import Book\nclass Odd(Book): 0\n")),
    "a template in a project with no Python": (
        {"templates/a.html": "django\n"}, ("templates/a.html", "django", "django {% now 'Y' %}")),
    "a proxy": (
        SITE, (MODELS, "class Box:", "class Old(Book):\n    class Meta: proxy = True\nclass Box:")),
    "a setting of the project's that nothing reads": (SITE, (SETTINGS, "PAGE", "SIZE")),
    "a host that looks like a module": (
        SITE, (SETTINGS, "PAGE = 10", "ALLOWED_HOSTS = ['shop.example.org']")),
    "keywords that a library takes as they come": (
        SITE, (VIEWS, "def link", "from django.db.models import Q\nQ(title__in=[])\ndef link")),
    "an attribute that other code sets": (
        SITE, (VIEWS, "def link", "def a(request): request.basket = 1\n"
                                  "def b(request): return request.basket\ndef link")),
    "a module of another version": (
        SITE, (VIEWS, "def link", "try: import django.six\nexcept ImportError: 0\ndef link")),
    "an endpoint that keeps its name": (
        FLASK, ("app.py", '"/")\ndef home', '"/", endpoint="home")\ndef start')),
    "an endpoint of a library's": (FLASK, ("app.py", "shop.detail", "security.login")),
    "a placeholder that only a dependency takes": (API, ("app.py", "int, who", "int, q: str, who")),
}  # fmt: skip


@pytest.mark.parametrize("case", SOUND)
def test_a_sound_change_is_silent(project, case):
    assert checked(project, *SOUND[case]).findings == ()


def test_an_old_fault_is_silent(project):
    files = SITE | {"shop/templates/old.html": "{% url 'gone' %}{% include 'gone.html' %}\n"}

    assert checked(project, files, (URLS, "<int:number>/", "<int:number>/x/")).findings == ()


def test_an_app_that_is_not_installed_makes_a_missing_library_a_warning(project):
    edits = (SETTINGS, '"shop"', '"shop", "unheard_of"'), (PAGE, "load money", "load money cash")

    outcome = checked(project, SITE, *edits)

    assert [each.severity for each in outcome.findings] == ["warning"]
    assert not outcome.data["broke"]


def test_a_slip_has_its_fix(project):
    outcome = checked(project, SITE, (VIEWS, "shop:detail", "shop:detial"))

    assert [each.fix for each in outcome.findings] == ["Change `shop:detial` to `shop:detail`."]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\r\n"), ("utf-8-sig", "\n")])
def test_a_template_as_it_is_saved_gives_the_same_place(project, encoding, newline):
    page = f"Café{newline}é {{% url 'shop:detail' 1 %}}{newline}".encode(encoding)
    project.write({"shop/templates/menu.html": page})

    outcome = checked(project, SITE, (URLS, '"detail"', '"book"'), (VIEWS, ":detail", ":book"))

    assert [(each.place, each.column) for each in outcome.findings] == [
        ("shop/templates/menu.html:2", 11)
    ]
