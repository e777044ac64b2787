"""Parameters and methods that a library reaches by name, in a way that no call shows."""

import pytest

TAGS = "from django import template\nregister = template.Library()\n"
ROUTE = {
    "shop/views.py": "def detail(request, $code): return $code\n",
    "shop/urls.py": """
        from django.urls import path
        from shop import views
        urlpatterns = [path("<$code>/", views.detail, name="detail")]
        """,
}
FLASK = "import flask\napp = flask.Flask('a')\n@app.route('/<$handle>')\ndef user($handle): pass\n"
COMMAND = "import click\n{}\n@click.command()\n{}\ndef run($level): pass\n"
LEVEL = "click.option('--level')"
FORM = "from django import forms\nclass Order(forms.Form):\n    $coupon = forms.CharField()\n"
SHELF = (
    "from django.db import models\nclass Shelf(models.Model):\n    $motto = models.TextField()\n"
)

STOPS = {
    "a variable that a file outside the project may replace": (
        "$LIMIT = 3\ntry:\n    from local_limits import *\nexcept ImportError:\n    pass\n", 3,
    ),
    "a variable that the environment may replace": (
        "import os\n$LIMIT = 3\nprint($LIMIT)\nfor key in list(globals()):\n"
        "    if key in os.environ: globals()[key] = os.environ[key]\n", 5,
    ),
    "an option that a file of defaults fills": (
        COMMAND.format("def load(ctx, data): ctx.default_map = data", "@" + LEVEL), 2,
    ),
    "an option that a callback files under its name": (
        COMMAND.format("def keep(ctx, param, v): ctx.obj[param.name] = v", "@" + LEVEL)
        + "def show(seen): return seen['level']\n", 2,
    ),
    "a form that takes JSON": (
        FORM + "import json\ndef post(request): return Order(json.loads(request.body))\n", 5,
    ),
    "a form that takes the rows of a file": (
        FORM + "import csv\ndef load(file): return map(Order, csv.DictReader(file))\n", 5,
    ),
    "a column that a query returns with all the others": (
        {
            "shop/models.py": SHELF,
            "export.py": "def rows(db):\n    return db.execute('select s.* from shop_shelf s')\n",
        }, 2,
    ),
    "a key of a mapping that is named like the class": (
        {
            "shop/models.py": SHELF,
            "shop/views.py": "def facts(): return {'shelf': {'motto': 'Read!'}}\n",
            "shop/templates/a.html": "<p>\n{{ shelf.motto }}\n",
        }, 2,
    ),
    "a key of the mappings in a list": (
        {
            "shop/models.py": SHELF,
            "shop/views.py": "def facts(texts): return dict(rows=[dict(motto=t) for t in texts])\n",
            "shop/templates/a.html": "{% for shelf in rows %}\n{{ shelf.motto }}{% endfor %}\n",
        }, 2,
    ),
    "an enum's member whose name is saved": (
        "import enum, json\nclass Mode(enum.Enum):\n    $FAST = 1\n"
        "def save(mode: Mode, file): json.dump({'mode': mode.name}, file)\n", 4,
    ),
    "a method of a shared instance that another module hands over": (
        {
            "made.py": "class Code:\n    def $generate(self): pass\nshared = Code()\n"
            "shared.$generate()\n",
            "pages.py": "import jinja2\nfrom made import shared\nclass Pages(jinja2.Environment):\n"
            "    def get_template(self, name): return shared\n",
        }, 4,
    ),
    "a method of what an override returns": (
        "import jinja2\nclass Code:\n    def $generate(self): pass\nCode().$generate()\n"
        "class Pages(jinja2.Environment):\n    def get_template(self, name): return Code()\n", 6,
    ),
    "a keyword with which argparse makes an action": (
        "import argparse\nclass Env(argparse.Action):\n"
        "    def __init__(self, $required=True, **rest): super().__init__(**rest)\n"
        "argparse.ArgumentParser().add_argument('-a', action=Env)\n", 4,
    ),
    "a patch whose path is put together": (
        {
            "hooks.py": "def $get_pre_env(): pass\nprint($get_pre_env())\n",
            "test_a.py": "def test_it(mocker, kind):\n    mocker.patch(f'hooks.get_{kind}_env')\n",
        }, 2,
    ),
    "a private name that a library has too": (
        "import flask\nclass Api:\n    def __init__(self): self.$_converters = 1\n"
        "def of(rule): return rule._converters\nimport werkzeug\n", 4,
    ),
    "an object inside a class that a library is handed": (
        "from django.contrib import admin\nclass Page:\n    class Meta:\n        $swapped = False\n"
        "    _meta = Meta()\nadmin.site.register([Page])\n", 6,
    ),
    "a receiver that is connected in a loop": (
        "def saved(sender, $instance, **rest): pass\ndef pairs(): yield 1, saved\n"
        "for signal, each in pairs(): signal.connect(each)\n", 2,
    ),
    "an enum's type in the database": (
        {
            "a.py": "import enum, sqlalchemy\nclass $Role(enum.Enum): A = 1\n"
            "sqlalchemy.Enum($Role)\n",
            "versions/a.py": "down_revision = None\nEnum('A', name='role')\n",
        }, 2,
    ),
    "a column that a function names": (
        "import pandas\ndef $spread(x): 1\npandas.Series([1]).agg([$spread])\n", 3,
    ),
    "a system check's keyword": (
        "from django.core import checks\n@checks.register()\ndef a($app_configs, **more): 1\n", 2,
    ),
    "a registered check's keyword": (
        "from django.core.checks import register\ndef a($app_configs, **more): 1\nregister(a)\n", 3,
    ),
    "a model's options": (
        "from django.db import models\nclass A(models.Model):\n    class $Meta: pass\n", 2,
    ),
    "a tag's context": (TAGS + "@register.simple_tag(takes_context=True)\ndef a($context): 1\n", 3),
    "a filter's autoescape": (
        TAGS + "@register.filter(needs_autoescape=True)\ndef a(text, $autoescape): 1\n", 3,
    ),
    "a validator's values": (
        "import pydantic\nclass A(pydantic.BaseModel):\n"
        "    @pydantic.validator('a')\n    def v(cls, value, $values): 1\n", 3,
    ),
    "a named listener": (
        "from sqlalchemy import event\n@event.listens_for(1, 'a', named=True)\ndef a($target): 1\n",
        2,
    ),
    "an option in a variable": (COMMAND.format(f"shared = {LEVEL}", "@shared"), 2),
    "an option in a decorator": (COMMAND.format(f"def shared(f): return {LEVEL}(f)", "@shared"), 2),
    "a command that is forwarded to": (
        COMMAND.format("def other(context): context.forward(run)", f"@{LEVEL}"), 2,
    ),
    "an option of a model with a metaclass": (
        "from django.db import models\ndef with_metaclass(*bases): pass\n"
        "class Base(models.Model): pass\n"
        "class Shop(with_metaclass(type, Base)):\n    class Meta:\n        $abstract = True\n",
        3,
    ),
    "a typed namespace": (
        "import argparse\nclass Options(argparse.Namespace):\n    $dry_run: bool\n"
        "argparse.ArgumentParser().add_argument('--dry-run')\n", 4,
    ),
    "a helper that reverses a route": (
        FLASK + "def pager(endpoint, **more): pass\npager('user', handle=1)\n", 6,
    ),
    "a tag that reverses a route": (
        ROUTE | {
            "shop/templatetags/links.py": TAGS + "@register.simple_tag\n"
            "def link(name, **given): return print(name, kwargs=given)\n",
            "shop/templates/a.html": "{% link 'detail' code=1 %}\n",
        }, 1,
    ),
    "a mapping that goes to a route": (
        ROUTE | {"a.py": "from django.urls import reverse\n\n\n\nreverse('detail', kwargs=f())\n"},
        5,
    ),
    "a route that Django reverses": (
        {
            path: text.replace("code", "uidb64").replace('"detail"', '"password_reset_confirm"')
            for path, text in ROUTE.items()
        }, 1,
    ),
    "a form's data as a template's context": (
        {
            "forms.py": FORM + "    def mail(self): return render('a.txt', self.cleaned_data)\n",
            "templates/a.txt": "{{ coupon }}\n",
        }, 1,
    ),
    "a field's name in a comparison": (
        {"forms.py": FORM, "templates/a.html": "{% if field.name == 'coupon' %}{% endif %}\n"}, 1,
    ),
    "a part of a split widget": (FORM + "Order({'coupon_0': 'a'})\n", 4),
    "an input with a prefix": (FORM + "def f(data): Order(prefix='a'), data['a-coupon']\n", 4),
    "a class that a setting may load in our place": (
        {
            "mail.py": """
                class Smtp:
                    def $deliver(self): pass
                class Console:
                    def deliver(self): pass
                def send(backend: Smtp): backend.$deliver()
                """,
            "settings.py": "BACKEND = 'mail.Console'\n",
        }, 4,
    ),
}  # fmt: skip


@pytest.mark.parametrize(("files", "line"), STOPS.values(), ids=STOPS)
def test_stops_at_the_place(marked, files, line):
    assert [each.line for each in marked(files).rename().findings] == [line]


FOLLOWED = {
    "a constant that is taken from an object which makes its attributes": """
        class Kind:
            def __getattr__(self, name): return Kind()
        Keyword = Kind().Keyword
        $select = Keyword.select
        print($select, Keyword.select)
        """,
    "an action's own keyword": """
        import argparse
        class Env(argparse.Action):
            def __init__(self, $env, **rest): super().__init__(**rest)
        argparse.ArgumentParser().add_argument("-a", action=Env, $env="A")
        """,
    "a module that stands for a protocol": {
        "git.py": "def $stage(): pass\n",
        "vcs.py": """
            import typing, git
            class Vcs(typing.Protocol):
                def $stage(self): ...
            def chosen() -> Vcs: return git
            chosen().$stage()
            """,
    },
    "a stub that stands for a declared class": """
        from pretend import stub
        class Package:
            $title = "a"
        def show(package: Package): return package.$title
        show(stub($title="b"))
        """,
    "a callback, beside a method of something unknown": """
        def changed($action): return $action
        HOOKS = [changed]
        def options(parser): parser.add_argument("-a", action="store_true")
        """,
    "an encoder's option": """
        import json
        class Encoder(json.JSONEncoder):
            def __init__(self, $places=1, **rest): super().__init__(**rest)
        json.dumps(1, cls=Encoder, $places=2)
        """,
    "a mark that is kept in a variable": {
        "tests/test_a.py": "from marks import each\n@each\ndef test_it($browser): pass\n",
        "marks.py": "import pytest\neach = pytest.mark.parametrize('$browser', [1])\n",
    },
    "a fixture in the settings": {
        "conftest.py": "import pytest\n@pytest.fixture\ndef $empty_cache(): pass\n",
        "pytest.ini": "[pytest]\nusefixtures = clock $empty_cache\n",
    },
    "a tag that a call registers, beside a variable of its name": {
        "shop/templatetags/a.py": TAGS + "def $card(): pass\nregister.filter($card)\n",
        "shop/templates/a.html": "{{ card | $card }}\n",
    },
    "the data that a form cleans": FORM
    + "    field_order = ['$coupon']\n    def clean(self):\n        data = super().clean()\n"
    + "        return data.get('$coupon'), '$coupon' in self.changed_data\n",
    "an app's default, whose setting is the site's to give": {
        "shop/settings.py": """
            from django.conf import settings
            $PAGE_SIZE = getattr(settings, "PAGE_SIZE", 9)
            """,
        "shop/views.py": """
            from django.test import override_settings
            from shop import settings
            print(settings.$PAGE_SIZE, override_settings(PAGE_SIZE=1))
            """,
    },
    "a filter that is registered under a name": {
        "shop/templatetags/a.py": TAGS + "def $card(): pass\nregister.filter('card', $card)\n",
        "shop/templates/a.html": "{{ x|card }}\n",
    },
    "a method that is kept in an attribute": """
        class Tally:
            def count(self, $least=0): pass
        def check(rows, holder):
            holder.count_them = rows[0].count
            holder.count_them($least=1)
        """,
    "a background task": "import fastapi\ndef mail($to): pass\n"
    + "def f(tasks: fastapi.BackgroundTasks): tasks.add_task(mail, $to=1)\n",
    "the rows of a group, and an aggregate in a variable": {
        "shop/models.py": """
            from django.db import models
            class Shelf(models.Model):
                $depth = models.IntegerField()
            class Book(models.Model):
                depth = models.IntegerField()
            def page(request):
                sums = Shelf.objects.aggregate(models.Sum("$depth"))
                return render("a.html", {"rows": Shelf.objects.all(), "n": sums["$depth__sum"]})
            """,
        "shop/templates/a.html": "{% regroup rows by pk as groups %}{% for g in groups %}"
        "{% for x in g.list %}{{ x.$depth }}{% endfor %}{% endfor %}\n",
    },
}  # fmt: skip


@pytest.mark.parametrize("files", FOLLOWED.values(), ids=FOLLOWED)
def test_follows_the_name(marked, files):
    source = marked(files)
    assert source.project.apply(source.rename()).contents() == source.expected()


def test_a_hooks_parameter_stays(marked):
    outcome = marked({"conftest.py": "def pytest_configure($config): pass\n"}).rename()
    assert "pytest passes `config`" in outcome.summary


@pytest.mark.parametrize(
    ("base", "new", "is_hook"),
    [
        ("forms.Form", "clean_coupon", True),
        ("views.View", "delete", True),
        ("views.View", "remove", False),
    ],
)
def test_a_method_does_not_become_a_hook_unasked(marked, base, new, is_hook):
    source = marked(f"""
        from django import forms, views
        class Page({base}):
            def $tidy(self): pass
            def show(self):
                self.$tidy()
        """)

    renamed = source.rename(new)
    extracted = source.project.run("extract", target="main.py:5-5", name=new)

    assert [each.status == "refused" for each in (renamed, extracted)] == [is_hook] * 2
