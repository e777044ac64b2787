"""What a library does with names that its source does not show.

`surehand.frameworks` has one subclass of `Framework` for each library. Every method has a default
that claims nothing, so knowing a library only ever turns a doubt into an answer.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from surehand.semantic.namespaces import Found
from surehand.semantic.scopes import Binding
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Doubt, Occurrence, Symbol
from surehand.semantic.values import Class, Function, Instance, Values
from surehand.syntax.templates import Tag
from surehand.syntax.words import Span
from surehand.workspace.document import Document
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Finding

if TYPE_CHECKING:
    from surehand.semantic.inference import Inference
    from surehand.semantic.model import SemanticModel
    from surehand.semantic.references.exposure import Exposure
    from surehand.semantic.references.selection import Selection
    from surehand.semantic.references.word_index import WordIndex


@dataclass(frozen=True)
class Members:
    """The attributes that a library gives to a class."""

    names: frozenset[str]
    is_complete: bool  # the class has no others, apart from those that its source defines
    derived: Mapping[str, Class] = field(default_factory=dict)  # made from a field of that class
    is_record: bool = False  # it holds its own fields, and stands in for no other object


@dataclass(frozen=True)
class Mention:
    """A name that a library reads from a string or a keyword, as in `order_by("-weight")`.

    With neither owners nor symbols, the name is known to mean nothing in Python code.
    """

    site: Site
    span: Span  # in the site's block
    name: str
    owners: Values = ()  # it is an attribute of these
    symbols: tuple[Symbol, ...] = ()  # or else it means these
    accepted: Collection[str] | None = None  # the library rejects every other name
    is_doubtful: bool = False  # it may accept more, so only a slip from one of them is an error
    defines: bool = False  # it gives the owners this attribute

    def meaning(
        self,
        *,
        owners: Values = (),
        symbols: tuple[Symbol, ...] = (),
        accepted: Collection[str] | None = None,
        is_doubtful: bool = False,
    ) -> Mention:
        return Mention(self.site, self.span, self.name, owners, symbols, accepted, is_doubtful)


class TemplateView(NamedTuple):
    """A class that shows a template, and the variables that the library gives to that."""

    cls: Class
    context: Mapping[str, Values]


class Companion(NamedTuple):
    """A name that is made from the renamed one, as `owner_id` is from `owner`, and follows it."""

    word: str
    new: str
    symbols: tuple[Symbol, ...]


class Alias(NamedTuple):
    """The old name must stay beside the new one."""

    reason: str  # who needs it, as in "Django calls"


# A change is a further edit or a new file. An occurrence keeps the old name, which is its outer
# one. A string is a sentence for the summary.
Consequence = Alias | Companion | Doubt | FileChange | Occurrence | str


class Framework:
    packages: tuple[str, ...] = ()  # the top-level packages that it describes
    takes_attribute_name: tuple[str, ...] = ()  # functions that are called as `getattr` is
    takes_dotted_path: tuple[str, ...] = ()  # functions that load their first argument
    takes_fields: tuple[str, ...] = ()  # methods that take a model's fields as keywords
    lists_fields: tuple[str, ...] = ()  # what gives a model's fields by name, as `asdict` does
    wrapped_as: tuple[str, ...] = ()  # functions of other libraries that wrap one of its own
    only_shows: tuple[str, ...] = ()  # what puts an argument, or a result, into a page or a reply
    fills_parameters: str = ""  # from where it fills each parameter of a function that it is given
    sets_in_modules: tuple[str, ...] = ()  # qualified names that it adds to its modules at run time

    # Types. None leaves the answer to ordinary inference.

    def attribute(self, inference: Inference, owner: Instance | Class, name: str) -> Values | None:
        """Return an attribute of a class that derives from the library, or of its instance."""
        return None

    def call(
        self, inference: Inference, callee: Function | Class, at: Site | None
    ) -> Values | None:
        """Return the result of calling one of the library's functions or classes."""
        return None

    def parameter(self, inference: Inference, function: Function, given: Binding) -> Values | None:
        """Return what the library passes to a parameter with no annotation. Heuristic mode only."""
        return None

    def having(self, inference: Inference, name: str) -> list[Class]:
        """Return the project's classes that have a relation of this name. Heuristic mode only."""
        return []

    def takes_out(self, inference: Inference, cls: Class, name: str) -> bool:
        """Return whether the library takes this declaration out of the class, as forms do."""
        return False

    def members(self, inference: Inference, cls: Class) -> Members | None:
        """Return what the library adds to a class that derives from it."""
        return None

    def views(self, inference: Inference, template: str) -> Iterable[TemplateView]:
        """Yield the classes for which the library shows the template at this path."""
        return ()

    # Names

    def mentions(self, inference: Inference, top: Site) -> Iterable[Mention]:
        """Yield the names that the library reads in one block. Keystrokes call this."""
        return ()

    def read_string(self, index: WordIndex, site: Site, span: Span) -> bool:
        """Add the word within a string to the index, and return True, if it is the library's."""
        return False

    def read_keyword(self, index: WordIndex, call: Site, span: Span) -> bool:
        """Add the word as a keyword of this call, and return True, if it is the library's."""
        return False

    def forwards(self, inference: Inference, call: Site) -> Values:
        """Return the functions that get this call's keywords, if they are not what it calls."""
        return ()

    def read_tag(self, index: WordIndex, tag: Tag) -> tuple[Symbol, ...] | None:
        """Return what the word means in a template's tag, or None if it is not the library's."""
        return None

    def is_history(self, index: WordIndex, path: str) -> bool:
        """Return whether a file records the past, as a migration does, and must not change."""
        return False

    def relate(self, index: WordIndex) -> None:
        """Tie together the symbols that the library matches by name."""

    def arguments(self, function: Function, name: str) -> list[ast.expr | None] | None:
        """Return the expressions that the library passes to a parameter, if the source has them."""
        return None

    def receivers(self, value: Site) -> Iterable[Found]:
        """Yield the parameters to which the library passes this expression."""
        return ()

    # Changes

    def rejections(self, model: SemanticModel, changes: Sequence[FileChange]) -> Iterable[Finding]:
        """Yield what the library would reject at run time, as far as the changes may reach.

        It is asked of the project before and after them, and only what is new counts.
        """
        return ()

    # Rename

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        """Return what is left of a way in which the library meets the symbol. None if nothing."""
        return exposure

    def decisions(self, selection: Selection) -> Iterable[tuple[Occurrence, Decision]]:
        """Yield the library's evidence about occurrences that are not bound to the symbol."""
        return ()

    def copies_attributes(self, inference: Inference, cls: Class) -> bool:
        """Return whether a class's fields may read or set another object's, as a schema's do."""
        return True

    def keeps_keys(self, selection: Selection) -> bool:
        """Return whether a field's data goes by the old name after the rename, as with an alias."""
        return False

    def require_renamable(self, selection: Selection, new: str) -> None:
        """Raise Refusal if no answer from the user could make this rename safe."""

    def consequences(self, selection: Selection, new: str) -> Iterable[Consequence]:
        """Yield what else must change, be asked or be said when the symbol gets a new name."""
        return ()

    def on_new_path(self, document: Document, span: Span, new: str) -> Iterable[Doubt | str]:
        """Yield what to ask or say when a part of a dotted path in a string becomes `new`."""
        return ()

    def before_move(self, inference: Inference, function: Function) -> Iterable[FileChange | str]:
        """Yield the edits that keep a name which is made from the function's module, and why."""
        return ()


# For each package, what makes its framework. A project pays only for the libraries that it has.
Frameworks = Mapping[str, Callable[[], Framework]]
