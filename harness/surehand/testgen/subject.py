"""The function under study, and how a call to it is written."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from surehand.runner.calls import Call, names_in
from surehand.syntax.nodes import FunctionNode, decorator_names, defaults_of, own_nodes
from surehand.syntax.targets import Definition
from surehand.syntax.unparsing import unparse

# A source text for each parameter that is given, in the order of the signature.
Inputs = tuple[tuple[str, str], ...]
RECEIVER, HISTORY = "<receiver>", "<history>"  # the object, and the statements run on it first
# Other names in angle brackets are pins. Their lines run before the rest, or after if named so.
LATE = "<then "

_OPERATORS = {
    "__len__": "len({})", "__str__": "str({})", "__repr__": "repr({})", "__bool__": "bool({})",
    "__iter__": "iter({})", "__getitem__": "{}[{}]", "__contains__": "{1} in {0}",
    "__eq__": "{} == {}", "__lt__": "{} < {}", "__le__": "{} <= {}", "__gt__": "{} > {}",
    "__add__": "{} + {}", "__sub__": "{} - {}", "__mul__": "{} * {}", "__neg__": "-{}",
}  # fmt: skip
_PATH = re.compile(r"(\w+)((?:\.[^\W_]\w*|\['[\w -]+'\])+)")
_TAKEN = {"result", "request", "capsys", "pytest", "expected", "self", "islice", "asyncio", "mock"}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Literal["positional", "named", "keyword", "star", "double star"] = "named"
    annotation: ast.expr | None = None
    default: ast.expr | None = None

    @property
    def is_required(self) -> bool:
        return self.default is None and "star" not in self.kind


def parameters(function: FunctionNode, *, is_bound: bool) -> list[Parameter]:
    written, defaults = function.args, defaults_of(function.args)
    groups = {
        "positional": written.posonlyargs, "named": written.args, "star": [written.vararg],
        "keyword": written.kwonlyargs, "double star": [written.kwarg],
    }  # fmt: skip
    found = [
        Parameter(each.arg, kind, each.annotation, defaults.get(each.arg))  # type: ignore[arg-type]
        for kind, group in groups.items()
        for each in group  # type: ignore[attr-defined]
        if each
    ]
    return found[1:] if is_bound and found and found[0].kind != "star" else found


def written_arguments(signature: list[Parameter], given: Mapping[str, str]) -> list[str]:
    """Required arguments go by position, and optional ones by name where Python allows."""
    forced = [i for i, p in enumerate(signature) if p.kind in ("positional", "star")]
    last_forced = max((i for i in forced if signature[i].name in given), default=-1)
    written = []
    for index, parameter in enumerate(signature):
        source = given.get(parameter.name)
        if source is None:
            if index < last_forced and parameter.default:
                written.append(unparse(parameter.default))
        elif "star" in parameter.kind:
            written.append(("*" if parameter.kind == "star" else "**") + source)
        elif index <= last_forced or (parameter.is_required and parameter.kind == "named"):
            written.append(source)
        else:
            written.append(f"{parameter.name}={source}")
    return written


def bind(signature: list[Parameter], call: ast.Call) -> dict[str, ast.expr]:
    """Which expression each parameter gets. Nothing, if the call does not fit."""
    if any(isinstance(each, ast.Starred) for each in call.args):
        return {}
    slots = [p.name for p in signature if p.kind in ("positional", "named")]
    bound = dict(zip(slots, call.args, strict=False))
    if extra := call.args[len(slots) :]:
        if not (star := next((p for p in signature if p.kind == "star"), None)):
            return {}
        bound[star.name] = ast.Tuple(extra, ast.Load())
    names = {p.name for p in signature}
    return bound | {each.arg: each.value for each in call.keywords if each.arg in names}


def is_pin(name: str) -> bool:
    return name.startswith("<") and name not in (RECEIVER, HISTORY)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


@dataclass(frozen=True)
class Subject:
    definition: Definition

    @property
    def node(self) -> FunctionNode:
        assert isinstance(self.definition.node, FunctionNode)
        return self.definition.node

    @property
    def owner(self) -> str:
        return ".".join(owner.name for owner in self.definition.owners)

    @cached_property
    def kind(self) -> Literal["function", "method", "property", "constructor", "static"]:
        decorators = set(decorator_names(self.node))
        if not self.owner:
            return "function"
        if self.node.name in ("__init__", "__new__"):
            return "constructor"
        if decorators & {"staticmethod", "classmethod"}:
            return "static"
        return "property" if decorators & {"property", "cached_property"} else "method"

    @property
    def has_receiver(self) -> bool:
        return self.kind in ("method", "property")

    @cached_property
    def signature(self) -> list[Parameter]:
        is_bound = bool(self.owner) and "staticmethod" not in decorator_names(self.node)
        return parameters(self.node, is_bound=is_bound)

    @cached_property
    def returns_value(self) -> bool:
        return self.kind == "constructor" or any(
            isinstance(node, ast.Yield | ast.YieldFrom)
            or (isinstance(node, ast.Return) and node.value)
            for node in own_nodes(self.node)
        )

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", unparse(self.node)))

    @property
    def called_as(self) -> str:
        """The last word before the brackets of a call."""
        return self.definition.owners[-1].name if self.kind == "constructor" else self.node.name

    def inputs(self, given: Mapping[str, str]) -> Inputs:
        names = [RECEIVER, HISTORY, *(parameter.name for parameter in self.signature)]
        pins = sorted(filter(is_pin, given))
        late = sorted((pin for pin in pins if pin.startswith(LATE)), key=lambda p: p.count("."))
        names = [*(pin for pin in pins if pin not in late), *names, *late]
        return tuple((name, given[name]) for name in names if name in given)

    def variable(self, name: str) -> str:
        """What a test calls this input, so that it hides nothing that the test needs."""
        others = {parameter.name for parameter in self.signature} - {name}
        if name == RECEIVER:
            name = snake_case(self.definition.owners[-1].name).strip("_")
        plain = name.strip("_") or "value"
        is_taken = plain in _TAKEN | others or plain == self.definition.name.partition(".")[0]
        is_reserved = keyword.iskeyword(plain) or hasattr(builtins, plain)
        return f"{plain}_" if is_taken or is_reserved else plain

    def call(self, inputs: Inputs, *, inline: bool = False) -> Call:
        """Each input gets a variable, unless that would read worse or hide a name in use."""
        arrange, given, watched = [], {}, list(self._assigned)
        for index, (name, source) in enumerate(inputs):
            if name == HISTORY or is_pin(name):
                lines = source.split("\n")
                watched += [line[6:] for line in lines if line.startswith("watch ")]
                arrange += [("", line) for line in lines if not line.startswith("watch ")]
                continue
            variable = self.variable(name)
            # What follows on from a variable is meant to name it. Anything else means another.
            others = (s for n, s in inputs[index:] if n != HISTORY and not n.startswith(LATE))
            hides = any(variable in names_in(other) for other in others if other != source)
            hides = hides or bool(re.search(rf"(?<![\w.'\"]){variable}[.(]", source))
            is_needed = any(variable in names_in(s) for n, s in inputs if n.startswith(LATE))
            is_inline = inline or hides or source.startswith("lambda")
            if name != RECEIVER and is_inline and not is_needed:
                given[name] = source
            else:
                arrange.append((variable, source))
                given[name] = variable
        return Call(self._act(given), tuple(arrange), tuple(watched))

    @cached_property
    def _assigned(self) -> list[str]:
        """What the body stores to, inside `self` or an argument, as a test would write it."""
        roots = {each.name: self.variable(each.name) for each in self.signature}
        if self.has_receiver or self.kind == "constructor":
            roots["self"] = self.variable(RECEIVER) if self.has_receiver else "result"
        stores = (n for n in own_nodes(self.node) if isinstance(getattr(n, "ctx", 0), ast.Store))
        found = (_PATH.fullmatch(unparse(node)) for node in stores)
        return [*dict.fromkeys(roots[m[1]] + m[2] for m in found if m and m[1] in roots)]

    def _act(self, given: dict[str, str]) -> str:
        name, arguments = self.node.name, written_arguments(self.signature, given)
        holder = given.get(RECEIVER, self.owner)
        if self.kind == "property":
            return f"{holder}.{name}"
        if self.kind == "method" and _OPERATORS.get(name, "").count("{") == len(arguments) + 1:
            return _OPERATORS[name].format(holder, *arguments)
        if self.kind == "constructor" or name == "__call__":
            return f"{holder}({', '.join(arguments)})"
        return f"{holder}{'.' if holder else ''}{name}({', '.join(arguments)})"


def is_callable_form(definition: Definition) -> bool:
    """False for an overload's stub, and for a property's setter and deleter."""
    hidden = {"overload", "setter", "deleter"}
    return isinstance(definition.node, FunctionNode) and hidden.isdisjoint(
        decorator_names(definition.node)
    )
