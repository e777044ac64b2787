"""What review says about queries, for and against."""

import pytest

MODELS = """
    from django.db import models
    class Author(models.Model):
        nick = models.CharField(max_length=9)
    class Book(models.Model):
        writer = models.ForeignKey(Author, models.CASCADE, related_name="books")
        pages = models.IntegerField()
        extra = models.JSONField()
    class Remark(models.Model):
        book = models.ForeignKey(Book, models.CASCADE, related_name="%(class)s_rows")
        class Meta:
            abstract = True
    class Praise(Remark): pass
    """
HEAD = "from django.db.models import Count\nfrom shop.models import Author, Book\n"


@pytest.mark.parametrize(
    ("code", "flagged"),
    [
        ("Book.objects.filter(pgaes=1, writer__nck='a')", ["pgaes", "nck"]),
        ("Book.objects.filter(pages__gtt=1, writer__nick__icontain='a')", ["gtt", "icontain"]),
        ("Book.objects.get().writer.books.first().caption", ["caption"]),
        ("Book.objects.filter(extra__yeer=1, writer__nick__unaccent='a', pages__gte=1)", []),
        ("Author.objects.annotate(Count('books')).order_by('books__count').get().books__count", []),
        ("more = {'n': Count('books')}\nAuthor.objects.annotate(**more).order_by('n')", []),
        ("from django.core import mail\nmail.outbox, mail.inbox", ["inbox"]),
        ("Book.objects.get(praise_rows=1).praise_rows, Book.objects.get().remarks", ["remarks"]),
        (
            "from django.db.models import QuerySet\nclass Shared:\n"
            "    def thin(self): return self.filter(), self.fliter()\n"
            "class Books(Shared, QuerySet): pass",
            ["fliter"],
        ),
        (
            "from django.apps import apps\nWork = apps.get_model('shop', 'Book')\n"
            "Work(pgaes=1), apps.get_model('shop.Author').objects.filter(nck=1)\n"
            "apps.get_model('press', 'Book')(caption=1)\n"
            "def forwards(apps): return apps.get_model('shop', 'Book')(former=1)",
            ["pgaes", "nck"],
        ),
        (
            "class Novel(Book):\n    def __init__(self, *args, **given):\n"
            "        self.draft = given.pop('rough', None)\n"
            "        super().__init__(*args, **given)\nNovel(rough=1, pages=1, caption=1)",
            ["caption"],
        ),
        ("Author.books.rel, Author.books.field", []),
        ("class Novel(Book):\n    def slugify(text): return text.lower()", []),
        ("Book.add_to_class('shine', 1)", []),
        ("def f(book): return book.writter", ["writter"]),
        ("def f(rows): rows.filter(pagse__exat=1).order_by('-nikc')", ["pagse", "exat", "nikc"]),
        ("def f(rows): rows.filter(caption=1, page=2), rows.get(pagse=1)", []),
        ("def f(row): return row.book.pages, row.book.extar, row.book.caption", []),
        ("def f(row): return row.book.pages, row.book.extar", ["extar"]),
        ("def f(book): return book.paged", []),
        ("def f(book): return book.caption", []),
        ("def f(novel): return novel.writter", []),
        ("def f(book): return book.writter\nwritter = 1", []),
        (
            "class Lazy(Book):\n    def __getattr__(self, name): setattr(self, name, 1)\n"
            "    def f(self): return self.pagse, self.made_up",
            ["pagse"],
        ),
        (
            "from django.contrib import admin\nadmin.site.register(Book)\n"
            "Inline = type('Inline', (admin.TabularInline,), {})\nBook.objects.get().caption",
            ["caption"],
        ),
        (
            "from django.contrib.auth.models import Group\n"
            "Group.objects.filter(anme=1, user=2, from_some_library=3)",
            ["anme"],
        ),
        (
            "from django.db import models\nclass Rows(models.QuerySet): pass\n"
            "class Map(models.Model):\n    scale = models.IntegerField()\n"
            "    objects = Rows.as_manager()\n"
            "    def __init__(self, *args, **kwargs): super().__init__(*args, **kwargs)\n"
            "    def __getattr__(self, name): return self.scael, self.anything\n"
            "class Plan(Map):\n"
            "    def __init__(self, **kwargs): super().__init__(kwargs.pop('zoom'), **kwargs)\n"
            "Map(sacle=1), Plan(zoom=1, scalf=2), Map.objects.filter(scsle=1)",
            ["scael", "sacle", "scalf", "scsle"],
        ),
        (
            "from django.core.exceptions import FieldError\n"
            "try: Book.objects.filter(ttile=1)\nexcept FieldError: Book.objects.filter(titel=1)",
            ["titel"],
        ),
    ],
)
def test_flags_what_django_would_reject(project, code, flagged):
    project.write({"shop/models.py": MODELS, "main.py": f"{HEAD}{code}\n"})

    findings = project.run("review").findings

    assert [f.source_line[f.column - 1 : f.end_column - 1] for f in findings] == flagged


@pytest.mark.parametrize(
    ("more", "flagged"),
    [
        ("", ["CAPTION"]),
        ("from .local import *", []),
        ("globals().update(load())\ndef load(): ...", []),
    ],
)
def test_flags_a_setting_that_nothing_could_supply(project, more, flagged):
    project.write({
        "web/settings.py": f"INSTALLED_APPS = []\nROWS = 1\n{more}\n",
        "shop/views.py": """
            from django.conf import settings
            settings.ROWS, settings.TIME_ZONE, settings.CAPTION, settings.SHOP_KEY, settings.LATE
            hasattr(settings, "MAYBE") and settings.MAYBE
            """,
        "test_it.py": "from django.test import override_settings\noverride_settings(LATE=1)\n",
    })  # fmt: skip

    findings = [each for each in project.run("review").findings if each.path == "shop/views.py"]

    assert [f.source_line[f.column - 1 : f.end_column - 1] for f in findings] == flagged


def test_an_awaited_name_is_imported_from_where_it_can_be_awaited(project):
    project.write({"main.py": "import asyncio\n\n\nasync def f():\n    await sleep(0)\n"})

    project.apply(project.run("fix"))

    assert "from asyncio import sleep" in project.read("main.py")


def test_fix_asks_where_the_type_is_a_guess(project):
    project.write({"shop/models.py": MODELS, "main.py": f"{HEAD}def f(book): book.writter\n"})

    outcome = project.run("fix")

    assert (outcome.status, [each.label for each in outcome.choices]) == ("question", ["writer"])


@pytest.mark.parametrize("made", ["encrypt(models.CharField())", "money()"])
def test_a_function_may_make_a_field(project, made):
    models = (
        "from django.db import models\ndef encrypt(field): return field\n"
        f"def money(): return models.DecimalField()\nclass A(models.Model):\n    cost = {made}\n"
        "A.objects.filter(cost__isnull=False, cots=1)\n"
    )
    (finding,) = project.write({"shop/models.py": models}).run("review").findings
    assert "cots" in finding.message


NEWER = "# Django >= 99.1 only\n"


@pytest.mark.parametrize(
    ("note", "name", "count"), [("", "zebras", 1), (NEWER, "zebras", 0), (NEWER, "send_mial", 1)]
)
def test_a_late_import_may_be_for_another_version(project, note, name, count):
    project.write({"a.py": f"{note}def f():\n    from django.core.mail import {name}\n"})
    assert len(project.run("review").findings) == count
