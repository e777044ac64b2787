"""What must hold before a rename: the new name is valid, and the old one is ours to change."""

from __future__ import annotations

import ast
import keyword

from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Occurrence, Symbol
from surehand.syntax.nodes import last_name
from surehand.syntax.words import normal
from surehand.workspace.document import is_python
from surehand.workspace.neighbours import require_no_outside_users
from surehand.workspace.outcome import Refusal, counted


def require_name(new: str) -> None:
    if keyword.iskeyword(normal(new)):
        raise Refusal(f"`{new}` is a Python keyword. Choose another name.")
    if not new.isidentifier():
        raise Refusal(f"`{new}` is not a Python name. Use letters, digits and underscores.")
    if _is_special(new):
        raise Refusal(f"Names like `{new}` are special to Python. Choose another name.")


def require_free(selection: Selection, new: str) -> None:
    """Refuse if something that the rename cannot edit relies on the old name, or on the new."""
    word, here = selection.word, _place(selection, selection.definition)
    if word == new:
        raise Refusal(f"It is called `{new}` already.")
    if _is_special(word) and not _is_version(selection):
        raise Refusal(f"`{word}` at {here} is a special name: Python looks for it as it is.")
    for symbol in selection.symbols:
        if selection.index.is_theirs(symbol):
            raise Refusal(f"`{word}` at {_outside(selection, symbol)}, so it must stay.")
    if not any(each.defines for each in selection.occurrences):
        raise Refusal(f"No definition of `{word}` at {here} is found in the project.")
    _require_in_scope(selection)
    for framework in selection.model.frameworks:
        framework.require_renamable(selection, new)
    _require_one_mangling(selection, new)
    _require_same_kind(selection, new)
    for symbol in selection.globals:
        if symbol.module and (found := selection.model.resolver.submodule(symbol.module, new)):
            raise Refusal(f"`{new}` in {symbol.module.path} would clash with {found.path}.")


def _place(selection: Selection, occurrence: Occurrence) -> str:
    return selection.model.snapshot.read(occurrence.path).place(occurrence.start)


def _is_special(name: str) -> bool:
    return len(name) > 4 and name.startswith("__") and name.endswith("__")


def _is_version(selection: Selection) -> bool:
    return selection.word == "__version__" and not selection.owners


def _outside(selection: Selection, symbol: Symbol) -> str:
    """Return the place that ties the name to a library's, and how."""
    here = _place(selection, selection.definition)
    if symbol.module:
        source = f"`{symbol.label}` of {selection.model.resolver.name_of(symbol.module)}"
        is_override = any(each.defines for each in selection.occurrences) and not symbol.is_global
        how = "overrides" if is_override else "is"
        kin = (c for each in selection.owners for c in selection.model.relatives(each)[1:])
        shared = [e for e in selection.occurrences if symbol in e.symbols and e.symbols[1:]]
        if shared and symbol.owner and symbol.owner not in kin:
            here, how = _place(selection, shared[0]), "may also be"
        return f"{here} {how} {source}, which is outside the project"
    kinds = {
        "module": "is the name of a module, and files are not renamed",
        "unseen": "comes from a package that is outside the project",
        "fixture": "asks for a fixture that is defined outside the project",
    }
    kind, is_marked, _ = symbol.name.partition(" ")
    return f"{here} {kinds[kind] if is_marked else 'is a builtin, defined outside the project'}"


def _require_in_scope(selection: Selection) -> None:
    snapshot = selection.model.snapshot
    if not selection.is_local:
        require_no_outside_users(snapshot, [selection.word])
    if snapshot.scope != snapshot.root and not selection.is_local:
        if hidden := list(filter(is_python, snapshot.hidden_files())):
            raise Refusal(
                f"The scope hides {counted(len(hidden), 'Python file')} that may use "
                f"`{selection.word}`, such as {hidden[0]}. Rename with no scope."
            )


def _require_same_kind(selection: Selection, new: str) -> None:
    """Some classes take a name with leading underscores for no field or member."""
    for cls in selection.owners if selection.has_fields and new.startswith("_") else ():
        is_enum = selection.model.inference.hierarchy.mro(cls).has("Enum")
        is_reserved = is_enum and (new.startswith("__") or new.endswith("_"))
        if is_reserved or "NamedTuple" in map(last_name, cls.node.bases):
            raise Refusal(f"`{cls.name}` cannot have a field named `{new}`. Choose another name.")


def _require_one_mangling(selection: Selection, new: str) -> None:
    """Within a class, Python spells `__name` as `_Class__name`, but not in keywords or strings."""
    if not new.startswith("__"):
        return

    def spelling(each: Occurrence) -> str:
        is_code = (
            each.role != "keyword" and each.site and not isinstance(each.site.node, ast.Constant)
        )
        is_slot = each.defines and each.role == "name"
        return each.site.scope.mangled(new) if each.site and (is_code or is_slot) else new

    for each in selection.occurrences:
        if spelling(each) != spelling(selection.definition):
            raise Refusal(
                f"Python makes a name like `{new}` private to its class, so the use at "
                f"{_place(selection, each)} would not find it."
            )
