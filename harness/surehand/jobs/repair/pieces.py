"""The code of a module that would also run in one of its functions.

Most code that a repair needs stands elsewhere in the module already, so it is taken from there.
"""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from surehand.jobs.repair.cheats import read_names
from surehand.jobs.repair.mutations import operand
from surehand.syntax.nodes import (
    FunctionNode,
    blocks_of,
    defaults_of,
    dotted,
    last_line,
    last_name,
    parameters_of,
)
from surehand.syntax.targets import Definition

_SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.BitOr: "|"}
_MOST_PIECES = 40  # of each kind
_MOST_VARIABLES = 8
_COLLECT = ("append", "extend", "update", "add")


class Pieces:
    """Each kind of piece is listed with the commonest first, and among equals the nearest."""

    def __init__(self, function: Definition) -> None:
        self._function, self._document = function, function.document
        self._own, everything = local_names(function.node), list(ast.walk(function.module))
        self._donors = [each for each in everything if isinstance(each, FunctionNode)]
        self._donors.sort(key=lambda each: abs(each.lineno - function.node.lineno))
        self._foreign: dict[ast.AST, set[str]] = {}  # the variables there that do not exist here
        for donor in self._donors:
            foreign = local_names(donor) - self._own
            self._foreign |= {node: foreign for each in donor.body for node in ast.walk(each)}
        imported = {n.asname or n.name for n in everything if isinstance(n, ast.alias)}
        unused = sorted(filter(str.isidentifier, imported - read_names(function.module)))
        self.unread_own = self._own - read_names(function.node) - {"self", "cls", "_"}
        self.unread = self.unread_own.union(unused)
        self.calls = [f"{name}({{}})" for name in unused[:_MOST_PIECES]] + _commonest(self._calls())
        unread = (f"{sign} {n}" for n in sorted(self.unread_own) for sign in ("+", "or", "and"))
        self.terms = [*unread, *_commonest(self._terms())]
        variables = sorted(self._own, key=lambda name: (name not in self.unread, name))
        self.variables = variables[:_MOST_VARIABLES]
        self.statements = self._statements()
        self.statements |= {each: set() for each in self._uses_of_unread()}
        of_class = (node for owner in function.owners[-1:] for node in ast.walk(owner))
        self._words_of_class = sorted(set(map(last_name, of_class)))

    def arguments(self, call: ast.Call) -> Iterator[str]:
        """Yield the arguments that a call may lack."""
        for name in sorted(self.unread_own):
            yield from (f"{key}={name}" for key in dict.fromkeys([name, *name.split("_")]) if key)
            yield from (f"**{name}", *(name, f"*{name}") * (not call.keywords))
        called = last_name(call)
        others = (n for n in self._foreign if isinstance(n, ast.Call) and last_name(n) == called)
        keywords = [each for other in others for each in other.keywords]
        yield from (self._document.source(each) for each in keywords if self._fits(each))
        defaults = {
            name: default
            for function in self._donors
            if function.name == called
            for name, default in defaults_of(function.args).items()
        }
        for cls in (c for c in self._function.module.body if getattr(c, "name", "") == called):
            for name in (dotted(each.target) for each in _declarations(cls)):
                yield f"{name}={name}" if name in self._own else f"{name}=self.{name}"
        for name, default in defaults.items():
            if isinstance(default, ast.Constant) and isinstance(default.value, bool):
                yield f"{name}={not default.value}"
        for name in dict.fromkeys([*defaults, *(each.arg for each in keywords if each.arg)]):
            yield from [f"{name}={name}"] * (name in self._own)
            # Keywords come in families, as in `years=self.years * 2, months=self.months * 2`.
            siblings = ((each.arg, self._document.source(each)) for each in call.keywords)
            yield from (text.replace(key, name) for key, text in siblings if key)

    def rebindings(self, reader: ast.AST) -> dict[str, set[str]]:
        """Return, as statements, ways to convert or fill in a parameter that the code reads."""
        parameters = {each.arg for each in parameters_of(vars(self._function.node)["args"])}
        found: list[str] = []
        for name in sorted(parameters.intersection(read_names(reader)) - {"self", "cls"}):
            usual = [f"self.{each}" for each in self._words_of_class if each.endswith(name)]
            values = [*usual, *(f"{name} or {each}" for each in usual)]
            values += (each.format(name) for each in self.calls)
            found += (f"{name} = {value}" for value in values if value not in self.statements)
        return {each: set() for each in found}

    def _calls(self) -> Iterator[str]:
        """Yield each way to call something with one value, which `{}` stands for."""
        for node in self._foreign:
            match node:
                case ast.Call(ast.Attribute(_, method), [], []):
                    yield f"{{}}.{method}()"
                case ast.Call(called, [_], []) if dotted(called) and self._fits(called):
                    yield f"{dotted(called)}({{}})"
        for helper in (each for each in self._donors if not each.name.endswith("__")):
            required = [p.arg for p in helper.args.args if p.arg not in defaults_of(helper.args)]
            if required == ["self"]:
                yield f"{{}}.{helper.name}()"
            elif len(required) == 1 and helper in self._function.module.body:
                yield f"{helper.name}({{}})"
            elif len(required) == 2 and any(helper in c.body for c in self._function.owners[-1:]):
                yield f"{required[0]}.{helper.name}({{}})"

    def _terms(self) -> Iterator[str]:
        for node in self._foreign:
            match node:
                case ast.BinOp(_, sign, term) if type(sign) in _SIGNS and self._fits(term):
                    yield f"{_SIGNS[type(sign)]} {operand(self._document, term)}"
                case ast.BoolOp(word, terms):
                    for term in filter(self._fits, terms):
                        text = self._document.source(term)
                        text = f"({text})" if isinstance(term, ast.BoolOp | ast.IfExp) else text
                        yield f"{'and' if isinstance(word, ast.And) else 'or'} {text}"

    def _statements(self) -> dict[str, set[str]]:
        """Return each one-line statement, with the statements that it stands next to."""
        found, beside = list[str](), defaultdict[str, set[str]](set)
        for holder in (*self._donors, *self._foreign):
            for block in blocks_of(holder):
                for index, node in enumerate(block):
                    if is_step(node) and self._fits(node):
                        found.append(text := self._document.source(node))
                        near = [*block[index - 1 : index], *block[index + 1 : index + 2]]
                        beside[text].update(map(self._document.source, near))
        return {text: beside[text] for text in _commonest(found)}

    def _uses_of_unread(self) -> Iterator[str]:
        """Yield the calls that would collect a value which nothing reads, or hand it on."""
        node = self._function.node
        nodes = list(ast.walk(node))
        returned = (each.value for each in nodes if isinstance(each, ast.Return) and each.value)
        members = [each for each in nodes if isinstance(each, ast.Attribute)]
        names = map(dotted, [*returned, *(each.value for each in members), *members])
        owners = [*filter(None, dict.fromkeys(names))][:_MOST_VARIABLES]
        for name, owner, method in product(sorted(self.unread_own), owners, (*_COLLECT, node.name)):
            yield f"{owner}.{method}({name})"

    def _fits(self, node: ast.stmt | ast.expr | ast.keyword) -> bool:
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        return node.lineno == last_line(node) and not names & self._foreign[node]


def _declarations(cls: ast.stmt) -> list[ast.AnnAssign]:
    return [each for each in ast.iter_child_nodes(cls) if isinstance(each, ast.AnnAssign)]


def is_step(node: ast.AST) -> bool:
    """Whether it is a statement that could be forgotten with no syntax error."""
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    return is_call or isinstance(node, ast.Assign | ast.AugAssign | ast.Raise)


def local_names(function: ast.AST) -> set[str]:
    names = set[str]()
    for node in ast.walk(function):
        match node:
            case ast.arg(name) | ast.Name(name, ast.Store()) | ast.ExceptHandler(_, str(name)):
                names.add(name)
    return names


def _commonest(pieces: Iterable[str]) -> list[str]:
    return [piece for piece, _ in Counter(pieces).most_common(_MOST_PIECES)]
