"""The change that was asked for, and what it makes of one definition's parameters."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from surehand.frameworks.pytest.fixtures import fixture_name
from surehand.jobs.signature.lists import Item, List
from surehand.refactor.calls import positional_names
from surehand.refactor.draft import Draft
from surehand.refactor.imports import Imports
from surehand.refactor.registration import opaque_decorators
from surehand.refactor.source import Source, walk
from surehand.semantic.namespaces import BUILTINS
from surehand.syntax.imports import Import
from surehand.syntax.nodes import (
    FunctionNode,
    decorator_names,
    defaults_of,
    last_name,
    parameters_of,
    string_value,
)
from surehand.syntax.parsing import expression, parse_text
from surehand.syntax.unparsing import unparse
from surehand.workspace.edits import Edit
from surehand.workspace.layout import is_test_file
from surehand.workspace.listing import patterns
from surehand.workspace.outcome import Failure

_OPEN = r"(?!.*(?:\"{3}|'{3}))"  # the line does not close the docstring
_TYPING = ("Any", "Optional", "Union", "Callable", "Literal", "Iterable", "Sequence", "Mapping")


def _parsed(text: str) -> ast.arguments | None:
    try:
        match parse_text(f"def _({text}\n): pass").body:
            case [ast.FunctionDef(args=arguments, body=[ast.Pass()], returns=None)]:
                return arguments
    except SyntaxError:
        pass
    return None


@dataclass(frozen=True)
class Change:
    added: dict[str, str]  # each name with its declaration
    removed: tuple[str, ...]
    order: tuple[str, ...]
    passes: dict[str, str]  # each name with the expression to pass
    pass_in: tuple[str, ...]

    @classmethod
    def parse(
        cls, add: Sequence[str], remove: Sequence[str], order: str, passes: Sequence[str],
        pass_in: Sequence[str],
    ) -> Change:  # fmt: skip
        added, values = {}, {}
        for text in add:
            arguments = _parsed(text) if "\n" not in text else None
            if (
                not arguments
                or len(arguments.args + arguments.kwonlyargs) != 1
                or len(parameters_of(arguments)) != 1
                or not _parsed(f"{text}, **_")
            ):
                raise Failure(f"`{text}` is not one parameter. Write it as in 'log: bool = False'.")
            added[parameters_of(arguments)[0].arg] = text.strip()
        for text in passes:
            match expression(f"_({text})"):
                case ast.Call(ast.Name(), [], [ast.keyword(str(name))]) if "\n" not in text:
                    values[name] = text.partition("=")[2].strip(" ,")
                case _:
                    raise Failure(f"`{text}` is not one argument. Write it as in 'log=True'.")
        if not (added or remove or order or values):
            raise Failure("Say what to change, with --add, --remove, --order or --pass.")
        if pass_in and not values:
            raise Failure("--pass-in needs --pass.")
        return cls(
            added, tuple(remove), tuple(re.findall(r"[^\s,]+", order)), values, tuple(pass_in)
        )

    def passed_in(self, path: str) -> dict[str, str]:
        """Patterns that only exclude start from every file."""
        rules = (
            ("*", *self.pass_in) if all(p.startswith("!") for p in self.pass_in) else self.pass_in
        )
        return self.passes if patterns(rules).match_file(path) else {}


class Reshaped:
    """One definition, before and after. An override's own names count by their position."""

    def __init__(
        self, source: Source, node: FunctionNode, change: Change, main: Reshaped | None = None
    ) -> None:
        self.source, self.node, self.change, self.old = source, node, change, node.args
        is_method = isinstance(source.parent(node), ast.ClassDef)
        self.has_receiver = is_method and "staticmethod" not in decorator_names(node)
        own = positional_names(self.old)[self.has_receiver :]
        every = own + [each.arg for each in self.old.kwonlyargs]
        theirs = positional_names(main.old)[main.has_receiver :] if main else []
        self.names = {
            a: b for a, b in zip(theirs, own, strict=False) if a not in every and b not in theirs
        }
        self._list = List.of_parameters(source, node)
        self.forwards = bool(main and self.old.vararg and self.old.kwarg and not every)
        self.removed = [self.names.get(each, each) for each in change.removed]
        if not main:
            self._require_known(every)
        self.items = self._list.items if self.forwards else self._reshaped(every, is_main=not main)
        new = _parsed(", ".join(each.text for each in self.items))
        if not new:
            raise source.refusal(
                node, "A parameter without a default would follow one that has one."
            )
        self.new = new

    @property
    def breaks_calls(self) -> bool:
        """Whether a call that fits the old parameters may mean something else to the new."""
        old, new = positional_names(self.old), positional_names(self.new)
        required = set(self.change.added) - defaults_of(self.new).keys()
        return not self.forwards and bool(self.removed or required or new[: len(old)] != old)

    @property
    def captured(self) -> set[str]:
        """The keywords that went to `**kwargs`, and will go to a new parameter."""
        old, new = ({each.arg for each in parameters_of(a)} for a in (self.old, self.new))
        return new - old if self.old.kwarg else set()

    @property
    def capture(self) -> str:
        return f"The new parameter would keep this out of the keywords of `{self.node.name}`."

    def require_in_step(self, draft: Draft, main: Reshaped) -> None:
        """An override that takes some of the parameters as `*args` may rely on their places."""
        rest, count = self.old.vararg, len(positional_names(self.old))
        if rest and main.breaks_calls and count < len(positional_names(main.old)):
            uses = self.source.names(rest.arg, self.node)
            is_read = not all(isinstance(self.source.parent(each), ast.Starred) for each in uses)
            kept = count == self.has_receiver or (
                positional_names(main.old)[:count] == positional_names(main.new)[:count]
            )
            if is_read or not kept:
                draft.doubt_at(self.source, rest, "This takes the arguments by their old places.")

    def _require_known(self, every: list[str]) -> None:
        change, name = self.change, self.node.name
        for each in (*change.removed, *change.order, *change.passes):
            is_caught = self.old.kwarg and each in change.passes
            if each not in every and each not in change.added and not is_caught:
                raise self.source.refusal(
                    self.node,
                    f"`{name}` has no parameter `{each}`. It has: {', '.join(every) or 'none'}.",
                )
        wanted = [each for each in (*every, *change.added) if each not in change.removed]
        positional = {each for each in wanted if each in positional_names(self.old)}
        is_listed = positional <= {*change.order} <= {*wanted} and len({*change.order}) == len(
            change.order
        )
        if change.order and not is_listed:
            raise self.source.refusal(
                self.node, f"--order must list each of these once: {', '.join(wanted)}."
            )
        for each in change.added:
            if each in every and each not in change.removed:
                raise self.source.refusal(self.node, f"`{name}` has a parameter `{each}` already.")

    def _reshaped(self, every: list[str], *, is_main: bool) -> list[Item]:
        source, node, change = self.source, self.node, self.change
        items = [each for each in self._list.items if each.name not in self.removed]
        for name, declaration in change.added.items():
            if name in every and name not in self.removed:
                continue
            for each in (n for s in node.body for n in ast.walk(s) if getattr(n, "id", "") == name):
                assert isinstance(each, ast.Name)
                home = source.home(name, each)
                is_outer = home is not node and node not in source.around(home)
                if (is_outer and (name in source.bindings(home) or name in BUILTINS)) or (
                    home is node and name not in every
                ):
                    raise source.refusal(
                        each, f"The new parameter would take the place of this `{name}`."
                    )
            texts = [each.text for each in items]
            is_keyword = declaration.startswith("*")
            stars = [i for i, text in enumerate(texts) if text.startswith("*")]
            end = len(items) - bool(self.old.kwarg)
            if is_keyword and not (stars and stars[0] < end):
                items.insert(end, Item("*"))
                end += 1
            elif not self.old.vararg and not is_keyword and "=" not in declaration:
                optional = (i for i, each in enumerate(items) if each.name in defaults_of(self.old))
                end = min([end, *stars, *optional])
            items.insert(end, Item(declaration.lstrip("*, "), name))
        order = [self.names.get(each, each) for each in change.order]
        star = next((i for i, each in enumerate(items) if each.text.startswith("*")), len(items))
        groups = [range(star), range(star, len(items))]
        for group in groups:
            slots = [i for i in group if items[i].name in order]
            for slot, item in zip(
                slots,
                sorted((items[i] for i in slots), key=lambda e: order.index(e.name)),
                strict=True,
            ):
                items[slot] = item
        if is_main and [each.name for each in items if each.name in order] != order:
            raise source.refusal(node, "--order cannot move a parameter across the `*`.")
        texts = [each.text for each in items] + ["**"]
        return [
            item
            for index, item in enumerate(items)
            if not (item.text == "*" and texts[index + 1].startswith("**"))
            if not (item.text == "/" and not index)
        ]

    def write(self, draft: Draft, imports: Imports) -> None:
        source, node = self.source, self.node
        for decorator in opaque_decorators(draft, source, node) if self.breaks_calls else ():
            draft.doubt_at(
                source, decorator, "This decorator may rely on the parameters as they are."
            )
        for each in ast.walk(node) if self.removed or self.change.added else ():
            if isinstance(each, ast.Call) and unparse(each) in ("locals()", "vars()"):
                draft.doubt_at(source, each, "This reads the parameters by their names.")
            elif string_value(each) in self.captured:
                draft.doubt_at(source, each, self.capture)
        if self.items != self._list.items:
            draft.edit(source, self._list.rewritten(self.items))
        for parameter in (each for each in parameters_of(self.old) if each.arg in self.removed):
            parts = list(filter(None, [parameter, defaults_of(self.old).get(parameter.arg)]))
            if self._is_injected(parts):
                reason = "Asking for this runs code, which may be needed for its effect."
                draft.doubt_at(source, parameter, reason)
            elif any("cache" in each for each in decorator_names(node)):
                draft.doubt_at(source, parameter, "The cache tells calls apart by this.")
            imports.drop_if_unused(
                source.path, (n.id for p in parts for n in ast.walk(p) if isinstance(n, ast.Name))
            )
            self._undocument(draft, parameter.arg)
        added = (each for each in parameters_of(self.new) if each.arg in self.change.added)
        for name in {n.id for each in added for n in ast.walk(each) if isinstance(n, ast.Name)}:
            if name in _TYPING and name not in source.globals:
                imports.need(source.path, Import("typing", name))

    def _is_injected(self, parameter: list[ast.arg | ast.expr]) -> bool:
        """Return whether it asks for a fixture or a dependency."""
        node, is_test = self.node, is_test_file(self.source.path)
        if (fixture_name(node) or (is_test and node.name.startswith("test"))) and not parameter[1:]:
            return True
        return any(last_name(each) in ("Depends", "Security") for each in walk(parameter))

    def _undocument(self, draft: Draft, name: str) -> None:
        """Take a parameter's entry out of the docstring, in Sphinx's, Google's or NumPy's style."""
        if ast.get_docstring(self.node) is not None:
            entry = rf"(?::(?:param(?: [\w.\[\]]+)?|type) {name}:|{name}(?: \(.*\))? ?:)"
            pattern = re.compile(
                rf"^([ \t]+){entry}{_OPEN}.*\n(?:\1[ \t]+{_OPEN}\S.*\n)*",
                re.M,
            )
            for match in pattern.finditer(
                self.source.document.text, *self.source.span(self.node.body[0])
            ):
                draft.edit(self.source, Edit(*match.span(), ""))
