"""A setting that a library reads keeps its name through an alias, or the rename asks."""

import runpy

import pytest

APPS = 'INSTALLED_APPS = ["django.contrib.sessions"]\n'
READS = "from django.conf import settings\nprint(settings.{})\n"
OVERRIDES = "from django.test import override_settings\nutc = override_settings(TIME_ZONE='UTC')\n"


def settings_of(project):
    found = runpy.run_path(str(project.root / "settings.py"))
    return {name: value for name, value in found.items() if name.isupper()}


@pytest.mark.parametrize(
    "source",
    [
        'TIME_ZONE = "Asia/Kolkata"\n',
        'TIME_ZONE: str = "Asia/Kolkata"\nSHOWN = TIME_ZONE\n',
        'TIME_ZONE = "Asia"\nif INSTALLED_APPS:\n    TIME_ZONE += "/Kolkata"\n',
        'TIME_ZONE = "Asia/Kolkata"\ntry:\n    from mine import *\nexcept ImportError:\n    pass\n',
    ],
)
def test_the_library_still_gets_its_setting(project, source):
    project.write({"settings.py": APPS + source, "tests/test_time.py": OVERRIDES})
    before = settings_of(project)

    outcome = project.run("rename", target="settings.py:2:1", newName="ZONE")
    project.apply(outcome)

    assert settings_of(project) == before | {"ZONE": "Asia/Kolkata"}
    assert "`TIME_ZONE` stays as an alias, since the library django reads it." in outcome.summary
    assert project.read("tests/test_time.py") == OVERRIDES


@pytest.mark.parametrize(
    ("source", "others"),
    [
        ('TIME_ZONE = "UTC"\n', {"clock.py": READS.format("TIME_ZONE")}),
        ('TIME_ZONE = "UTC"\n', {"live_settings.py": "from settings import *\nTIME_ZONE += 'x'\n"}),
        ('TIME_ZONE = "UTC"\nfrom local import *\nSHOWN = TIME_ZONE\n', {"local.py": ""}),
        ('TIME_ZONE = "UTC"\nexec(open("local").read())\nSHOWN = TIME_ZONE\n', {}),
        ('TIME_ZONE = "UTC"\ndef shown(): return TIME_ZONE\n', {}),
        ('TIME_ZONE = "UTC"\nsetup(sys.modules[__name__])\nSHOWN = TIME_ZONE\n', {}),
        ('TIME_ZONE = "UTC"\ndel TIME_ZONE\n', {}),
        ('if APP: TIME_ZONE = "UTC"\n', {}),
        ('TIME_ZONE = TIME_ZONE or "UTC"\n', {}),
    ],
)
def test_it_asks_where_an_alias_would_not_serve_every_reader(project, source, others):
    project.write({"settings.py": APPS + source, **others})

    outcome = project.run("rename", target="settings.py::TIME_ZONE", newName="ZONE")

    assert outcome.status == "refused"
    assert any("reads by its name" in each.message for each in outcome.findings)


def test_skipping_the_doubt_renames_with_no_alias(project):
    project.write({"settings.py": APPS + 'TIME_ZONE = "UTC"\n'})

    outcome = project.run("rename", target="TIME_ZONE", newName="ZONE", skip=["settings.py:2"])
    project.apply(outcome)

    assert project.read("settings.py") == APPS + 'ZONE = "UTC"\n'


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("IS_LOCAL", "USE_TZ", "`django` would read `USE_TZ` as its own setting."),
        ("BANK_TOKEN", "BANK", "Django's error reports hide `BANK_TOKEN`, but would show `BANK`."),
    ],
)
def test_a_new_name_that_django_treats_otherwise_is_a_doubt(project, old, new, reason):
    project.write({"settings.py": f"{APPS}{old} = 1\n", "use.py": READS.format(old)})

    outcome = project.run("rename", target=old, newName=new)

    assert [each.message for each in outcome.findings] == [reason]


def test_a_question_about_the_new_name_also_says_who_reads_the_old_one(project):
    project.write({"settings.py": APPS + 'SECRET_KEY = "a"\n'})

    outcome = project.run("rename", target="SECRET_KEY", newName="SALT")

    assert {each.message for each in outcome.findings} == {
        "Django's error reports hide `SECRET_KEY`, but would show `SALT`.",
        "`SECRET_KEY` is a setting that `django` reads by its name.",
    }
