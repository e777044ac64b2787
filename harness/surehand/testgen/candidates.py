"""Candidate values for a parameter, as source text, the most plausible first."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import zip_longest

from surehand.syntax.imports import Import
from surehand.syntax.nodes import FunctionNode, dotted, last_name
from surehand.syntax.parsing import expression
from surehand.syntax.unparsing import unparse
from surehand.testgen import seed_values
from surehand.testgen.call_examples import in_doctests, in_project
from surehand.testgen.classes import Blueprint
from surehand.testgen.constants import Constants
from surehand.testgen.guessing import guess
from surehand.testgen.input_mutation import literal
from surehand.testgen.project_values import ProjectValues
from surehand.testgen.stand_ins import MOCK, StandIns, variations
from surehand.testgen.subject import Parameter, parameters, written_arguments
from surehand.testgen.vocabulary import Namespace

_DEEPEST = 4
_NOT_FINITE = ["float('inf')", "float('nan')", "float('-inf')"]
_SEQUENCES = {"list", "sequence", "mutablesequence", "iterable", "collection", "container", "sized"}
_SETS = {"set", "abstractset", "mutableset"}
_MAPPINGS = {"dict", "mapping", "mutablemapping"}
_TRANSPARENT = {"Annotated", "Final", "ClassVar", "Required", "NotRequired", "InitVar"}


def interleaved(groups: Iterable[Iterable[str]]) -> list[str]:
    return [*dict.fromkeys(each for turn in zip_longest(*groups) for each in turn if each)]


class Candidates:
    def __init__(self, constants: Constants, subject: ast.AST | None = None) -> None:
        """`subject` is the function under test. It shows what its objects must offer."""
        self.constants, self._subject = constants, subject
        self._project: ProjectValues | None = None

    def project(self, home: Namespace) -> ProjectValues:
        plain = partial(self.plain, home=home)
        self._project = self._project or ProjectValues(home.vocabulary, self.constants.words, plain)
        return self._project

    def stand_ins(self, home: Namespace, function: ast.AST | None = None) -> StandIns:
        functions = dict.fromkeys(filter(None, [function, self._subject]))
        return StandIns(functions, home.vocabulary, partial(self.plain, home=home))

    def plain(self, annotation: str, name: str, home: Namespace) -> list[str]:
        return self.of_type(expression(annotation), name, home, _DEEPEST - 2)

    def of_attribute(self, written: str, home: Namespace) -> list[str]:
        """Return values for something that the subject reads, such as `self.request`."""
        name, shapes = written.rpartition(".")[2], self.stand_ins(home)
        real = [*self.project(home).fixtures_for(name, ""), *self.project(home).by_name(name)]
        uses = shapes.reads_of(written)
        made = shapes.values(uses, name) if uses or name in ("kwargs", "session") else []
        return [*real[:4], *interleaved([real[4:], made or ["mock.Mock()"]])]

    def of_parameter(
        self, parameter: Parameter, home: Namespace, function: ast.AST | None, depth: int = 0
    ) -> list[str]:
        annotation = parameter.annotation
        if is_guessed := annotation is None or last_name(annotation) in ("Any", "object"):
            annotation = expression(guess(parameter, function))
        values = self.of_type(annotation, parameter.name, home, depth)
        if self._subject and parameter.kind == "double star":
            shapes = self.stand_ins(home, function)
            if shapes.has_keys(uses := shapes.reads_of(parameter.name)):
                return shapes.values(uses, parameter.name)
        elif self._subject and parameter.kind != "star":
            is_loose = is_guessed or (bool(values) and values[0].startswith("{"))
            if not is_guessed and not set(values) - {"None"}:
                values = [*self._for_unbuilt(parameter, home, function, depth), *values]
            elif depth < 3 and is_loose:
                values = self._with_objects(parameter, home, function, values)
            elif depth < 3 and not any(literal(value) not in (..., None) for value in values[:2]):
                kind = last_name(annotation)
                values = [*self.project(home).fixtures_for(parameter.name, kind), *values]
        if values and isinstance(literal(values[0]), str) and last_name(annotation) != "Literal":
            values = [*dict.fromkeys([*_documented(parameter.name, function), *values])]
        if parameter.kind == "star":
            return [f"({', '.join(items)},)" for items in _samples(values) if items]
        if parameter.kind == "double star":
            return [f"{{'extra': {value}}}" for value in values[:1]]
        default = unparse(parameter.default) if parameter.default else None
        return [value for value in values if value != default]

    def _requests(self, home: Namespace) -> list[str]:
        shapes = self.stand_ins(home)
        uses = shapes.reads_of("request.GET", "request.POST")
        is_keyed = shapes.has_keys(uses) and not shapes.is_object(uses)
        return self.project(home).requests(shapes.values(uses, "data") if is_keyed else ())

    def _for_unbuilt(
        self, parameter: Parameter, home: Namespace, function: ast.AST | None, depth: int
    ) -> list[str]:
        """Return what can stand for an annotated class that cannot be built."""
        name, shapes, project = parameter.name, self.stand_ins(home, function), self.project(home)
        words = re.findall(r"[\w.]*\b[A-Z]\w*", unparse(parameter.annotation or ast.Pass()))
        kind = next((word for word in words if not word.endswith(("Optional", "Union"))), "")
        real = project.fixtures_for(name, kind.rpartition(".")[2]) if depth < 3 else []
        real += project.by_name(name)[:12] if depth < 3 else []
        uses = shapes.reads_of(name)
        made = shapes.values(uses, name)[:12] if shapes.is_object(uses) else []
        if not home.vocabulary.learn(MOCK):
            return real
        node = expression(kind)
        is_class = node and home.mro(kind) and home.vocabulary.admits(node, home)
        mocks = [f"mock.Mock(spec={kind})"] * bool(is_class) + ["mock.MagicMock()"]
        return [*real[:2], *interleaved([real[2:], made, mocks])]

    def _with_objects(
        self, parameter: Parameter, home: Namespace, function: ast.AST | None, plain: list[str]
    ) -> list[str]:
        """Add objects to the guesses for a parameter, where its name or its use calls for them."""
        name, shapes, project = parameter.name, self.stand_ins(home, function), self.project(home)
        uses, is_application = shapes.reads_of(name), bool(home.vocabulary.surroundings.libraries)
        is_object, guessed = shapes.is_object(uses), guess(parameter, function)
        if not is_object and guessed not in ("Any", "Callable"):
            # A dictionary is best built from the keys that the code looks up.
            is_keyed = shapes.has_keys(uses) and "DataFrame" not in "".join(plain[:1])
            return [*(shapes.values(uses, name)[:12] if is_keyed else ()), *plain]
        if name == "request" and (requests := self._requests(home)):
            return [*project.fixtures_for(name, ""), *requests]
        real = [*project.fixtures_for(name, ""), *project.by_name(name)]
        found = home.lookup(name.title().replace("_", "")) if is_object and not real else None
        if found and isinstance(found[1], ast.ClassDef):
            real = self.instances(found[0], found[1], 2)
        if is_object or (is_application and guessed == "Callable"):
            made = shapes.values(uses, name)
            return [*real[:2], *interleaved([real[2:], made]), *plain[: 0 if real else 30]]
        if not is_application or not home.vocabulary.learn(MOCK):
            return [*real, *plain]
        words = self._scalars("str", name)[:1]
        return real or interleaved([[*["None"] * (not uses), *words, "mock.MagicMock()"], plain])

    def of_type(self, kind: ast.expr | None, name: str, home: Namespace, depth: int) -> list[str]:
        def of(inner: ast.expr | None) -> list[str]:
            return self.of_type(inner, name, home, depth)

        match kind:
            case _ if depth > _DEEPEST:
                return []
            case ast.Constant(None):
                return ["None"]
            case ast.Constant(str(quoted)):
                return of(expression(quoted))
            case ast.BinOp(left, ast.BitOr(), right):
                return _united([of(left), of(right)])
            case None:
                return self._named("Any", [], name, home, depth)
        inner = kind.slice if isinstance(kind, ast.Subscript) else None
        arguments = inner.elts if isinstance(inner, ast.Tuple) else [inner] if inner else []
        word = last_name(kind)
        if word == "Literal":
            return [unparse(each) for each in arguments if home.vocabulary.admits(each, home)]
        if word in ("Union", "Optional"):
            return _united([*map(of, arguments), ["None"] if word == "Optional" else []])
        if word in _TRANSPARENT and arguments:
            return of(arguments[0])
        if isinstance(kind, ast.Name) and word in home.type_parameters:
            return self.of_type(home.type_parameters[word], name, home, depth + 1)
        if found := home.lookup(dotted(kind.value if isinstance(kind, ast.Subscript) else kind)):
            return self._defined(*found, name, depth + 1)
        return self._named(word, arguments, name, home, depth)

    def instances(self, home: Namespace, node: ast.ClassDef, depth: int = 0) -> list[str]:
        """Ways to build one of the project's classes."""
        project = self.project(home)
        inits = (m for m in node.body if isinstance(m, FunctionNode) and m.name == "__init__")
        takes_fields = not any(p.is_required for m in inits for p in parameters(m, is_bound=True))
        models = project.of_class(f"{home.module}.{node.name}", depth) if takes_fields else None
        if models is not None:
            return models
        blueprint = Blueprint.of(home, node)
        if not blueprint or not home.vocabulary.learn(blueprint.imported):
            return []
        name = blueprint.node.name
        if blueprint.members is not None:
            return [f"{name}.{member}" for member in blueprint.members]
        signature = blueprint.signature
        pools = {
            each.name: self.of_parameter(each, blueprint.declared_in, blueprint.init, depth + 1)
            for each in signature
        }
        if pools.get("name") and isinstance(literal(pools["name"][0]), str):
            pools["name"].insert(0, repr(seed_values.texts(f"{name} name")[0]))
        given = []
        if depth < 2:
            documented: list[ast.ClassDef | FunctionNode] = [blueprint.node, *blueprint.methods]
            seen = [
                *(s for d in documented for s in in_doctests(d, blueprint.home, name, signature)),
                *in_project(home.vocabulary, name, signature, "test"),
            ]
            given = [each.given for each in seen if each.is_whole and not each.is_like_ours][:4]
        required = [each.name for each in signature if each.is_required]
        if all(pools[each] for each in required):
            plain, *varied = variations(pools, required)
            given = [*given[:1], plain, *given[1:], *varied[:40]]
        calls = (", ".join(written_arguments(signature, each)) for each in given)
        built = [f"{name}({arguments})" for arguments in calls]
        factories = blueprint.factories if depth < 2 else []
        made = interleaved(self.statements(name, blueprint.home, each) for each in factories)
        return [*dict.fromkeys([*project.factories(name), *built[:2], *made[:4], *built[2:]])]

    def statements(self, holder: str, home: Namespace, method: ast.FunctionDef) -> list[str]:
        """Calls of a method, to make an object or to put it in another state."""
        signature = parameters(method, is_bound=True)
        depth = 2 if method.decorator_list else 1  # a factory may take what it makes
        required = (each for each in signature if each.is_required)
        pools = {each.name: self.of_parameter(each, home, method, depth) for each in required}
        if not all(pools.values()):
            return []
        rows = ({k: pool[turn % len(pool)] for k, pool in pools.items()} for turn in (0, 1))
        calls = (", ".join(written_arguments(signature, row)) for row in rows)
        return [*dict.fromkeys(f"{holder}.{method.name}({arguments})" for arguments in calls)]

    def _defined(self, home: Namespace, node: ast.AST, name: str, depth: int) -> list[str]:
        match node:
            case ast.ClassDef():
                return self.instances(home, node, depth)
            case ast.Call(_, [_, *kinds], keywords):  # TypeVar, NewType
                limit = next(iter([*kinds, *(k.value for k in keywords if k.arg == "bound")]), None)
                return self.of_type(limit, name, home, depth)
        return self.of_type(node, name, home, depth) if isinstance(node, ast.expr) else []

    def _named(
        self, word: str, arguments: list[ast.expr], name: str, home: Namespace, depth: int
    ) -> list[str]:
        def item(index: int, name: str = name) -> list[str]:
            kind = arguments[index] if index < len(arguments) else None
            return self.of_type(kind, name.removesuffix("s"), home, depth + 1)

        lower = word.lower()
        if lower == "tuple" and arguments and unparse(arguments[-1]) != "...":
            pools = [item(index) for index in range(len(arguments))]
            rows = ([p[(turn + i) % len(p)] for i, p in enumerate(pools)] for turn in range(6))
            return [f"({', '.join(row)},)" for row in rows] if all(pools) else []
        if lower in _MAPPINGS:
            keys = item(0, "key") if arguments else [*map(repr, seed_values.texts("key"))]
            return _mappings(keys, item(1), self.constants.texts)
        forms = {"tuple": "({},)", "frozenset": "frozenset({{{}}})", "iterator": "iter([{}])"}
        forms |= dict.fromkeys(_SEQUENCES, "[{}]") | dict.fromkeys(_SETS, "{{{}}}")
        if form := forms.get(lower):
            empty = {"({},)": "()", "{{{}}}": "set()", "frozenset({{{}}})": "frozenset()"}
            return [
                form.format(", ".join(items)) if items else empty.get(form, form.format(""))
                for items in _samples(item(0))
            ]
        if word == "Callable":
            return _callables(arguments, name)
        if (found := seed_values.standard(word)) and home.vocabulary.learn(found[0]):
            has_zone = word == "datetime" and home.vocabulary.learn(Import("datetime", "timezone"))
            return [value for value in found[1] if has_zone or "timezone" not in value]
        if table := seed_values.tables(word, self.constants.texts, self.constants.numbers):
            return table[1] if home.vocabulary.learn(table[0]) else []
        if word in ("HttpRequest", "WSGIRequest"):
            return self._requests(home)
        if word.endswith("User") and (users := self.project(home).by_name("user")):
            return users
        return self._scalars(word, name)

    def _scalars(self, word: str, name: str) -> list[str]:
        numbers, texts = self.constants.numbers, self.constants.texts
        near = [int(n) + step for n in numbers for step in (0, 1, -1)]
        values: list[object]
        match word:
            case "bool":
                values = [True, False]
            case "int" | "PositiveInt" | "SupportsInt" | "SupportsIndex":
                usual = seed_values.integers(name)
                values = [*usual[:7], *near, *usual[7:]]
            case "float" | "Real" | "Number" | "SupportsFloat" | "complex":
                values = [*seed_values.floats(name), *numbers, *near, 3, 1234567]
                return [*dict.fromkeys([*map(repr, values), *_NOT_FINITE])]
            case "str" | "AnyStr" | "Hashable" | "EmailStr" | "SecretStr":
                usual_texts = seed_values.texts(name)
                framed = [f for t in texts if t for f in (f"{t}hello", f"hello{t}", f"a{t}b")]
                values = [*usual_texts[:4], *texts, *usual_texts[4:], *framed[:60]]
            case "bytes" | "bytearray":
                values = [text.encode() for text in ("hello", "", "a b\n", *texts)]
            case "Any" | "object":
                kinds = [self._scalars(k, name) for k in ("int", "str")]
                return [*kinds[0][:3], *interleaved(kinds), "[1, 2, 3]", "None", "2.5", "[]"]
            case "type" | "Type":
                return ["int", "str"]
            case "Exception" | "BaseException":
                return ["ValueError('failed')"]
            case _:
                values = []
        return [*dict.fromkeys(map(repr, values))]


def _documented(name: str, function: ast.AST | None) -> list[str]:
    """The words in quotes where the docstring describes this parameter."""
    docstring = ast.get_docstring(function) if isinstance(function, FunctionNode) else None
    entry = re.search(rf"(?m)^\s*(?::param )?{name}(?: \(.*?\))?:(.*)", docstring or "")
    return [repr(word) for word in re.findall(r"[\"']([\w-]+)[\"']", entry[1] if entry else "")]


def _united(pools: list[list[str]]) -> list[str]:
    """The first type leads, and None never does."""
    pools = sorted(filter(None, pools), key=lambda pool: pool == ["None"])
    return [*dict.fromkeys([*pools[0][:2], *interleaved(pools)])] if pools else []


def _samples(items: list[str]) -> Iterator[list[str]]:
    """Several, none, one, repeats and other orders."""
    usual = [item for item in items if item not in ("''", "None", "0")] or items
    if not usual:
        yield []
        return
    a, b, c, d, e = (usual * 5)[:5]
    yield from ([a, c, b], [], [a], [a, b], [c, b, a, e, d], [a, a, b], [c, b, a, a, d, b, e])
    yield from ([a, item, b] for item in items[:12] if item not in (a, b, c))
    yield from ([item] for item in items[1:30])


def _mappings(keys: list[str], values: list[str], named: list[str]) -> list[str]:
    if not keys or not values:
        return ["{}"]
    fields = [repr(text) for text in named if text.isidentifier()][:5] if keys[0][0] == "'" else []
    rows = [zip(keys[:2], values, strict=False), (), zip(keys[:1], values[1:], strict=False)]
    rows += [zip(fields, (values * 9)[turn:], strict=False) for turn in range(4) if fields]
    rows += [[(key, values[0])] for key in keys[2:8]]
    return [*dict.fromkeys("{" + ", ".join(f"{k}: {v}" for k, v in row) + "}" for row in rows)]


def _callables(arguments: list[ast.expr], name: str) -> list[str]:
    is_predicate = name.startswith(("pred", "cond")) or "bool" in map(last_name, arguments[1:])
    unary = [*seed_values.PREDICATES] if is_predicate else []
    unary += seed_values.FUNCTIONS[1]
    match arguments:
        case [ast.List(taken), _]:
            return unary if len(taken) == 1 else seed_values.FUNCTIONS.get(len(taken), [])
    return [
        *unary,
        *seed_values.FUNCTIONS[2],
        *seed_values.FUNCTIONS[0],
        *seed_values.PREDICATES[:2],
    ]
