"""Functions and classes that the program reaches by a lookup or a listing, and does not name."""

import textwrap

import pytest

from refactor.refactoring import printed, run

HEAD = """\
import functools, importlib, inspect, json, operator, threading
import jobs
def given(): return json.loads(input())
"""
ADD = "def add($count=0): return $count\n"
API = """
    class Api:
        def add(self, $count=0): return $count
    """
PLUG_IN = "    def __init__(self, $count=0): print($count)\n"
ROUTES = """
    from werkzeug.routing import Map, Rule
    endpoint, values = Map([Rule("/<?count>", endpoint="add")]).bind("a").match("/b")
    """

# Each is what jobs.py holds, and an expression that gives the function or the class there.
REACHED = {
    "getattr": (ADD, "getattr(jobs, input())"),
    "a built name": (API, "getattr(jobs.Api(), 'a' + input())"),
    "vars": (ADD, "vars(jobs)[input()]"),
    "__dict__": (ADD, "jobs.__dict__.get(input())"),
    "globals": (ADD + "def find(name): return globals()[name]\n", "jobs.find('add')"),
    "a module that is loaded by name": (ADD, "getattr(importlib.import_module(input()), input())"),
    "a result that is hinted as callable": (
        f"from typing import Callable\n{ADD}def pick() -> Callable[..., int]: return add\n",
        "jobs.pick()",
    ),
    "a result that is hinted by a protocol": (
        f"import typing\n{ADD}class Job(typing.Protocol):\n    def __call__(self, **rest): ...\n"
        "def pick() -> Job: return add\n",
        "jobs.pick()",
    ),
    "getmembers": (ADD, "inspect.getmembers(jobs)[-1][1]"),
    "__subclasses__": (
        f"class Base: pass\nclass A(Base):\n{PLUG_IN}", "jobs.Base.__subclasses__()[0]",
    ),
    "__init_subclass__": (
        "ALL = []\nclass Base:\n    def __init_subclass__(cls): ALL.append(cls)\n"
        f"class A(Base):\n{PLUG_IN}",
        "jobs.ALL[0]",
    ),
    "a decorator's table": (
        f"ALL = []\ndef note(cls): ALL.append(cls)\n@note\nclass A:\n{PLUG_IN}", "jobs.ALL[0]",
    ),
    "a decorator's table of functions": (
        "ALL = {}\ndef note(f): ALL[1] = f\n@note\ndef add($count=0): pass\n", "jobs.ALL[1]",
    ),
    "a metaclass's table": (
        "ALL = []\nclass Noted(type):\n    def __init__(cls, *rest): ALL.append(cls)\n"
        f"class A(metaclass=Noted):\n{PLUG_IN}",
        "jobs.ALL[0]",
    ),
}  # fmt: skip

SPLATS = {
    "at once": (ADD, "getattr(jobs, input())(**given())"),
    "on an unknown object": (API, "def call(thing): thing.add(**given())"),
    "through partial": (ADD, "functools.partial(jobs.add, **given())"),
    "through a thread": (ADD, "threading.Thread(target=jobs.add, kwargs=given())"),
    "under another name": (ADD, "from jobs import add as plus\nplus(**given())"),
    "as a result": (ADD, "(lambda: jobs.add)()(**given())"),
    "out of a table": (ADD, "{'a': jobs.add}.get('a')(**given())"),
    "in a record": (ADD, "job = dict(work=jobs.add)\ndef go(job): job.work(**given())"),
    "in a record's field": (
        ADD,
        "import typing\nclass Job(typing.NamedTuple):\n    work: object\nJob(jobs.add)\n"
        "def go(job): job.work(**given())",
    ),
    "in a lambda's keywords": (ADD, "threading.Thread(target=lambda **rest: jobs.add(**rest))"),
    "as an object": (API.replace("add", "__call__"), "api = jobs.Api()\napi(**given())"),
    "in keywords that are updated": (
        ADD, "def go(**kwargs):\n    kwargs.update(given())\n    jobs.add(**kwargs)",
    ),
    "in keywords that are replaced": (
        ADD, "def go(**kwargs):\n    kwargs = {**given(), **kwargs}\n    jobs.add(**kwargs)",
    ),
    "in a dictionary that a loop fills": (
        ADD, "rest = {}\nfor key in given(): rest[key] = 1\njobs.add(**rest)",
    ),
    "through an attribute": (
        ADD, "class Pool:\n    work = jobs.add\n    def go(self): self.work(**given())",
    ),
}  # fmt: skip


def program(marked, jobs, main):
    return marked({"jobs.py": jobs, "main.py": f"{HEAD}{textwrap.dedent(main)}\n"})


def doubted_lines(outcome):
    assert outcome.status == "refused"
    return {(each.path, each.line) for each in outcome.findings}


@pytest.mark.parametrize(("jobs", "lookup"), REACHED.values(), ids=REACHED)
def test_a_keyword_that_is_written_follows_the_parameter(marked, jobs, lookup):
    source = program(marked, jobs, f"found = {lookup}\nfound($count=2)")
    assert source.project.apply(source.rename()).contents() == source.expected()


@pytest.mark.parametrize(("jobs", "lookup"), REACHED.values(), ids=REACHED)
def test_keywords_from_outside_are_a_doubt(marked, jobs, lookup):
    source = program(marked, jobs, f"found = {lookup}\nfound(**given())")
    assert doubted_lines(source.rename()) == {("main.py", 5)}


@pytest.mark.parametrize(("jobs", "call"), SPLATS.values(), ids=SPLATS)
def test_a_splat_is_seen_wherever_the_function_goes(marked, jobs, call):
    last_line = len(f"{HEAD}{call}".splitlines())
    assert doubted_lines(program(marked, jobs, call).rename()) == {("main.py", last_line)}


def test_keys_that_are_written_out_follow_through_a_merge(marked):
    main = """
        USUAL = {"$count": 1}
        def go(**kwargs):
            kwargs = {**USUAL, **kwargs}
            kwargs.update({"$count": 2})
            jobs.add(**kwargs)
        go($count=3)
        """
    source = program(marked, ADD, main)
    assert source.project.apply(source.rename()).contents() == source.expected()


def test_methodcaller_passes_its_keywords(marked):
    source = program(marked, API, "operator.methodcaller('add', $count=2)(jobs.Api())")
    assert source.project.apply(source.rename()).contents() == source.expected()


def test_a_routes_placeholder_may_fill_a_handler_that_is_looked_up(marked):
    source = program(marked, ADD, f"{ROUTES}getattr(jobs, endpoint)(**values)")
    assert doubted_lines(source.rename()) == {("main.py", 6)}


def test_a_lookup_that_only_reads_data_reaches_no_parameter(marked):
    main = "def dump(api: jobs.Api): return getattr(api, input())\ndef go(f): f(count=1, **given())"
    source = program(marked, API, main)
    assert source.project.apply(source.rename()).contents() == source.expected()


SUMS = {"jobs.py": "def add(a, b): return a - b\n"}
USED = "import inspect, jobs\nprint(jobs.add(1, 2))\n"


@pytest.mark.parametrize(
    "command",
    ["rename jobs.py::add plus", "signature jobs.py::add --order b,a", "inline jobs.py::add"],
)
@pytest.mark.parametrize(
    "call", ["getattr(jobs, input())(1, 2)", "dict(inspect.getmembers(jobs))[input()](1, 2)"]
)
def test_a_name_from_outside_may_choose_a_function_that_code_uses_too(project, command, call):
    outcome = run(project.write(SUMS | {"main.py": f"{USED}{call}\n"}), command)
    assert outcome.status == "refused"


def test_a_listed_function_keeps_the_order_of_its_parameters(project):
    main = f"{USED}for _, each in inspect.getmembers(jobs, callable): each(1, 2)\n"
    outcome = run(project.write(SUMS | {"main.py": main}), "signature jobs.py::add --order b,a")
    assert doubted_lines(outcome) == {("main.py", 3)}


def test_names_that_are_written_out_choose_no_other_method(marked):
    source = marked("""
        class Steps:
            ORDER = ("start", "stop")
            def start(self): pass
            def stop(self): return self.$size()
            def $size(self): pass
            def one(self, name): return getattr(self, name)()
            def every(self): return [getattr(self, each)() for each in self.ORDER]
        Steps().one("start")
        """)
    assert source.project.apply(source.rename()).contents() == source.expected()


def test_a_moved_function_stays_where_a_lookup_finds_it(project):
    main = "def add(): return 1\ndef call(name): return globals()[name]()\nprint(call('add'))\n"
    before = printed(project.write({"main.py": main}))

    project.apply(run(project, "move main.py::add --to sums.py"))

    assert printed(project) == before


BOX = "import inspect, operator\nclass Box:\n    def __init__(self, size): self.size = size\n"
BOX += "print(Box(1).size)\n"


@pytest.mark.parametrize(
    ("target", "code"),
    [
        ("Box.size", "getattr(Box(1), open('sort.txt').read())"),
        ("Box.size", "def f(head, row):\n    for k, v in zip(head, row): setattr(Box(1), k, v)"),
        ("Box.size", "def f(row):\n    for k in row.keys(): setattr(Box(1), k, row[k])"),
        ("show.size", "def show(size): pass\nsetattr(Box, '__init__', show)\nBox(size=1)"),
        ("Box.size", "lambda request: operator.attrgetter(request.args['sort'])"),
        ("Box.size", "class Copy(Box):\n    def again(self): return type(self)(**vars(self))"),
        ("Box.__init__.size", "class Copy(Box):\n    def of(self): self.__class__(**vars(self))"),
        ("show.size", "def show(size): pass\nlist(inspect.signature(show).parameters)"),
        ("show.size", "def show(size=1): pass\nkwargs = eval(input())\n[show][0](**kwargs)"),
    ],
)
def test_stops_where_a_name_travels_as_data(project, target, code):
    outcome = run(project.write({"main.py": f"{BOX}{code}\n"}), f"rename {target} fresh")
    assert outcome.status == "refused"
    assert {each.code for each in outcome.findings} == {"rename-doubt"}


def test_a_text_may_name_a_field_after_a_dollar_sign(project):
    main = f"{BOX}def fill(how): return how(open('mail.txt').read(), vars(Box(1)))\n"
    project.write({"main.py": main, "mail.txt": "The size\nis $size.\n"})
    assert doubted_lines(run(project, "rename Box.size fresh")) == {("mail.txt", 2)}


def test_a_handler_is_found_by_a_prefix_in_a_file_that_knows_nothing_of_it(marked):
    source = marked({
        "jobs.py": "class Log:\n    def on_save(self, $row): pass\n",
        "bus.py": """
            def emit(listener, event, **facts):
                handler = getattr(listener, "on_" + event)
                handler(**facts)
            emit(None, "save", $row=1)
            """,
    })  # fmt: skip
    assert source.project.apply(source.rename()).contents() == source.expected()


GET = "def use(thing, name): return getattr(thing, {})\n"
WALK = "def use(thing, path):\n    for each in path.split('.'): thing = getattr(thing, each)\n"
HELPERS = {
    "a name with a sign": (GET.format("name.lstrip('-')"), "use(Box(), '-?size')"),
    "a list in one string": (GET.format("name"), "[use(Box(), n) for n in NAMES.split(',')]"),
    "a path that a loop walks": (WALK, "use(Top, 'box.?size')"),
    "a path that reduce walks": (
        "import functools\ndef use(x, path): functools.reduce(getattr, path.split('.'), x)\n",
        "use(Top, 'box.?size')",
    ),
    "a keyword that is set": (
        "def use(thing, **values):\n    for key in values: setattr(thing, key, values[key])\n",
        "use(Box(), ?size=3)",
    ),
    "a key of what it lists": ("def use(thing): return vars(thing)\n", "use(Box())['?size']"),
}  # fmt: skip


@pytest.mark.parametrize(("helper", "call"), HELPERS.values(), ids=HELPERS)
def test_a_helper_in_another_file_may_find_an_attribute_by_name(marked, helper, call):
    main = "from helper import use\nclass Box:\n    def __init__(self): self.$size = 1\n"
    main += "class Top: box = Box()\nprint(Box().$size)\n"
    main += "NAMES = 'hue,?size'\n" * ("NAMES" in call)
    source = marked({"main.py": f"{main}{call}\n", "helper.py": helper})

    assert doubted_lines(source.rename()) == {(path, line) for path, line, _ in source.places("?")}


def test_a_mixin_in_another_file_may_call_any_method(project):
    project.write({
        "serving.py": "class Served:\n    def serve(self): getattr(self, input())()\n",
        "main.py": "import serving\nclass Box:\n    def area(self): pass\n"
        "class Both(Box, serving.Served): pass\nBox().area()\n",
    })  # fmt: skip
    assert doubted_lines(run(project, "rename Box.area surface")) == {("serving.py", 2)}


@pytest.mark.parametrize(("target", "line"), [("Parser.read.strict", 4), ("faster.strict", 3)])
def test_a_function_that_replaces_a_method_shares_its_keywords(project, target, line):
    project.write({
        "main.py": """\
            import types
            class Parser:
                def read(self, strict=True): pass
            def faster(self, strict=True): pass
            parser = Parser()
            parser.read = types.MethodType(faster, parser)
            def go(parser: Parser): parser.read(strict=False)
            """,
    })  # fmt: skip
    assert doubted_lines(run(project, f"rename {target} exact")) == {("main.py", line)}
