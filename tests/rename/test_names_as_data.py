"""Names that the program, or a tool, reads as strings. `?` marks the lines in doubt."""

import pickle
from fractions import Fraction

import pytest

REGISTRY = """
    JOBS = {}
    def job(function):
        JOBS[KEY] = function
        return function
    @job
    def $send_mail(): pass
    """
OPTIONS = """
    import dataclasses, json, os
    @dataclasses.dataclass
    class Options:
        $retries: int = 0
    """
LEVEL = """
    import enum
    class Level(enum.Enum):
        $HIGH = enum.auto()
    """

BOX = "class Box:\n    def __init__(self): self.$girth = 1\nprint(Box().$girth)\n"

DOUBTED = {
    "a class whose label a helper makes from the name that it keeps": """
        import re
        def label(name): return re.sub("(?<=.)([A-Z])", r" \\1", name)
        class Chart:
            def __init__(self):
                self.kind = ?self.__class__.__name__
                self.title = label(self.kind)
        class $PieChart(Chart): pass
        """,
    "a name in two computed parts": """
        class Page:
            STAGES = ["preview"]
            def $preview_post(self): pass
            def again(self): return self.$preview_post()
            def serve(self, stage, verb): return getattr(self, f"{stage}_{verb}")()  # ?here
        """,
    "a node that a library's visitor dispatches on": """
        from xml.dom import Node
        class $aside(Node): pass
        class Writer:
            def ?visit_aside(self): pass
        """,
    "a field that is picked from a configuration": OPTIONS
    + """
    def parse(config):
        return {f.name: config[f.name] for f in ?dataclasses.fields(Options)}
    """,
    "the class of an unknown object that is named after it": """
        class $RstReader: pass
        READERS = {"rst": $RstReader()}
        def kind(reader): return ?type(reader).__name__.replace("Reader", "").lower()
        """,
    "a key that a loop sets on an unknown object": """
        class Entry:
            $port = 0
        def enter(var): var.set({"?port": Entry().$port})
        def fill(entry, var):
            given = var.get()
            for key in given: setattr(entry, key, given[key])
        """,
    "a path from an inner folder": {
        "app/__init__.py": "",
        "app/rules/__init__.py": "",
        "app/rules/guards.py": "class $Staff: pass\n",
        "app/settings.py": "GUARDS = ['rules.guards.?Staff']\n",
    },
    "attributes that are dumped and posted": BOX
    + "import json\ndef text(box: Box): return json.dumps(box.?__dict__)\n"
    + "def tell(web, data): web.post('/', data=data)\n",
    "a name that follows its module in a call": {
        "jobs.py": "def $claim(): pass\n$claim()\n",
        "test_a.py": "import jobs\ndef test_a(case): case.restore(jobs, '?claim', 1)\n",
    },
    "an attribute in a rule that is run": BOX + "RULE = 'box.?girth > 2'\neval(RULE, {'box': 1})\n",
    "a constant in a rule that is run": "$LIMIT = 3\nRULE = '?LIMIT > 2'\neval(RULE)\n",
    "a function in a file of rules": {
        "main.py": "def $double(x): pass\n$double(1)\neval(open('rules.yml').read())\n",
        "rules.yml": "?double(3) > 4\n",
    },
    "a class in the key of its method": (
        "def cached(f): return {}[f.?__qualname__]\n"
        "class $Cart:\n    @cached\n    def total(self): pass\n"
    ),
    "a list of names in another module": {
        "main.py": BOX,
        "columns.py": "COLUMNS = ['?girth']\n",
        "rows.py": "from columns import *\ndef row(x): return [getattr(x, n) for n in COLUMNS]\n",
    },
    "a name that a helper hands on": BOX
    + "def pick(x, name): return getattr(x, name)\n"
    + "def order(xs, name): return sorted(xs, key=lambda x: pick(x, name))\norder([], '?girth')\n",
    "a name for a getter": BOX
    + "import operator\ndef by(name): return operator.attrgetter(name)\nby('?girth')\n",
    "a name that a subclass sets": {
        "main.py": BOX + "class Column:\n    def of(self, x): return getattr(x, self.key)\n",
        "more.py": "from main import Column\nclass Size(Column):\n    key = '?girth'\n",
    },
    "a name that a template looks up": {
        "main.py": BOX,
        "page.html": "{% set names = ('?girth',) %}{% for n in names %}{{ box[n] }}{% endfor %}\n",
    },
    "a parameter in a decorator's pattern": """
        def cached(pattern): return lambda function: function
        @cached("user:{?number}")
        def load($number): pass
        """,
    "a payload for registered handlers": """
        HANDLERS = []
        def subscribe(function):
            HANDLERS.append(function)
            return function
        def emit(payloads):
            for handler in HANDLERS: handler(**payloads[0])
        @subscribe
        def paid($amount=0): pass
        emit([{"?amount": 1}])
        """,
    "arguments that a file gives to a class in a table": {
        "main.py": "class Scale:\n    def __init__(self, $factor=1): pass\nKINDS = {'a': Scale}\n"
        "def make(step): return KINDS[step['kind']](**step['with'])\n",
        "steps.json": '{"with": {"?factor": 2}}\n',
    },
    "a class that a file names": {
        "steps.py": "class $Scale: pass\nprint($Scale)\n",
        "main.py": "import steps\ndef make(name): return getattr(steps, name)\n",
        "steps.json": '["?Scale"]\n',
    },
    "a constant that a file overrides": {
        "main.py": "$LIMIT = 1\ndef load(values): globals().update(values)\nprint($LIMIT)\n",
        "site.json": '{"?LIMIT": 2}\n',
    },
    "a field of a text that the code reads": {
        "main.py": BOX + "print(open('mail.txt').read().format(box=Box()))\n",
        "mail.txt": "It holds {box.?girth} litres. Its girth matters.\n",
    },
    "a field of a text in the older style": {
        "main.py": BOX + "def fill(how): return how(open('mail.txt').read(), vars(Box()))\n",
        "mail.txt": "It holds %(?girth)s litres.\nIts girth matters.\n",
    },
    "a column of the same name": BOX + "import pandas\ndef total(rows): return rows.?girth\n",
    "an option of the same name": BOX
    + "def set_up(parser): parser.add_argument('--girth')\ndef run(args): return args.?girth\n",
    "a key that becomes an attribute": BOX
    + "import types\ndef bag(d): return types.SimpleNamespace(**d)\ndef f(x): return x.?girth\n",
    "a filter on the listed names": {
        "steps.py": "class $LoadStep: pass\n",
        "main.py": "import steps\nprint([n for n in dir(steps) if n.?endswith('Step')])\n",
    },
    "a mock's path": BOX + "from unittest.mock import Mock\nMock(**{'?girth.return_value': 1})\n",
    "a copy of what may be a record": OPTIONS
    + "def other(retries): pass\n    def again(x): return dataclasses.replace(x, ?retries=1)\n",
    "keywords beside their function": """
        def job($girth): pass
        def start(pool): pool.apply_async(job, (), {"?girth": 1})
        """,
    "a class whose path is put together": {
        "stages.py": "class $LiveStage: pass\n",
        "main.py": "import sys\nprint(?f'stages.{sys.argv[1]}Stage')\n",
    },
    "a decorator's key": REGISTRY.replace("KEY", "?function.__name__"),
    "a key in another style": REGISTRY.replace("KEY", "?function.__name__.replace('_', '-')"),
    "a key that a data file spells": {
        "main.py": REGISTRY.replace("KEY", "function.__name__"),
        "jobs.json": '["?send_mail"]\n',
    },
    "a key by way of a variable": """
        KINDS = {}
        def register(cls):
            name = ?cls.__name__
            KINDS.setdefault(name, cls)
        class $Invoice: pass
        register($Invoice)
        """,
    "a file that a base class names": """
        class Page:
            def template(self): return f"pages/{?type(self).__name__}.html"
        class $Invoice(Page): pass
        """,
    "a metaclass": """
        class Named(type):
            def __init__(cls, *rest): cls.table = ?cls.__name__.lower()
        class $Invoice(metaclass=Named): pass
        """,
    "a list of subclasses": """
        class Shape: pass
        class $Circle(Shape): pass
        SHAPES = {?each.__name__: each for each in Shape.__subclasses__()}
        """,
    "a member that is looked up": LEVEL + "def parse(text): return ?Level[text.upper()]\n",
    "a member's name in another case": LEVEL
    + "def icon(level: Level): return {'high': 1}[?level.name.lower()]\n",
    "members' names that a library stores": LEVEL
    + "import flask; flask.jsonify([?each.name for each in Level])\n",
    "a member's name that is compared": {
        "main.py": LEVEL,
        "other.py": "def f(level): return level.name == '?HIGH'\n",
    },
    "a key for a class's own maker": {
        "main.py": OPTIONS + "    @classmethod\n        def load(cls, data): return cls(**data)\n",
        "rows.py": "from main import Options\nfor each in [{'?retries': 1}]: Options.load(each)\n",
    },
    "fields that a page hands to its script": {
        "main.py": OPTIONS,
        "page.html": "<script>const options = {{ it|tojson }}\nshow(options.?retries)</script>\n",
    },
    "a member's name in a template": {
        "main.py": LEVEL,
        "page.html": '{% if level.name == "?HIGH" %}!{% endif %}\n',
    },
    "fields in another style": OPTIONS
    + "print([os.getenv(each.name.upper()) for each in ?dataclasses.fields(Options)])\n",
    "fields that a script gets": {
        "main.py": OPTIONS + "print(json.dumps(dataclasses.asdict(Options())))\n",
        "static/page.js": "// no retries are ever made\nshow(reply.?retries)\n",
    },
    "a descriptor's name": """
        class Variable:
            def __set_name__(self, owner, name): self.key = ?name.upper()
        class Options:
            $timeout = Variable()
        """,
    "a descriptor's private twin": """
        class Field:
            def __set_name__(self, owner, name): self.name = name
            def __get__(self, holder, owner): return ?getattr(holder, "_" + self.name)
        class Box:
            $size = Field()
            def __init__(self): self._size = 3
        """,
    "fields that a mapping fills": """
        class User:
            $email = ""
            def __init__(self, reply):
                for key, value in reply.items(): ?setattr(self, key, value)
            def refresh(self, reply): ?self.__dict__.update(reply)
        """,
    "a typed dictionary that is loaded": """
        import json, typing
        class Row(typing.TypedDict):
            $price: int
        def load(text) -> ?Row: return json.loads(text)
        """,
    "a command that the user types": """
        import sys
        def $backup(): pass
        def everything(): $backup()
        ?globals()[sys.argv[1]]()
        """,
    "a module's names in a template": {
        "helpers.py": "def $money(value): pass\n$money(1)\n",
        "main.py": "import helpers\nGLOBALS = vars(helpers)\n",
        "page.html": "{{ ?money(1) }}\n",
    },
    "a YAML tag": {"jobs.py": "class $Job: pass\n", "a.yml": "!!python/object:jobs.?Job {}\n"},
    "a handler's path with slashes": {
        "src/api.py": "def $hello(event, context): pass\n",
        "serverless.yml": "handler: src/api.?hello\n",
    },
}
UNHARMED = {
    "a text beside an `exec` method": BOX
    + "TIP = 'a.girth'\ndef f(db):\n db.exec(1)\n print(TIP)\n",
    "a name in a message": """
        def logged(function):
            print(f"calling {function.__name__.upper()} now")
            return function
        @logged
        def $send_mail(): pass
        """,
    "a name in a repr": """
        class Page:
            def __repr__(self): return type(self).__name__.lower()
        class $Invoice(Page): pass
        """,
    "another class's name": """
        class Page:
            def key(self): return type(self).__name__.lower()
        class $Invoice: pass
        """,
    "fields that keywords fill": """
        class User:
            $email = ""
            def __init__(self, **given):
                for key, value in given.items(): setattr(self, key, value)
        """,
    "a counted member": LEVEL,
    "a filter that takes both names": BOX + "print([n for n in dir(Box) if n.startswith('_')])\n",
    "a member's name in a message": LEVEL + "def f(x: Level): print(f'{x.name.lower()} is set')\n",
    "fields that only a tool's file shares": {
        "main.py": OPTIONS + "print(dataclasses.asdict(Options()))\n",
        "tox.ini": "retries = 3\n",
    },
    "a factory that the project calls": {
        "app.py": "def $create_app(): pass\n",
        "main.py": "from app import $create_app\n$create_app()\n",
    },
}


@pytest.mark.parametrize("files", DOUBTED.values(), ids=DOUBTED)
def test_stops_where_the_name_is_data(marked, files):
    source = marked(files)
    doubted = [(path, line) for path, line, _ in source.places("?")]
    assert [(each.path, each.line) for each in source.rename().findings] == doubted


@pytest.mark.parametrize("files", UNHARMED.values(), ids=UNHARMED)
def test_goes_on_where_it_is_not(marked, files):
    source = marked(files)
    assert source.project.apply(source.rename()).contents() == source.expected()


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (LEVEL.replace("enum.Enum", "enum.StrEnum"), "makes the value from the name"),
        ({"app.py": "def $create_app(): pass\n"}, "a tool may ask"),
        ({"gunicorn.conf.py": "def $post_fork(server, worker): pass\n"}, "a tool may ask"),
        ({"docs/ext/roles.py": "def $setup(app): pass\n"}, "a tool may ask"),
        ({"site/wsgi.py": "$application = print\n$application()\n"}, "a tool may ask"),
    ],
)
def test_stops_at_a_definition_whose_name_has_a_meaning(marked, files, reason):
    (finding,) = marked(files).rename().findings
    assert reason in finding.message


@pytest.mark.parametrize(
    ("job", "arguments"),
    [
        ("rename", {"target": "Fraction", "newName": "Ratio"}),
        ("rename", {"target": "fractions.py", "newName": "ratios"}),
        ("move", {"targets": ["fractions.py::Fraction"], "to": "ratios.py"}),
    ],
)
def test_stops_at_a_pickle(project, job, arguments):
    project.write({"fractions.py": "class Fraction: pass\n", "a.pkl": pickle.dumps(Fraction(1))})

    assert "The pickle a.pkl" in project.run(job, **arguments).findings[0].message


def test_a_package_is_followed_to_its_resources_and_a_pieced_path_is_a_doubt(project):
    project.write(
        {"web/__init__.py": "", "a.py": "import importlib.resources as r\nr.files('web')\n"}
    )
    project.apply(project.run("rename", target="web/", newName="pages"))
    assert "r.files('pages')" in project.read("a.py")

    project.write({"b.py": "import pathlib\npathlib.Path.cwd() / 'pages' / 'a.txt'\n"})
    assert "b.py:2" in project.run("rename", target="pages/", newName="views").summary


def test_a_module_that_only_a_server_loads_keeps_its_name(project):
    project.write({"app.py": "import flask\napp = flask.Flask('a')\n"})
    assert "a server may find it" in project.run("rename", target="app.py", newName="web").summary

    project.write({"Procfile": "web: gunicorn app:app\n"})
    project.apply(project.run("rename", target="app.py", newName="web"))
    assert project.read("Procfile") == "web: gunicorn web:app\n"
