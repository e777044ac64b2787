"""Code that needs its project's set-up: Django, fixtures, and the classes of libraries."""

import sqlite3
import subprocess
import sys

import pytest

SITE = {
    "manage.py": """
        import os, sys
        from django.core.management import execute_from_command_line

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
        execute_from_command_line(sys.argv)
    """,
    "shop/__init__.py": "",
    "shop/models.py": """
        from django.db import models

        class Parcel(models.Model):
            weight = models.IntegerField()

            def is_heavy(self):
                return self.weight > 10

        def send(weight: int):
            return Parcel.objects.create(weight=weight).weight
    """,
}
SETTINGS = """
INSTALLED_APPS = ["shop"]
DATABASES = {{"default": {{"ENGINE": "django.db.backends.sqlite3", "NAME": {!r}}}}}
"""


@pytest.fixture
def database(tmp_path):
    file = tmp_path / "real.db"
    with sqlite3.connect(file) as connection:
        connection.execute("create table shop_parcel (id integer primary key, weight)")
    connection.close()
    return file


def test_a_django_site_gets_test_cases_and_its_database_is_untouched(project, database):
    before = database.read_bytes()
    project.write({**SITE, "settings.py": SETTINGS.format(str(database))})

    project.apply(project.run("write-tests", target="shop/models.py"))

    text = project.read("shop/tests.py")
    assert "from django.test import TestCase" in text
    assert "Parcel(weight=11)" in text
    assert "self.assertEqual(Parcel.objects.count(), 1)" in text
    assert database.read_bytes() == before
    command = [sys.executable, "-B", "manage.py", "test"]
    assert subprocess.run(command, cwd=project.root, capture_output=True).returncode == 0


def test_not_even_the_projects_own_code_writes_to_a_real_database(project, database):
    before = database.read_bytes()
    source = f"""
        import sqlite3
        DB = sqlite3.connect("file:{database.as_posix()}?mode=rw", uri=True, isolation_level=None)
        DB.execute("insert into shop_parcel values (1, 1)")
        def double(n: int): return 2 * n
        def wipe(): return DB.execute("delete from shop_parcel").rowcount
    """
    project.write({"lib.py": source, "test_old.py": "import lib\ndef test_it(): lib.wipe()\n"})

    outcome = project.run("write-tests", target="lib.py")

    assert outcome.checks[-1].detail.startswith("1 old test passed")
    assert "No test for `wipe`, because it opens a database" in outcome.summary
    assert database.read_bytes() == before


def test_the_projects_fixture_is_used_by_name(project):
    project.write({
        "lib.py": "def greeting(customer): return f'Dear {customer.title()} {customer.surname}'",
        "conftest.py": """
            import pytest

            class Customer:
                surname = "Hopper"
                def title(self): return "Admiral"

            @pytest.fixture
            def customer(): return Customer()
        """,
    })  # fmt: skip

    text = project.run("write-tests", target="greeting").proposal.changes[0].after.text

    assert "(customer):" in text
    assert "Dear Admiral Hopper" in text


def test_the_objects_of_libraries_are_built_and_compared_their_own_way(project):
    source = """
        import attrs, numpy as np, pandas as pd, pydantic
        from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

        class Order(pydantic.BaseModel):
            grams: int = pydantic.Field(gt=0)

        @attrs.define
        class Price:
            cents: int

        class Base(DeclarativeBase): pass

        class Member(Base):
            __tablename__ = "member"
            id: Mapped[int] = mapped_column(primary_key=True)
            age: Mapped[int]

        def postage(order: Order): return Price(300 if order.grams > 500 else 100)
        def is_adult(member: Member): return member.age >= 18
        def dear(df: pd.DataFrame): return df[df["price"] > 2]
        def halved(values: np.ndarray): return values / 2
    """

    outcome = project.write({"lib.py": source}).run("write-tests", target="lib.py")

    text = outcome.proposal.changes[0].after.text
    for expected in (
        "Order(grams=501)",
        "Price(cents=300)",
        "Member(age=18)",
        "assert_frame_equal(",
        "assert_allclose(",
    ):
        assert expected in text


def test_what_a_library_does_as_it_is_imported_is_not_the_functions_doing(
    project, tmp_path, monkeypatch
):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/eager.py").write_text(
        "import socket, subprocess, sys\n"
        "socket.socket().bind(('127.0.0.1', 0))\n"
        "subprocess.run([sys.executable, '-V'])\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    project.write({"lib.py": "import eager\ndef double(n: int): return 2 * n\n"})

    assert project.run("write-tests", target="double").status == "proposed"


def test_a_models_own_constructor_and_a_nested_class_are_built(project):
    source = """
        from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

        class Base(DeclarativeBase): pass

        class Bill(Base):
            __tablename__ = "bill"
            id: Mapped[int] = mapped_column(primary_key=True)
            cents: Mapped[int]

            def __init__(self, euros: int): self.cents = 100 * euros
            def half(self): return self.cents // 2

            class Rounding:
                def up(self, cents: int): return cents + -cents % 5
    """
    project.write({"lib.py": source})

    for target, built in ("Bill.half", "= Bill("), ("Bill.Rounding.up", "= Bill.Rounding()"):
        assert built in project.run("write-tests", target=target).proposal.changes[0].after.text


def test_a_view_gets_a_bare_application_if_the_fixture_cannot_serve(project):
    project.write({
        "lib.py": "from flask import request\ndef is_post(): return request.method == 'POST'\n",
        "conftest.py": """
            import flask, pytest

            @pytest.fixture
            def app(request):
                request.cls.app = flask.Flask("shop")
                return request.cls.app
        """,
    })  # fmt: skip

    text = project.run("write-tests", target="is_post").proposal.changes[0].after.text

    assert "Flask(__name__).test_request_context(" in text


def test_a_django_upload_goes_to_a_temporary_folder(project, database):
    source = """
        from django.core.files.base import ContentFile
        from django.core.files.storage import default_storage

        def keep(text: str): return default_storage.save("label.txt", ContentFile(text))
    """
    project.write({**SITE, "settings.py": SETTINGS.format(str(database)), "shop/labels.py": source})

    outcome = project.run("write-tests", target="keep")

    assert "override_settings(MEDIA_ROOT=folder)" in outcome.proposal.changes[0].after.text


def test_a_django_admin_is_built_with_its_model(project, database):
    source = """
        from django.contrib import admin
        from shop.models import Parcel

        @admin.register(Parcel)
        class ParcelAdmin(admin.ModelAdmin):
            def caption(self, parcel): return f"{self.model.__name__} of {parcel.weight} kg"
    """
    apps = "['django.contrib.' + each for each in ('admin', 'auth', 'contenttypes')]"
    settings = SETTINGS.format(str(database)) + f"INSTALLED_APPS += {apps}\n"
    settings += "SILENCED_SYSTEM_CHECKS = [f'admin.E{n}' for n in range(400, 411)]\n"
    project.write({**SITE, "settings.py": settings, "shop/admin.py": source})

    outcome = project.run("write-tests", target="ParcelAdmin.caption")

    assert "ParcelAdmin(Parcel, site)" in outcome.proposal.changes[0].after.text
