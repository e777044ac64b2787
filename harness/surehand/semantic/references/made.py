"""Attributes that no class declares, since the program makes them from a name while it runs."""

from __future__ import annotations

import ast
import re

from surehand.semantic.model import SemanticModel
from surehand.semantic.references.members import MAKE_BAGS
from surehand.semantic.references.read_strings import is_in_prose_or_path
from surehand.semantic.site import Site
from surehand.semantic.symbols import Occurrence
from surehand.semantic.values import Value, class_of
from surehand.syntax.nodes import last_name, string_value
from surehand.syntax.unparsing import unparse

# The calls, and the keywords, that make attributes of the keywords or keys which they are given.
_MAKERS = (
    *MAKE_BAGS, "set_defaults", "Namespace", "type", "new_class", "create_model", "annotate",
    "extra",
)  # fmt: skip
# Code that makes an object's attributes from keys that it is given.
_BAG_WORDS = ("SimpleNamespace", "namedtuple", "__getattr__")
_MAKES_BAG = re.compile(
    r"SimpleNamespace\(\*\*(?!kw)|namedtuple\([^,()]+,\s*[\w.]+\(|__getattr__ = dict\."
    r"|def __getattr__\(self, (\w+).*\s+(?:try:\s+)?return self\[\1\]"
)
_SETS_BY_KEY = re.compile(r"self\.__dict__(?:\.update\(| =)|setattr\(self, \w+,|vars\(self\)\.up")
_SELECTS = re.compile(r"(?is)\bselect\b.*\b(?:as|from)\b")  # a row has its columns as attributes
_LISTS_NAMES = ("Enum", "IntEnum", "Flag", "namedtuple", "split")


def may_make_attribute(model: SemanticModel, name: Occurrence, word: str) -> bool:
    """Tell whether a string, a key or a keyword may become some object's attribute."""
    if not (site := name.site) or name.role not in ("text", "key", "keyword", "other"):
        return False
    around = (site.node, *(parent for _, parent in site.ancestry()))
    nearest = next((each for each in around if isinstance(each, ast.Call | ast.keyword)), None)
    call = site.at(nearest).parent if isinstance(nearest, ast.keyword) else nearest
    if last_name(call) in _MAKERS or getattr(nearest, "arg", "") in _MAKERS:
        return True
    if name.role == "text":  # Any library may take a bare name for a field's, but not a label.
        text = "" if is_in_prose_or_path(site) else string_value(site.node) or ""
        return text == word or last_name(call) in _LISTS_NAMES or bool(_SELECTS.search(text))
    return name.role != "other" and call is not None and _sets_by_key(model, site.at(call))


def _sets_by_key(model: SemanticModel, call: Site) -> bool:
    """Tell whether the call makes an object that sets its attributes from what it is given."""
    callees = model.type_of(call.at(getattr(call.node, "func", call.node)))
    family = (each for cls in map(class_of, callees) if cls for each in model.ancestors(cls))
    own = (Site(c.module, c.scope, c.node) for c in family if not c.module.is_library)
    return any(_SETS_BY_KEY.search(each.source) for each in own)


def may_be_in_bag(model: SemanticModel, word: str) -> bool:
    """Tell whether an option has the name, or some code makes attributes of keys from outside."""
    texts, option = model.texts, f"--{word.replace('_', '-')}"
    quoted = re.compile(rf"""add_(?:argument|option)\([^)]*['"]{option}['"]""")
    if any(quoted.search(texts.files[path].content) for path in texts.containing(option)):
        return True
    paths = {path for part in _BAG_WORDS for path in texts.sources_holding(part)}
    return any(_MAKES_BAG.search(texts.sources[path].content) for path in paths)


def makes_names_up(model: SemanticModel, value: Value) -> bool:
    """Tell whether it answers to any name by itself, as a remote service's client does."""
    cls = class_of(value)
    found = model.inference.hierarchy.member(cls, "__getattr__") if cls else None
    nodes = [each.value or each.node for each in found.bindings] if found else []
    return bool(nodes) and not any(re.search(r"\bgetattr\b", unparse(n)) for n in nodes)
