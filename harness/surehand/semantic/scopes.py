"""The scope model: what a block of source binds, and what it uses."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from surehand.workspace.document import Document

ScopeKind = Literal["module", "class", "function", "comprehension", "type parameters"]
BindingKind = Literal["variable", "parameter", "function", "class", "import", "declaration"]
# From a value to the part of it that is bound: an item by index, or what `for` or `with` gives.
Step = int | Literal["each", "enter", "caught", "unknown"]
# What surrounds a use: the name of an exception that is caught there, or one of these.
Guards = frozenset[str]
PLATFORM, TYPING, ANNOTATION, LAZY = "platform", "typing", "annotation", "lazy"
BARE_EXCEPT = "BareExcept"  # it catches every error, but seldom expects a missing name
# The `X` of each `X[...]` around a node, with the position of the item that holds the node.
Subscripts = tuple[tuple[ast.expr, int], ...]


@dataclass(eq=False, slots=True)
class Scope:
    kind: ScopeKind
    node: ast.AST | None
    parent: Scope | None
    block: Block
    class_name: str = ""  # of the innermost class, which mangles private names
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    declared: dict[str, ast.Global | ast.Nonlocal] = field(default_factory=dict)
    # Expressions that are tested here, as in `isinstance(x, C)`, with the class if one is named.
    narrowed: dict[str, list[ast.expr | None]] = field(default_factory=dict)
    results: list[ast.Return | ast.Yield | ast.YieldFrom] = field(default_factory=list)
    attributes: dict[str, list[Binding]] = field(default_factory=dict)  # set through `self`
    opened: set[str] = field(default_factory=set)  # values that get computed attributes here
    is_open: bool = False  # a class that sets attributes whose names are computed

    def mangled(self, name: str) -> str:
        if name.startswith("__") and not name.endswith("__") and self.class_name.strip("_"):
            return f"_{self.class_name.lstrip('_')}{name}"
        return name

    @property
    def outer(self) -> Scope | None:
        """The scope that this definition is written in."""
        parent = self.parent
        return parent.parent if parent and parent.kind == "type parameters" else parent

    @property
    def owner(self) -> Scope | None:
        """The class of a method."""
        outer = self.outer
        return outer if self.kind == "function" and outer and outer.kind == "class" else None


@dataclass(frozen=True, slots=True)
class Imported:
    module: str  # with leading dots if it is relative
    name: str | None = None


@dataclass(eq=False, slots=True)
class Binding:
    name: str  # as it is written, before mangling
    kind: BindingKind
    node: ast.AST
    scope: Scope  # where it is written, which `global` can make differ from where it lives
    guards: Guards
    holds: tuple[int, int]  # the lines on which it has surely run
    value: ast.expr | None = None
    steps: tuple[Step, ...] = ()
    annotation: ast.expr | None = None
    inner: Scope | None = None  # the scope of a function or class
    imported: Imported | None = None
    is_receiver: bool = False  # `self` or `cls`


@dataclass(eq=False, slots=True)
class Use:
    node: ast.AST
    scope: Scope
    guards: Guards
    early: bool = False  # no path through the block has bound the name by now
    subscripts: Subscripts = ()  # around a quoted type, outermost first

    @property
    def under(self) -> ast.expr | None:
        """The `X` of the nearest `X[...]` around a quoted type."""
        return self.subscripts[-1][0] if self.subscripts else None


@dataclass(eq=False)
class Block:
    """A top-level statement, or one statement of a long class: the unit that is parsed again.

    A block never changes, and does not know where it stands in its file.
    """

    text: str
    nodes: list[ast.stmt]
    origin: int  # the line number that `nodes` give to the first line of `text`
    member_of: tuple[str, str] | None = None  # a split class's name and indentation
    is_head: bool = False  # the first block of a split class
    fault: SyntaxError | None = None  # its line counts from the start of `text`
    unparsed_words: frozenset[str] = frozenset()
    names: list[Use] = field(default_factory=list)
    attributes: list[Use] = field(default_factory=list)
    calls: list[Use] = field(default_factory=list)
    patterns: list[Use] = field(default_factory=list)
    literals: list[ast.expr] = field(default_factory=list)  # that review checks as they stand
    imports: list[Binding] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)  # the first stands for the module's
    deferred: list[Callable[[], None]] = field(default_factory=list)
    writes_globals: bool = False
    # What each version of Python rejects in it. Every keystroke asks about every block.
    too_new: dict[tuple[int, int], list[tuple[int, str]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.line_count = self.text.count("\n") + self.text.count("\r") - self.text.count("\r\n")
        self.scopes.append(Scope("module", None, None, self))

    @cached_property
    def document(self) -> Document:
        return Document("", self.text)

    @cached_property
    def class_scope(self) -> Scope:
        """This block's part of a split class."""
        return next(scope for scope in self.scopes if scope.kind == "class")

    def expand(self) -> Block:
        """Function bodies are read only when something asks about them."""
        while self.deferred:
            self.deferred.pop()()
        return self

    def may_mention(self, word: str) -> bool:
        """Whether the word is here as more than a variable, such as in a string or a keyword."""
        names = [vars(use.node)["id"] for use in self.names if LAZY not in use.guards]
        names += [each.name for each in self.imports]
        return not word.isascii() or self.text.count(word) != " ".join(names).count(word)

    def offset(self, line: int, utf8_column: int) -> int:
        return self.document.ast_offset(line - self.origin + 1, utf8_column)

    def span(self, node: ast.AST) -> tuple[int, int]:
        place = vars(node)
        return (
            self.offset(place["lineno"], place["col_offset"]),
            self.offset(place["end_lineno"], place["end_col_offset"]),
        )
