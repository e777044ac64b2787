"""Renames that reach a Django database. Django itself judges the migrations that they add."""

import re
import subprocess
import sys
import textwrap

import pytest

SITE = {
    "shop/__init__.py": "",
    "shop/migrations/__init__.py": "",
    "press/__init__.py": "",
    "press/migrations/__init__.py": "",
    "shop/models.py": """
        from django.conf import settings
        from django.db import models
        from django.utils.translation import gettext_lazy as _
        def first_title(): return "Untitled"
        class Shelf(models.Model):
            label = models.CharField(max_length=9)
        class Book(models.Model):
            title = models.CharField(max_length=9, default=first_title)
            shelf = models.ForeignKey(Shelf, models.CASCADE)
            spares = models.ManyToManyField("Shelf", related_name="extras", verbose_name=_("spare"))
            reader = models.ForeignKey(
                settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="loans"
            )
        """,
    "press/models.py": """
        from django.db import models
        class Notice(models.Model):
            about = models.ForeignKey("shop.Book", models.CASCADE, related_name="notices")
            on = models.ForeignKey("shop.Shelf", models.CASCADE, related_name="notices", null=True,
                                   limit_choices_to={"label": ""})
        """,
    "shop/templates/shelf.html": "{{ shelf.book_set.count }} {{ shelf.extras.count }}\n",
    "settings.py": """
        INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "shop", "press"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
        DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
        TEMPLATES = [
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
        ]
        """,
    "main.py": """
        import os, sys
        import django
        os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
        django.setup()
        from django.contrib.auth.models import User
        from django.core.management import call_command
        from django.template.loader import render_to_string
        from press.models import Notice
        from shop.models import Book, Shelf
        call_command("makemigrations", check=not sys.argv[1:], interactive=False, stdout=sys.stderr)
        call_command("migrate", verbosity=0)
        if sys.argv[1:]:
            made = Book.objects.create(shelf=Shelf.objects.create(), reader=User.objects.create())
            made.spares.add(made.shelf)
            Notice.objects.create(about=made, on=made.shelf)
        shelf = Shelf.objects.prefetch_related("extras").get(book__title="Untitled")
        print(render_to_string("shelf.html", {"shelf": shelf}), shelf.book_set.get().title)
        print(User.objects.get(loans__title="Untitled").loans.count(), shelf.notices.count())
        print(Book.objects.get(notices__isnull=False).notices.count())
        """,
}


def printed(project, *arguments):
    command = [sys.executable, "-B", "main.py", *arguments]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def migrations(project):
    return {path: text for path, text in project.contents().items() if "/migrations/0" in path}


@pytest.mark.parametrize(
    ("target", "new", "added"),
    [
        ("Book", "Volume", ["RenameModel"]),
        ("Book.spares", "copies", ["RenameField"]),
        ("Shelf.label", "mark", ["AlterField", "RenameField"]),
        ("Shelf.extras", "copies", ["AlterField"]),
        ("Book.notices", "reviews", ["AlterField"]),
        ("User.loans", "borrowed", ["AlterField"]),
        ("first_title", "untitled", []),
    ],
)
def test_an_old_database_and_a_new_one_both_follow(marked, target, new, added):
    project = marked(SITE).project
    before, old = printed(project, "start"), migrations(project)

    project.apply(project.run("rename", target=target, newName=new))

    assert new in project.read("shop/models.py") + project.read("press/models.py")
    assert old.items() <= migrations(project).items()
    written = [text.decode() for path, text in migrations(project).items() if path not in old]
    assert [each.split(" migrations.")[1].partition("(")[0] for each in written] == added
    assert printed(project) == before
    (project.root / "db.sqlite3").unlink()
    assert printed(project, "start") == before


INDEXED = """
    from django.db import models
    from django.db.models import F, Q
    from django.db.models.functions import Lower
    class Named(models.Model):
        title = models.CharField(max_length=9)
        class Meta:
            abstract = True
            constraints = [models.UniqueConstraint(Lower("title"), name="%(app_label)s%(class)s")]
    class Shelf(Named): pass
    class Book(models.Model):
        pages = models.IntegerField(default=2)
        shelf = models.ForeignKey(Shelf, models.CASCADE, null=True)
        class Meta:
            ordering = [F("pages").desc(nulls_last=True)]
            indexes = [
                models.Index(fields=["shelf", "-pages"]),
                models.Index(fields=["pages"], name="thick", condition=Q(pages__gt=99)),
            ]
            constraints = [
                models.CheckConstraint(name="odd", condition=~(Q(pages=-1) | Q(id=F("pages") * 9)))
            ]
    class Thin(Book):
        class Meta:
            proxy = True
            ordering = ["pages"]
    """
COUNT = """
    from django.db import connection
    from shop.models import Book
    for table in ("shop_book", "shop_shelf"):
        print(len(connection.introspection.get_constraints(connection.cursor(), table)))
    """


def indexed(marked, models=INDEXED):
    start = textwrap.dedent(SITE["main.py"]).partition("if sys.argv[1:]:")[0]
    main = re.sub(r"from (press|shop).*\n", "", start) + textwrap.dedent(COUNT)
    files = {"shop/models.py": models, "press/models.py": "", "main.py": main}
    return marked(SITE | files | {"shop/templates/shelf.html": ""}).project


@pytest.mark.parametrize("target", ["Book.pages", "Book.shelf", "Named.title"])
def test_indexes_constraints_and_a_proxys_order_follow_their_field(marked, target):
    project = indexed(marked)
    before = printed(project, "start")

    project.apply(project.run("rename", target=target, newName="fresh"))

    assert printed(project) == before


@pytest.mark.parametrize(
    ("old", "new"),
    [('["shelf", ', '["shelf_id", '), ('"-pages"]', '"-pages"], name="A"[0]')],
)
def test_an_index_that_cannot_be_repeated_is_a_doubt(marked, old, new):
    project = indexed(marked, INDEXED.replace(old, new))
    printed(project, "start")

    outcome = project.run("rename", target="Book.shelf", newName="fresh")

    assert outcome.status == "refused"
    assert all("migration" in each.message.lower() for each in outcome.findings)


@pytest.mark.parametrize(("target", "new"), [("Book", "Volume"), ("Book.spares", "copies")])
def test_a_model_deep_in_its_app_gets_that_apps_migration(marked, target, new):
    deep = {
        "shop/models.py": "from shop.stock.books import *\n",
        "shop/stock/__init__.py": "",
        "shop/stock/books.py": SITE["shop/models.py"],
    }
    project = marked(SITE | deep).project
    before = printed(project, "start")

    project.apply(project.run("rename", target=target, newName=new))

    assert printed(project) == before


@pytest.mark.parametrize("target", ["Book", "Book.title"])
def test_a_model_whose_migrations_are_kept_elsewhere_is_a_doubt(marked, target):
    files = {
        "shop/models.py": """
            from django.db import models
            class Book(models.Model):
                title = models.CharField(max_length=9)
            """,
        "history/shop/0001_initial.py": FIRST.replace('"shelf"', '"title"'),
    }

    outcome = marked(files).project.run("rename", target=target, newName="fresh")

    assert any("is not among the app's migrations" in each.message for each in outcome.findings)


FIRST = """
    from django.db import migrations
    class Migration(migrations.Migration):
        operations = [migrations.CreateModel("Book", [("shelf", Key(related_name="books"))])]
    """
ASKED = {
    "Grant them again": "admin.site.register(Book)",
    "need a migration too": "    class Meta: indexes = [models.Index(fields=['id'])]",
    "cannot migrate its base": "class Novel(Book): pass",
    "does not manage": "    class Meta: managed = False",
    "already has a `volume`": "    on = models.ForeignKey('Box', models.CASCADE)\n"
    "class Box(models.Model):\n    volume = models.IntegerField()",
    "Clients may know": "    on = models.ForeignKey('Box', models.CASCADE)\n"
    "class Box(models.Model): pass\nfrom rest_framework.serializers import ModelSerializer\n"
    "class Boxes(ModelSerializer):\n    class Meta: model = Box; fields = ['book_set']",
    "makes this name from `book_set`": "    on = models.ForeignKey('Box', models.CASCADE)\n"
    "class Box(models.Model): pass\nPOSTED = {'book_set-TOTAL_FORMS': 0}",
    "may make this from `Book`": "class Box(models.Model):\n"
    "    items = models.ManyToManyField(Book)\nBox.items.through(book_id=1)",
}


@pytest.mark.parametrize(("reason", "more"), ASKED.items())
def test_a_model_that_a_migration_cannot_carry_asks(marked, reason, more):
    imports = "from django.contrib import admin\n" * ("admin" in more)
    source = marked({
        "shop/models.py": f"{imports}from django.db import models\n"
        f"class $Book(models.Model):\n    pass\n{more}\n",
        "shop/migrations/0001_initial.py": FIRST,
    })  # fmt: skip

    (finding,) = source.rename("Volume").findings

    assert reason in finding.message


def test_a_relation_that_only_django_can_write_out_asks(marked):
    source = marked({
        "shop/models.py": """
            from django.db import models
            class Book(models.Model):
                shelf = models.ForeignKey("self", models.SET(print), related_name="$books")
            """,
        "shop/migrations/0001_initial.py": FIRST,
    })  # fmt: skip

    (finding,) = source.rename().findings

    assert "Run `makemigrations` after" in finding.message


def test_a_serializer_may_read_a_related_name_of_a_librarys_model(marked):
    source = marked({
        "shop/models.py": """
            from django.db import models
            class Book(models.Model):
                reader = models.ForeignKey("auth.User", models.CASCADE, related_name="$loans")
            """,
        "shop/api.py": """
            from rest_framework import serializers
            class Reader(serializers.Serializer):
                loans = serializers.StringRelatedField(many=True)
            """,
    })  # fmt: skip

    assert [(each.path, each.line) for each in source.rename().findings] == [("shop/api.py", 3)]


def test_fields_that_share_a_name_share_a_migration(marked):
    source = marked({
        "shop/models.py": """
            from django.db import models
            class Book(models.Model):
                $shelf = models.IntegerField()
            class Box(models.Model):
                $shelf = models.IntegerField()
            def place(thing: Book | Box): return thing.$shelf
            """,
        "shop/migrations/0001_initial.py": FIRST,
    })  # fmt: skip

    added = migrations(source.project.apply(source.rename()))

    assert [text.count(b"RenameField") for _, text in sorted(added.items())] == [0, 2]


DATA = """
from django.db import migrations
{}
class Migration(migrations.Migration):
    dependencies = [("shop", "0001_initial")]
    operations = [migrations.RunPython(fill)]
"""
BOOK = """
    from django.db import models
    class Book(models.Model):
        shelf = models.IntegerField()
    """


@pytest.mark.parametrize("target", ["Book", "Book.shelf"])
def test_a_data_migration_of_another_app_runs_first(marked, target):
    fill = 'def fill(apps, _): apps.get_model("shop", "Book").objects.filter(shelf=1)'
    project = marked({
        "shop/models.py": BOOK,
        "shop/migrations/0001_initial.py": FIRST,
        "zoo/migrations/0001_data.py": DATA.format(fill),
    }).project  # fmt: skip

    project.apply(project.run("rename", target=target, newName="Other"))

    (added,) = (text for path, text in migrations(project).items() if "0002" in path)
    assert b'("zoo", "0001_data")' in added


@pytest.mark.parametrize("target", ["Book", "Book.shelf"])
@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("from shop.models import Book; fill = lambda *_: Book.objects.first()", {}),
        ("fill = lambda *_: call('loaddata', 'a')", {"a.json": '[{"model": "shop.book"}]'}),
    ],
)
def test_an_old_migration_that_uses_todays_model_asks(marked, target, line, files):
    project = marked({
        "shop/models.py": BOOK,
        "shop/migrations/0001_initial.py": FIRST,
        "shop/migrations/0002_data.py": DATA.format(line),
        **files,
    }).project  # fmt: skip

    outcome = project.run("rename", target=target, newName="Other")

    assert any("with today's `Book`" in each.message for each in outcome.findings)


def test_a_migration_that_only_reads_the_models_constant_is_no_obstacle(marked):
    line = "from shop.models import Book\nfill = lambda *_: print(Book.LIMIT)"
    project = marked({
        "shop/models.py": f"{BOOK}    LIMIT = 3\n",
        "shop/migrations/0001_initial.py": FIRST,
        "shop/migrations/0002_data.py": DATA.format(line),
    }).project  # fmt: skip

    assert project.run("rename", target="Book.shelf", newName="row").status == "proposed"
    assert project.run("rename", target="Book", newName="Tome").status != "proposed"


def test_a_migration_that_loads_other_models_is_no_obstacle(marked):
    project = marked({
        "shop/models.py": BOOK,
        "shop/migrations/0001_initial.py": FIRST,
        "shop/migrations/0002_data.py": DATA.format("fill = lambda *_: call('loaddata', 'b.json')"),
        "a.json": '[{"model": "shop.book"}]',
        "b.json": '[{"model": "auth.user"}]',
    }).project  # fmt: skip

    assert project.run("rename", target="Book.shelf", newName="place").proposal


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("class Meta: ordering = ['of__shelf']", "Migrations record this"),
        ("to = models.ForeignKey(Book, 0, limit_choices_to={'shelf': id})", "must be repeated"),
        ("n = models.GeneratedField(expression=models.F('of__shelf'))", "Migrations record this"),
        ("pass\ndef fill(apps, _): Book.objects.filter(shelf=1)", "needs the old name"),
    ],
)
def test_a_field_that_migrations_know_from_elsewhere_asks(marked, more, reason):
    project = marked({
        "shop/models.py": BOOK,
        "shop/more.py": "from django.db import models\nfrom shop.models import Book\n"
        f"class Prize(models.Model):\n    of = models.ForeignKey(Book, 0)\n    {more}\n",
        "shop/migrations/0001_initial.py": FIRST,
    }).project  # fmt: skip

    (finding,) = project.run("rename", target="Book.shelf", newName="place").findings

    assert reason in finding.message


@pytest.mark.parametrize(
    ("target", "more"),
    [
        ("Book.objects", "objects = models.Manager()"),
        ("Book.shelf", "class Meta: order_with_respect_to = 'shelf'"),
    ],
)
def test_what_a_renamed_column_does_not_carry_asks(marked, target, more):
    project = marked({
        "shop/models.py": "from django.db import models\nclass Book(models.Model):\n"
        f"    shelf = models.ForeignKey('self', models.CASCADE)\n    {more}\n",
        "shop/migrations/0001_initial.py": FIRST,
    }).project  # fmt: skip

    (finding,) = project.run("rename", target=target, newName="other").findings

    assert "igration" in finding.message


def test_the_user_model_asks(marked):
    source = marked({
        "shop/models.py": BOOK.replace("class Book", "class $Book"),
        "shop/migrations/0001_initial.py": FIRST,
        "settings.py": 'AUTH_USER_MODEL = "shop.Book"\n',
    })  # fmt: skip

    assert any("find the user model" in each.message for each in source.rename().findings)
