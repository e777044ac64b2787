"""Names that input gives to the program, which no search of its code can find."""

import textwrap

import pytest

from refactor.refactoring import printed, run

HEAD = "import dataclasses, enum, json, typing\ndef given(): return json.loads(input())\n"
CLASSES = {
    "attribute": "class Box:\n    def __init__(self): self.size = 1\n",
    "class variable": "class Box:\n    size = 1\n",
    "field": "@dataclasses.dataclass\nclass Box:\n    size: int = 1\n",
    "property": "class Box:\n    @property\n    def size(self): return 1\n",
}
LOOKUPS = [
    "for key, value in given().items(): setattr(box, key, value)",
    "[setattr(box, key, value) for key, value in sorted(given().items())]",
    "def fill(json_data): [setattr(box, key, json_data[key]) for key in json_data]\nfill(given())",
    "object.__setattr__(box, input(), 1)",
    "box.__setattr__(input(), 1)",
    "def pick(thing, name): return getattr(thing, name)\npick(box, given())",
    "hasattr(box, given())",
]
DICTS = [
    "box.__dict__.update(given())",
    "box.__dict__ = given()",
    "box.__dict__ |= given()",
    "vars(box)[given()]",
    "vars(box).get(given())",
    "[given().get(key) for key in vars(box)]",
]
WRITTEN = [
    "for key in ('hue', 'tint'): setattr(box, key, 1)",
    "def put(**values): [setattr(box, key, values[key]) for key in values]\nput(hue=1)",
    "for key in [each for each in vars(box) if each]: getattr(box, key)",
    "def pick(name): return getattr(box, name.lower(), 0)\npick('Hue')",
    "box.__dict__.update({'hue': 1})",
    "def f():\n for key in ['hue']: setattr(box, key, 1)\n for key in given(): print(key)",
]


def boxed(project, cls, code):
    return project.write({"main.py": f"{HEAD}{cls}box = Box()\nprint(box.size)\n{code}\n"})


def doubted(outcome):
    assert outcome.status == "refused"
    return [each.source_line.strip() for each in outcome.findings]


@pytest.mark.parametrize("cls", CLASSES.values(), ids=CLASSES)
@pytest.mark.parametrize("code", LOOKUPS)
def test_a_lookup_by_input_is_a_doubt(project, cls, code):
    outcome = run(boxed(project, cls, code), "rename Box.size width")
    assert doubted(outcome) == [code.splitlines()[0]]


@pytest.mark.parametrize("code", DICTS)
def test_an_objects_dict_may_meet_input(project, code):
    outcome = run(boxed(project, CLASSES["attribute"], code), "rename Box.size width")
    assert doubted(outcome) == [code]


@pytest.mark.parametrize("code", WRITTEN)
def test_names_that_the_code_holds_are_no_input(project, code):
    before = printed(boxed(project, CLASSES["attribute"], code))

    project.apply(run(project, "rename Box.size width"))

    assert printed(project) == before


def test_keywords_that_become_attributes_follow(project):
    code = "def put(**values): box.__dict__.update(values)\nput(size=7)\nprint(box.size)"

    project.apply(run(boxed(project, CLASSES["attribute"], code), "rename Box.size width"))

    assert printed(project).split() == ["1", "7"]


ENUM = "class Box(enum.Enum):\n    size = 1\n"
ROW = "class Box(typing.TypedDict):\n    size: int\n"
MODEL = "import pydantic\nclass Box(pydantic.BaseModel):\n    size: int = 0\n"
TABLE = """
    import sqlalchemy as sa
    from sqlalchemy import orm
    class Base(orm.DeclarativeBase): pass
    class Box(Base):
        __tablename__ = "box"
        size: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    """
DJANGO = """
    from django.db import models
    from django.views.generic import ListView
    class Box(models.Model):
        size = models.IntegerField()
    """


@pytest.mark.parametrize(
    ("cls", "code"),
    [
        (CLASSES["field"], "Box(*[given().get(key) for key in Box.__annotations__])"),
        (ENUM, "given() in Box.__members__"),
        (ENUM, "[each for each in Box if each.name == given()]"),
        (ENUM, "def add(parser): parser.add_argument('-a', choices=[each.name for each in Box])"),
        (ROW, "def fetch() -> Box: return given()"),
        (ROW, "def show(box: Box): print(**box)"),
        (ROW, "def save(box: Box, file): json.dump(box, file)"),
        (ROW, "LINE = 'It is {size}.'"),
        (MODEL, "Box().model_copy(update=given())"),
        (TABLE, "def put(session): session.query(Box).update(given())"),
        (TABLE, "def put(session): session.execute(sa.insert(Box), [given()])"),
        (TABLE, "sa.update(Box).where(True).values(**given())"),
        (TABLE, "sa.select(Box).order_by(sa.text(f'{given()} desc'))"),
        (TABLE, "def f(request): sa.select(Box).order_by(sa.desc(request.args['sort']))"),
        (TABLE, "def f(db): return jsonify([e._asdict() for e in db.query(Box.size)])"),
        (DJANGO, "Box.objects.aggregate(most=models.Max(given()))"),
        (DJANGO, "Box.objects.update(**given())"),
        (DJANGO, "Box.objects.update_or_create(pk=1, defaults=given())"),
        (DJANGO, "Box.objects.order_by(*given())"),
        (DJANGO, "Box.objects.filter(models.Q(**given()))"),
        (DJANGO, "class Page(ListView):\n model = Box\n def get_ordering(self): return given()"),
    ],
)
def test_input_may_name_a_member_through_a_library(project, cls, code):
    project.write({"main.py": f"{HEAD}{textwrap.dedent(cls)}Box.size\n{code}\n"})
    assert code.splitlines()[-1].strip() in doubted(run(project, "rename Box.size width"))


def test_a_model_that_an_adapter_loads_keeps_its_key(project):
    code = "print(pydantic.TypeAdapter(list[Box]).validate_json('[{\"si' + 'ze\": 2}]')[0].size)"

    project.apply(run(project.write({"main.py": f"{MODEL}{code}\n"}), "rename Box.size width"))

    assert printed(project).strip() == "2"


def test_an_object_in_yaml_holds_its_attributes_names(project):
    boxed(project, CLASSES["attribute"], "").write(
        {"a.yaml": "!!python/object:main.Box\nsize: 4\n"}
    )
    assert doubted(run(project, "rename Box.size width")) == ["size: 4"]


JOBS = {"jobs.py": "def total(): return 1\n"}
LOADS = (
    "import importlib\ndef load(path, name): return getattr(importlib.import_module(path), name)"
)


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"main.py": LOADS, "a.ini": "[a]\nmodule = jobs\ncall = total\n"}, "call = total"),
        ({"main.py": "names = {}\nexec(open('jobs.py').read(), names)\nnames['total']"}, None),
        ({"main.py": "import jobs\neval('total()', vars(jobs))"}, None),
        ({"main.py": "HANDLER = 'ext://jobs.total'"}, None),
        ({"main.py": "import jobs\ndef f(page): page('{{ jobs.total() }}').render(a=jobs)"}, None),
    ],
)
def test_a_global_may_be_taken_from_its_module_by_name(project, files, line):
    outcome = run(project.write(JOBS | files), "rename jobs.py::total amount")
    assert doubted(outcome) == [line or files["main.py"].splitlines()[-1]]


def test_a_moved_function_stays_where_a_loader_asks_for_it(project):
    main = "import importlib, jobs\ndef load(path): return importlib.import_module(path).total\n"
    project.write(JOBS | {"main.py": f"{main}print(load('jo' + 'bs')(), jobs.total())\n"})

    project.apply(run(project, "move jobs.py::total --to sums.py"))

    assert printed(project).split() == ["1", "1"]


def test_a_script_that_imports_the_old_module_stops_a_move(project):
    project.write(JOBS | {"go.sh": "python -c 'import jobs; jobs.total()'\n"})
    assert "go.sh" in run(project, "move jobs.py::total --to sums.py").summary


def test_a_move_may_not_close_a_cycle_through_a_loader(project):
    project.write({
        "blog/__init__.py": "",
        "blog/loading.py": "import pkgutil\nBASE = 'blog.bases.Base'\n"
        "import_string = pkgutil.resolve_name\n",
        "blog/bases.py": "from blog import preview\nclass Base: pass\n",
        "blog/preview.py": "WIDTH = 1\n",
        "blog/entry.py": "from blog.loading import BASE, import_string\n"
        "class Entry(import_string(BASE)): pass\n",
        "blog/views.py": "from blog.entry import Entry\ndef show(): return Entry\n",
    })  # fmt: skip
    outcome = run(project, "move blog/views.py::show --to blog/preview.py")
    assert doubted(outcome) == ["class Entry(import_string(BASE)): pass"]
