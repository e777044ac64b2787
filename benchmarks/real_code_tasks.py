"""The tasks of real_code.py, drawn with a seed. This shares no code with the repair search."""

import ast
import contextlib
import copy
import random
import re
from dataclasses import dataclass
from itertools import count, zip_longest

import corpus


def _project(name, version, package, *tests, also=()):
    return corpus.Project(name, version, package, tests, requirements=("pytest", *also))


STUB = "    raise NotImplementedError\n"
_PYDASH = ("-o", "addopts=", "--ignore=tests/pytest_mypy_testing")  # with no coverage or mypy
SETS = {
    "open": [
        _project("inflection", "0.6.1", "inflection", "test_inflection.py"),
        _project("toolz", "1.2.0", "toolz", "toolz/tests"),
        _project("h11", "0.16.0", "h11", "h11/tests"),
    ],
    "further": [
        _project("semver", "3.2.2", "src/semver", "tests", also=("pytest-cov",)),
        _project("cachetools", "8.0.5", "src/cachetools", "tests"),
    ],
    "held": [
        _project("cssselect", "1.6.0", "cssselect", "tests", also=("lxml",)),
        _project("hyperframe", "6.2.1", "src/hyperframe", "tests"),
    ],
    # The sets above have too few documented functions to blank.
    "documented": [
        _project("inflection", "0.6.1", "inflection", "test_inflection.py"),
        _project("toolz", "1.2.0", "toolz", "toolz/tests"),
        _project("pydash", "8.1.0", "src/pydash", "tests", *_PYDASH, also=("typing-extensions",)),
        *(p for s in corpus.SETS.values() for p in s if p.name in ("humanize", "boltons")),
    ],
    "later": [
        _project("funcy", "2.1", "funcy", "tests", also=("whatever",)),
        _project(
            "w3lib",
            "2.6.0",
            "w3lib",
            "tests",
            "--ignore=tests/benchmarks",
            also=("frostwork", "hypothesis"),
        ),
        _project("webcolors", "26.12.1", "src/webcolors", "tests"),
        _project("natsort", "8.4.0", "natsort", "tests", also=("hypothesis", "pytest-mock")),
    ],
    "formats": [
        _project("isodate", "0.7.2", "src/isodate", "tests"),
        _project("itsdangerous", "2.2.0", "src/itsdangerous", "tests", also=("freezegun",)),
        _project("pathspec", "1.1.1", "pathspec", "tests"),
        _project("rfc3986", "2.0.0", "src/rfc3986", "tests", "-o", "addopts=", also=("idna",)),
    ],
    "protocols": [
        _project("uritemplate", "4.2.0", "uritemplate", "tests"),
        _project("wsproto", "1.3.2", "src/wsproto", "tests", also=("h11",)),
        _project("cronsim", "2.6", "cronsim", "tests"),
        _project("priority", "2.0.0", "src/priority", "test", also=("hypothesis",)),
    ],
    "parsers": [
        _project("python-slugify", "10.0.1", "slugify", "tests", also=("text-unidecode",)),
        _project("hpack", "4.2.0", "src/hpack", "tests", also=("hypothesis",)),
        _project("parse", "1.22.4", "parse", "tests", "-o", "addopts="),
        _project("aniso8601", "10.0.1", "aniso8601", "aniso8601"),
    ],
    "unseen": [
        _project("ftfy", "6.3.1", "ftfy", "tests", "-o", "addopts=", also=("wcwidth",)),
        _project("netaddr", "1.3.0", "netaddr", "netaddr/tests", also=("packaging",)),
        _project("pyhumps", "3.8.0", "humps", "tests"),
        _project("mercantile", "1.2.1", "mercantile", "tests", also=("click", "hypothesis")),
        _project("tabulate", "0.10.0", "tabulate", "test", "-o", "addopts=", also=("wcwidth",)),
    ],
}
_SWAPS = {
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In,
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.And: ast.Or, ast.Or: ast.And,
}  # fmt: skip
# Appended to a module, it records the calls of one function that can be written as an example.
_RECORDER = """
def _recording(function):
    import ast, functools
    from builtins import map, open, print, repr  # The module may have its own.
    @functools.wraps(function)
    def wrapper(*args, **keywords):
        call = ", ".join([*map(repr, args), *(f"{{k}}={{v!r}}" for k, v in keywords.items())])
        result = function(*args, **keywords)
        try:
            ast.literal_eval(f"{{args!r}}, {{keywords!r}}, {{result!r}}")
            with open({log!r}, "a", encoding="utf-8") as log:
                print(f"{name}({{call}}) == {{result!r}}", file=log)
        except (ValueError, SyntaxError):
            pass
        return result
    return wrapper
{name} = _recording({name})
"""


@dataclass(frozen=True)
class Task:
    project: corpus.Project
    path: str
    name: str
    text: str  # of the file, with the bug or the blank
    kind: str
    planted: str = ""
    test: str = ""
    failure: str = ""  # the test's code and error
    example: str = ""


def functions(text):
    for node in ast.parse(text).body:
        for each in node.body if isinstance(node, ast.ClassDef) else [node]:
            if isinstance(each, ast.FunctionDef):
                yield (f"{node.name}.{each.name}" if each is not node else node.name), each


def find(text, name):
    return dict(functions(text))[name]


def _drawn(project, seed):
    """Yield the project's functions in a seeded order, again and again."""
    texts = {p: (project.home / p).read_text("utf-8") for p in corpus.fetch(project).sources()}
    every = [
        (p, text, *each) for p, text in texts.items() for each in dict(functions(text)).items()
    ]
    for turn in count():
        yield from random.Random(f"{seed} {turn}").sample(every, len(every))


def _replaced(text, node, new):
    lines = text.splitlines(keepends=True)
    line = lines[node.lineno - 1].encode()
    lines[node.lineno - 1] = (
        line[: node.col_offset].decode() + new + line[node.end_col_offset :].decode()
    )
    if new == "pass" and lines[node.lineno - 1].strip() == new:
        without = "".join(lines[: node.lineno - 1] + lines[node.lineno :])
        with contextlib.suppress(SyntaxError):
            ast.parse(without)
            return without  # A `pass` would show where the statement was.
    return "".join(lines)


def _small(node, names):
    """A wrong operator, constant, variable or argument order, or a `not` or a term too many."""
    wrong = copy.deepcopy(node)
    match wrong:
        case ast.Compare(_, [operator]) if type(operator) in _SWAPS:
            wrong.ops = [_SWAPS[type(operator)]()]
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(wrong.op) in _SWAPS:
            wrong.op = _SWAPS[type(wrong.op)]()
        case ast.Constant(bool()):
            wrong.value = not wrong.value
        case ast.Constant(int()):
            wrong.value += 1
        case ast.UnaryOp(ast.Not(), operand):
            wrong = operand
        case ast.Name(name, ast.Load()) if name in names and names[1:]:
            wrong.id = names[names.index(name) - 1]
        case ast.Call(ast.Name("len")):
            wrong = ast.BinOp(wrong, ast.Sub(), ast.Constant(1))
        case ast.Call(_, [first, second]):
            wrong.args = [second, first]
        case _:
            return None
    return wrong


def _large(node, names):
    """Something is missing: a statement, a call, a term, a condition or an argument."""
    match node:
        case ast.Expr(ast.Call()) | ast.AugAssign() | ast.Raise():
            return ast.Pass()
        case ast.Assign([ast.Name(name)], value) if name in ast.unparse(value):
            return ast.Pass()
        case ast.BoolOp(_, [first, *_]) | ast.BinOp(first) | ast.IfExp(_, first):
            return first
        case ast.Call(ast.Attribute(holder), []):
            return holder
        case ast.Call(ast.Name(), [only], []):
            return only
        case ast.Call(called, arguments, [*kept, _]):
            return ast.Call(called, arguments, kept)
    return None


def _first_failure(project, path, text):
    """Return a test that fails and its code with its error, unless the tests pass or hang."""
    with corpus.workspace(project, {path: text}) as (root, _):
        options = ["-x", "--show-capture=no", *corpus.baseline(project)["skip"]]
        run = corpus.run_tests(project, root, *options, timeout=30)
        if not run["failed"] or not all("::" in each for each in run["failed"]):
            return None
        test = run["failed"][0].partition("[")[0]
        file, _, name = test.partition("::")
        source = (root / file).read_text("utf-8")
        node = dict(functions(source)).get(name.replace("::", "."))
        return node and [test, f"{ast.unparse(node)[:3000]}\n# {' '.join(run['errors'][:1])}"]


def bugs(set_name, seed):
    streams = [(project, _drawn(project, seed)) for project in SETS[set_name]]
    chance = random.Random(seed)
    for number in count():
        kind, plant = (("small", _small), ("large", _large))[number % 2]
        project, stream = streams[number // 2 % len(streams)]
        for path, text, name, function in stream:
            taken = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
            nodes = [n for s in function.body for n in ast.walk(s) if hasattr(n, "lineno")]
            stored = [n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
            names = list(dict.fromkeys(taken + stored))
            sites = [(n, w) for n in nodes if n.lineno == n.end_lineno and (w := plant(n, names))]
            if not sites:
                continue
            node, wrong = chance.choice(sites)
            broken = _replaced(text, node, ast.unparse(wrong))
            try:
                ast.parse(broken)
            except SyntaxError:
                continue
            key = ("bug", project, broken)
            if failure := corpus.remembered(key, lambda: _first_failure(project, path, broken)):  # noqa: B023
                planted = f"`{ast.unparse(node)}` became `{ast.unparse(wrong)}`"
                yield Task(project, path, name, broken, kind, planted, *failure)
                break


def _blankable(project):
    """Yield the short, documented functions that a test calls by name."""
    tests = "".join(each.read_text("utf-8") for each in project.home.rglob("test_*.py"))
    for path in project.sources():
        text = (project.home / path).read_text("utf-8")
        for name, node in dict(functions(text)).items():
            if "." in name or node.decorator_list or not node.body[1:] or f"{name}(" not in tests:
                continue
            is_short = node.end_lineno - node.body[1].lineno < 15
            if is_short and 0 < len(ast.get_docstring(node) or "") < 900:
                yield path, name, node, text


def _examples(project):
    """Return each function's first call in the tests that is short, with no trivial result."""
    with corpus.workspace(project) as (root, _):
        logs = {}
        for number, (path, name, _, _) in enumerate(_blankable(project)):
            logs[f"{path}::{name}"] = log = root / f"calls-{number}.txt"
            log.touch()
            with (root / path).open("a", encoding="utf-8") as module:
                module.write(_RECORDER.format(name=name, log=str(log)))
        corpus.run_tests(project, root)
        made = {
            key: dict.fromkeys(log.read_text("utf-8").splitlines()) for key, log in logs.items()
        }
    trivial = re.compile(r"== (None|''|\[\])$")
    return {
        key: next((c for c in calls if len(c) < 120 and not trivial.search(c)), None)
        for key, calls in made.items()
        if len(calls) > 1
    }


def _blanked(project, seed):
    examples = corpus.remembered(("examples", project), lambda: _examples(project))
    every = list(_blankable(project))
    for path, name, node, text in random.Random(seed).sample(every, len(every)):
        if example := examples.get(f"{path}::{name}"):
            lines = text.splitlines(keepends=True)
            lines[node.body[0].end_lineno : node.end_lineno] = [STUB]
            yield Task(project, path, name, "".join(lines), "blank", example=example)


def blanks(set_name, seed):
    """The projects take turns, so that the largest does not decide the figure."""
    streams = [_blanked(corpus.fetch(project), seed) for project in SETS[set_name]]
    return (task for turn in zip_longest(*streams) for task in turn if task)
