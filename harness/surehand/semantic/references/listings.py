"""The expressions that give an object's fields under their names, as `asdict(order)` does."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.semantic.hierarchy import is_record
from surehand.semantic.model import defines
from surehand.semantic.references.destinations import destinations
from surehand.semantic.references.exposure import outermost, recipient
from surehand.semantic.references.name_flow import is_for_debugging
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Instance, Values, class_of
from surehand.syntax.nodes import FunctionNode, last_name, string_value
from surehand.workspace.layout import is_test_file

_OF_ANY_OBJECT = ("vars", "__dict__", "dir")
_OF_RECORDS = (
    "fields", "asdict", "_asdict", "_fields", "__annotations__", "__dataclass_fields__",
    "get_type_hints",
)  # fmt: skip
_OF_ANYTHING = ("values", "json", "fields", "_fields", "columns", "inspect", "serialize")
_COPIES = re.compile(
    r"[(,]\s*\*\*(?!kw)|setattr\(|\.(?:\w*update|values|model_validate|parse_obj)\((?!\))(?!\w+=)"
)
_REPLIES = re.compile(r"\b(?:\w*(?i:json)\w*Response|jsonify|Response)\(|Response\(.*(?:json|dump)")
_SENDS = re.compile(r"\.(?:post|put|publish\w*|basic_publish|send\w*|produce|[lr]push)\(|urlopen\(")
_WRITE = (
    "dump", "safe_dump", "write", "write_text", "write_bytes", "writerow", "writerows",
    "DictWriter",
)  # fmt: skip
_MOST_CALLS = 2  # between a listing and the reply that holds it


def is_field(selection: Selection) -> bool:
    return bool(selection.owners) and not selection.functions and not selection.classes


def listings(selection: Selection) -> list[Site]:
    """Return the listings that hold the selection, if it is a field."""
    key = "listings", *selection.symbols
    return selection.model.inference.once(key, lambda: list(dict.fromkeys(_listings(selection))))


def _listings(selection: Selection) -> Iterator[Site]:
    model = selection.model
    owners = selection.owners if is_field(selection) else []
    family = [c for each in owners for c in (*model.ancestors(each), *model.subclasses(each))]
    family = [each for each in dict.fromkeys(family) if not each.module.is_library]
    frameworks = [each for cls in family for each in model.inference.libraries.of_class(cls)]
    theirs = [name for each in frameworks for name in each.lists_fields]
    # A model's own field or property named `values` is not the method of its query.
    own = {name for name in theirs if any(defines(cls, name) for cls in family)}
    names = {*_OF_ANY_OBJECT, *_OF_RECORDS, *theirs}
    paths = {path for name in names if family for path in model.texts.sources_holding(name)}
    if not theirs and not any(map(is_record, family)):  # Too many classes are plain to look afar.
        paths &= model.imports.around(each.name for each in family)
    for module in model.modules(p for p in sorted(paths) if not selection.index.is_history(p)):
        for block in module.blocks_holding(*names):
            for use in (*block.names, *block.attributes):
                site = Site(module, use.scope, use.node)
                is_own = last_name(use.node) in own and not site.call
                if last_name(use.node) in names and not is_own and not is_for_debugging(site):
                    is_hook = getattr(site.parent, "arg", "") == "default"  # of `json.dumps`
                    listing = site.at((site.argument_of if is_hook else site.call) or site.node)
                    yield from [listing] * _is_of(selection, listing, family)
    for each in selection.occurrences:  # as in `values("shelf__label")`
        if each.site and each.is_mention and last_name(call := each.site.argument_of) in theirs:
            yield each.site.at(call or each.site.node)


def _is_of(selection: Selection, listing: Site, family: list[Class]) -> bool:
    """One of unknown type counts where it is copied, as in a base class that serves many models."""
    arguments = getattr(listing.node, "args", [])
    if arguments and all(map(string_value, arguments)):
        return False  # It names the fields that it gives.
    if _one_key(listing) not in (None, selection.word):
        return False
    callee = getattr(listing.node, "func", listing.node)
    receiver = callee.value if isinstance(callee, ast.Attribute) else None
    while isinstance(receiver, ast.Attribute) and receiver.attr.startswith("_"):
        receiver = receiver.value  # as in `book._meta.fields`
    subjects = [listing.at(each) for each in (*arguments, receiver) if each]
    types = [_with_items(selection.model.type_of(each)) for each in subjects]
    if any(cls.itself in family for values in types for cls in map(class_of, values) if cls):
        return True
    if last_name(listing.node) == "_asdict" and _selects(selection, listing):
        return True
    is_untyped = bool(types) and not any(types[0])
    return is_untyped and last_name(listing.node) not in _OF_ANYTHING and is_copied(listing)


def _selects(selection: Selection, row: Site) -> bool:
    """Return whether the function around a row asks a query for the field, as `Book.title`."""
    source = row.surroundings.source
    return any(f"{each.name}.{selection.word}" in source for each in selection.owners)


def _one_key(listing: Site) -> str | None:
    """Return the key of `cleaned_data["email"]`, which takes that field and no other."""
    match listing.parent:
        case ast.Subscript(_, key) | ast.Compare(key, [ast.In() | ast.NotIn()]):
            return string_value(key)
        case ast.Attribute(_, "get") as method if call := listing.at(method).call:
            return string_value(call.args[0]) if call.args else None
    return None


def is_copied(listing: Site) -> bool:
    """Return whether the function around a listing sets something by the names in a mapping."""
    return _COPIES.search(listing.surroundings.source) is not None


def _with_items(values: Values) -> Values:
    """Add what a list or a query holds."""
    groups = (group for each in values if isinstance(each, Instance) for group in each.items)
    return (*values, *(item for group in groups for item in group))


def is_saved(selection: Selection, listing: Site) -> bool:
    """Return whether the listing's names may be written to a file, which outlives the code."""
    ends = () if is_test_file(listing.module.path) else destinations(selection.model, listing)
    return any(last_name(each.argument_of) in _WRITE for each in ends)


def is_served(selection: Selection, listing: Site, calls: int = _MOST_CALLS) -> bool:
    """Return whether a view may reply with the listing, or a request may send it."""
    model, around = selection.model, listing.surroundings
    is_filled_in = isinstance(getattr(listing.parent, "op", None), ast.Mod)  # as `text % fields`
    is_test = is_test_file(listing.module.path)
    if is_filled_in or is_test or not isinstance(around.node, FunctionNode):
        return False
    statement = next(p for _, p in listing.ancestry() if isinstance(p, ast.stmt))
    is_returned = isinstance(statement, ast.Return)
    is_handlers = outermost(listing).parent is statement and recipient(model.inference, listing)
    is_posted = getattr(outermost(listing).parent, "arg", "") == "json"
    is_dumped = last_name(outermost(listing).argument_of) in ("dump", "dumps")
    is_posted |= is_dumped and _SENDS.search(listing.module.document.text) is not None
    if (is_returned and is_handlers) or is_posted or _REPLIES.search(around.source):
        return True
    uses = model.uses(around.node.name) if is_returned and calls else ()
    return any(is_served(selection, each.at(each.call or each.node), calls - 1) for each in uses)
