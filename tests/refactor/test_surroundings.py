"""Code that works because of where it stands, or because of what it asks for."""

import pytest

FIXTURE = "import pytest\n@pytest.fixture{}\ndef stock(): return 1\n"
TESTS = "def test_a({}): pass\ndef test_b(): pass\n"
MOVE = "move", {"targets": ["tests/test_x.py::test_a"], "to": "tests/test_y.py"}
APP = "from fastapi import Depends, FastAPI\napp = FastAPI()\n"

COMMAND = "shop/management/commands/hello.py"
HELLO = "from django.core.management import BaseCommand\nLOUD = 1\nclass Command(BaseCommand): 1\n"

STORE = {
    "shop/__init__.py": "",
    "shop/store.py": "from django.contrib.sessions.backends import db\n"
    "class SessionStore(db.SessionStore): pass\n",
    "shop/use.py": "from shop.store import SessionStore\nprint(SessionStore)\n",
    "settings.py": "SESSION_ENGINE = 'shop.store'\n",
}

STOPS = {
    "a class that a library takes from the module in a setting": (
        STORE, "rename", {"target": "shop/store.py::SessionStore", "newName": "Store"},
        "may load this module",
    ),
    "a constant that a test patches by way of its user": (
        {"limits.py": "LIMIT = 1\n", "job.py": "import limits\ndef run(): return limits.LIMIT\n",
         "test_job.py": "from unittest import mock\nmock.patch('job.limits.LIMIT')\n"},
        "move", {"targets": ["limits.py::LIMIT"], "to": "sizes.py"}, "from the old module",
    ),
    "a configuration that an app only imports": (
        {"base.py": "class ShopConfig: pass\n", "shop/apps.py": "from base import ShopConfig\n"},
        "delete", {"target": "base.py::ShopConfig"}, "by name",
    ),
    "a constant whose whole module a test patches": (
        {"conf.py": "LIMIT = 1\n", "job.py": "import conf\ndef run(): return conf.LIMIT\n",
         "test_job.py": "from unittest import mock\nmock.patch('job.conf')\n"},
        "move", {"targets": ["conf.py::LIMIT"], "to": "sizes.py"}, "A patch of `conf`",
    ),
    "a helper that would come to answer requests": (
        {"api.py": "from flask.views import MethodView\nclass Api(MethodView):\n"
                   "    def get(self): return self.wipe()\n    def wipe(self): pass\n"},
        "rename", {"target": "Api.wipe", "newName": "delete"}, "may call a method named",
    ),
    "a command that other code imports": (
        {COMMAND: HELLO, "shop/run.py": "from shop.management.commands.hello import Command\n"},
        "rename", {"target": f"{COMMAND}::Command", "newName": "Hello"}, "by name",
    ),
    "a command that its module only imports": (
        {"base.py": HELLO, COMMAND: "from base import Command\n"},
        "rename", {"target": "base.py::Command", "newName": "Hello"}, "by name",
    ),
    "an application that the server's module only imports": (
        {"web.py": "application = print\n", "wsgi.py": "from web import application\n"},
        "rename", {"target": "web.py::application", "newName": "site"}, "by name",
    ),
    "a class that its new module's own import loads by a path": (
        {"conf.py": "from load import load\nHOOKS = load('hooks.Hooks')\n",
         "load.py": "from pkgutil import resolve_name as load\n",
         "hooks.py": "class Hooks: pass\n", "views.py": "from conf import HOOKS\n"},
        "move", {"targets": ["hooks.py::Hooks"], "to": "views.py"}, "closes a cycle",
    ),
    "a test without its fixture": (
        {"tests/test_x.py": FIXTURE.format("") + TESTS.format("stock")}, *MOVE, "no longer apply",
    ),
    "a test without an automatic fixture": (
        {"tests/test_x.py": FIXTURE.format("(autouse=True)") + TESTS.format("")},
        *MOVE, "no longer apply",
    ),
    "a test under another module's mark": (
        {"tests/test_x.py": TESTS.format(""), "tests/test_y.py": "pytestmark = []\n"},
        *MOVE, "now apply",
    ),
    "a module without its conftest": (
        {"tests/a/test_x.py": TESTS.format("stock"), "tests/a/conftest.py": FIXTURE.format("")},
        "move", {"targets": ["tests/a/test_x.py"], "to": "tests/test_x.py"}, "no longer apply",
    ),
    "a route that another must precede": (
        {"api.py": APP + "@app.get('/u/me')\ndef me(): pass\n@app.get('/u/{x}')\ndef one(x): 1\n"},
        "move", {"targets": ["api.py::one"], "to": "more.py"}, "order may change",
    ),
    "a dependency that guards a route": (
        {"api.py": APP + "def rows(user=Depends(print)): pass\n"},
        "signature", {"target": "rows", "remove": ["user"]}, "for its effect",
    ),
    "a fixture that a test only asks for": (
        {"tests/test_x.py": FIXTURE.format("") + TESTS.format("stock")},
        "signature", {"target": "test_a", "remove": ["stock"]}, "for its effect",
    ),
    "a new argument that a fake would get": (
        {
            "post.py": "class Mailer:\n    def send(self): pass\nMailer().send()\n",
            "tests/test_x.py": "class Fake:\n    def send(self): pass\n",
        },
        "signature", {"target": "Mailer.send", "add": ["n=0"], "pass": ["n=1"]}, "stand in",
    ),
    "a test class without its module's set-up": (
        {"tests/test_x.py": "def setUpModule(): pass\nclass A:\n    def test_a(self): pass\n"},
        "move", {"targets": ["tests/test_x.py::A"], "to": "tests/test_y.py"}, "no longer apply",
    ),
    "a test that its module skips": (
        {"tests/test_x.py": "import pytest\npytest.importorskip('a')\n" + TESTS.format("")},
        *MOVE, "no longer apply",
    ),
    "a constant that needs an earlier call": (
        {"a.py": "import os, dotenv\ndotenv.load_dotenv()\nKEY = os.getenv('KEY')\nprint(KEY)\n"},
        "move", {"targets": ["a.py::KEY"], "to": "b.py"}, "before this",
    ),
    "a served application without its routes": (
        {"api.py": APP + "@app.get('/')\ndef a(): pass\n", "Procfile": "web: uvicorn api:app\n"},
        "move", {"targets": ["api.py::app"], "to": "core.py"}, "no longer see",
    ),
    "a variable that keeps a folder alive": (
        {"a.py": "import tempfile\ndef f():\n d = tempfile.TemporaryDirectory()\n return d.name\n"},
        "inline", {"target": "a.py:3:2"}, "deleted",
    ),
    "an effect that would be in an assertion": (
        {"a.py": "def f(jobs):\n    job = jobs.pop()\n    assert job\n"},
        "inline", {"target": "a.py:2:5"}, "python -O",
    ),
    "a function that is registered by its module": (
        {"a.py": "def job(f): JOBS[f.__module__] = f\nJOBS = {}\n@job\ndef send(): pass\n"},
        "move", {"targets": ["a.py::send"], "to": "b.py"}, "reads the module",
    ),
    "a plug-in that must be defined where it is found": (
        {
            "a.py": "class Send: pass\n",
            "main.py": "import a\n[c for c in vars(a).values() if c.__module__ == a.__name__]\n",
        },
        "move", {"targets": ["a.py::Send"], "to": "b.py"}, "only imports",
    ),
    "a parameter that takes a key from a mapping": (
        {"a.py": "def send(**more): pass\nOPTIONS = {'tries': 3}\nsend(**OPTIONS)\n"},
        "signature", {"target": "send", "add": ["tries=0"]}, "cannot be seen",
    ),
    "a migration's revision": (
        {"versions/a.py": "revision = 'a'\nprint(revision)\n"},
        "inline", {"target": "revision"}, "by name",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("files", "job", "arguments", "reason"), STOPS.values(), ids=STOPS)
def test_stops(project, files, job, arguments, reason):
    (finding,) = project.write(files).run(job, **arguments).findings
    assert reason in finding.message


@pytest.mark.parametrize(
    ("targets", "to"), [(["tests/a/test_x.py::test_a"], "tests/a/test_y.py"), (["tests/a/"], "b")]
)
def test_a_test_moves_where_its_fixtures_are_the_same(project, targets, to):
    files = {"test_x.py": TESTS.format("stock"), "conftest.py": FIXTURE.format("(autouse=True)")}
    project.write({f"tests/a/{name}": text for name, text in files.items()})
    assert project.run("move", targets=targets, to=to).status == "proposed"


@pytest.mark.parametrize(
    ("job", "arguments"),
    [("inline", {"target": "a.py:2:5"}), ("extract", {"target": "a.py:3-3", "name": "pick"})],
)
def test_a_query_keeps_the_variables_that_it_names(project, job, arguments):
    text = "def f(rows):\n    least = 3\n    a = rows.query('n > @least')\n    return a, least\n"
    outcome = project.write({"a.py": text}).run(job, **arguments)
    assert (outcome.status, "name" in outcome.summary) == ("refused", True)


SHOP = {
    "shop/__init__.py": "",
    "shop/apps.py": "from django.apps import AppConfig\nclass Shop(AppConfig): pass\n",
    "shop/models.py": "from django.db import models\nclass Book(models.Model): pass\n",
    "shop/mail.py": "from shop.models import Book\ndef send(): return Book\n",
    "shop/notes.py": "from django.db import models\nfrom django.dated import Dated\n"
    "class Note(Dated):\n    text = models.TextField()\n",
    "extras/__init__.py": "",
    "extras/search/__init__.py": "",
    "settings.py": 'OWN_APPS = ["shop", "extras.search"]\nINSTALLED_APPS = OWN_APPS\n',
}


@pytest.mark.parametrize(
    ("target", "to", "is_early"),
    [
        ("shop/apps.py::Shop", "shop/mail.py", True),
        ("shop/mail.py::send", "shop/apps.py", True),
        ("shop/mail.py::send", "extras/__init__.py", True),
        ("shop/apps.py::Shop", "shop/notes.py", True),
        ("shop/apps.py::Shop", "shop/config.py", False),
    ],
)
def test_a_model_is_not_loaded_before_djangos_apps(project, target, to, is_early):
    outcome = project.write(SHOP).run("move", targets=[target], to=to)
    assert ("before Django has loaded its apps" in outcome.summary) == is_early
    assert (outcome.status == "refused") == is_early


def test_an_import_that_an_app_only_tries_runs_early_too(project):
    tries = "try:\n\tfrom shop import checks\nexcept ImportError:\n\tpass\n"
    checks = "def check(): pass\nCHECKS = [check]\n"
    project.write(SHOP | {"shop/__init__.py": tries, "shop/checks.py": checks})

    outcome = project.run("move", targets=["shop/checks.py::check"], to="shop/mail.py")

    assert "before Django has loaded its apps" in outcome.summary


def test_a_fix_imports_a_model_late_in_an_apps_configuration(project):
    project.write(SHOP | {"shop/apps.py": SHOP["shop/apps.py"] + "def f():\n    return Book\n"})
    project.apply(project.run("fix", paths=["shop/apps.py"]))
    assert "def f():\n    from shop.models import Book\n" in project.read("shop/apps.py")


def test_a_dotted_path_follows_a_class_that_its_old_module_still_imports(project):
    project.write({
        "old.py": "class Plugin: pass\nDEFAULT = Plugin\n",
        "settings.py": "PLUGINS = ['old.Plugin']\n",
    })  # fmt: skip
    project.apply(project.run("move", targets=["old.py::Plugin"], to="new.py"))
    assert project.read("settings.py") == "PLUGINS = ['new.Plugin']\n"


def test_a_changed_entry_point_needs_a_new_install(project):
    project.write({
        "tool.py": "def main(): pass\n",
        "pyproject.toml": '[project.scripts]\ntool = "tool:main"\n',
    })  # fmt: skip
    assert "install the project again" in project.run("rename", target="main", newName="go").summary


def test_a_top_level_module_gets_no_relative_import(project):
    project.write({
        "src/shop/__init__.py": "",
        "src/shop/rates.py": "RATE = 1\n",
        "src/shop/sums.py": "from .rates import RATE\nTAX = 2\ndef total(): return RATE + TAX\n",
    })  # fmt: skip
    project.apply(project.run("move", targets=["src/shop/sums.py::total"], to="src/totals.py"))
    assert "from shop.rates import RATE\nfrom shop.sums import TAX\n" in project.read(
        "src/totals.py"
    )


def test_a_module_is_imported_by_name_though_its_package_hides_it(project):
    project.write({
        "cli/__init__.py": "from cli.run import run\n",
        "cli/run.py": "def run(): pass\n",
        "main.py": "import importlib\nimportlib.import_module('cli.run')\n",
    })  # fmt: skip
    project.apply(project.run("rename", target="cli/run.py", newName="start"))
    assert "import_module('cli.start')" in project.read("main.py")


def test_a_module_that_is_passed_around_keeps_a_moved_name(project):
    project.write({
        "git.py": "def stage(): pass\n",
        "main.py": "import git, typing\nclass Vcs(typing.Protocol):\n    def stage(self): ...\n"
        "def chosen() -> Vcs: return git\nchosen().stage()\n",
    })  # fmt: skip
    project.apply(project.run("move", targets=["git.py::stage"], to="index.py"))
    assert "from index import stage" in project.read("git.py")


def test_a_patched_builtin_stops_a_move(project):
    project.write({
        "auth.py": "def ask(): return input()\n",
        "test_a.py": "def test_it(mocker): mocker.patch('auth.input')\n",
    })  # fmt: skip
    (finding,) = project.run("move", targets=["auth.py::ask"], to="prompts.py").findings
    assert "`auth.input` would no longer reach" in finding.message


def test_a_module_does_not_come_to_need_a_missing_package(project):
    project.write({
        "core.py": "import flask\n",
        "extra.py": "import no_such_package\ndef send(): return no_such_package.send()\n",
    })  # fmt: skip
    (finding,) = project.run("move", targets=["extra.py::send"], to="core.py").findings
    assert "`no_such_package`, which is not installed" in finding.message


def test_a_model_stays_in_its_app_whatever_its_base_is_called(project):
    project.write(
        SHOP | {"shop/kinds.py": "from shop.models import Book\nclass Novel(Book): pass\n"}
    )
    outcome = project.run("move", targets=["shop/kinds.py::Novel"], to="extras/novels.py")
    assert "another table" in outcome.findings[0].message


def test_a_part_of_a_method_that_gets_its_class_is_a_class_method(project):
    text = "from django.utils.decorators import classonlymethod\nclass Page:\n    size = 1\n"
    text += "    @classonlymethod\n    def make(cls):\n        n = cls.size\n        return n\n"
    project.apply(project.write({"a.py": text}).run("extract", target="a.py:6-6", name="pick"))
    assert "    @classmethod\n    def pick(cls" in project.read("a.py")


BACKENDS = {
    "shop/__init__.py": "",
    "shop/pages.py": "import django\nclass Engine: pass\nclass Login: pass\n",
    "settings.py": """
        INSTALLED_APPS = ["shop"]
        AUTHENTICATION_BACKENDS = ["shop.pages.Login"]
        TEMPLATES = [{"DIRS": [], "BACKEND": "shop.pages.Engine", "OPTIONS": {}}]
        """,
}


@pytest.mark.parametrize(
    ("job", "arguments", "status"),
    [
        ("move", {"targets": ["shop/pages.py::Engine"], "to": "shop/engines.py"}, "refused"),
        ("rename", {"target": "shop/pages.py", "newName": "engines"}, "refused"),
        ("move", {"targets": ["shop/pages.py"], "to": "shop/web/pages.py"}, "proposed"),
        ("rename", {"target": "shop/pages.py::Engine", "newName": "Motor"}, "proposed"),
    ],
)
def test_a_template_engine_keeps_the_name_of_its_module(project, job, arguments, status):
    outcome = project.write(BACKENDS).run(job, **arguments)

    assert outcome.status == status, outcome.summary
    assert ("named `pages` after its module" in outcome.summary) == (status == "refused")


@pytest.mark.parametrize(
    ("job", "arguments"),
    [
        ("move", {"targets": ["shop/pages.py::Login"], "to": "shop/auth.py"}),
        ("move", {"targets": ["shop/pages.py"], "to": "shop/web/pages.py"}),
        ("rename", {"target": "shop/pages.py::Login", "newName": "SignIn"}),
    ],
)
def test_a_new_path_for_a_login_backend_is_said_to_end_its_sessions(project, job, arguments):
    outcome = project.write(BACKENDS).run(job, **arguments)

    assert outcome.status == "proposed" and "logs those users out" in outcome.summary


@pytest.mark.parametrize(("target", "is_told"), [("user", True), ("Page", True), ("plain", False)])
def test_a_dependency_s_new_parameter_is_said_to_come_from_the_request(project, target, is_told):
    code = (
        f"{APP}def user(): pass\ndef plain(): pass\nclass Page:\n    def __init__(self): pass\n"
        "@app.get('/')\ndef home(who=Depends(user), page=Depends(Page)): return plain()\n"
    )

    outcome = project.write({"api.py": code}).run("signature", target=target, add=["admin=False"])

    assert outcome.status == "proposed" and ("any client can set" in outcome.summary) == is_told


def test_a_new_module_keeps_what_it_imports_loaded(project):
    project.write({
        "base.py": "print('ready')\nclass Base: pass\n",
        "old.py": "from base import Base\nclass Cat(Base): pass\nTOM = Cat()\n",
    })  # fmt: skip

    assert project.run("move", targets=["old.py::Cat"], to="new.py").status == "proposed"


def test_a_helper_does_not_move_among_djangos_commands(project):
    to = COMMAND.replace("hello", "util")

    outcome = project.write({COMMAND: HELLO}).run("move", targets=[f"{COMMAND}::LOUD"], to=to)

    assert outcome.status == "refused" and "for a `Command`, and this has none" in outcome.summary


@pytest.mark.parametrize(("model", "is_early"), [("apps.get_model('a.B')", True), ("'a.B'", False)])
def test_the_models_do_not_come_to_load_code_that_asks_for_a_model(project, model, is_early):
    project.write({
        "shop/__init__.py": "",
        "shop/sizes.py": "LONG = 9\n",
        "shop/models.py": "from shop.sizes import LONG\nprint(LONG)\n",
        "shop/signals.py": f"from django.apps import apps\nSENDER = {model}\n",
        "shop/apps.py": "def ready():\n    import shop.signals\n",
    })  # fmt: skip

    outcome = project.run("move", targets=["shop/sizes.py::LONG"], to="shop/signals.py")

    assert ("while Django is loading its models" in outcome.summary) == is_early


def test_a_move_leaves_an_old_migration_as_it_is(project):
    migration = (
        "import shop.models\nfrom django.db import migrations\n"
        "class Migration(migrations.Migration):\n    default = shop.models.next_code\n"
    )
    project.write({
        "shop/__init__.py": "",
        "shop/models.py": "def next_code(): pass\n",
        "shop/migrations/0001_initial.py": migration,
    })  # fmt: skip

    project.apply(project.run("move", targets=["shop/models.py::next_code"], to="shop/codes.py"))

    assert project.read("shop/migrations/0001_initial.py") == migration
    assert "codes import next_code" in project.read("shop/models.py")


def test_a_statement_with_a_longer_old_line_is_not_formatted(project):
    row = "'cell', " * 15
    table = "import old\n\nROWS = [\n    ({0}'end', 'of it'),\n    ({0}old.A),\n]\n"
    project.write({"old.py": "A = 1\n", "table.py": table.format(row)})

    project.apply(project.run("move", targets=["old.py::A"], to="new.py"))

    assert project.read("table.py") == table.format(row).replace("old", "new")
