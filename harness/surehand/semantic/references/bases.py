"""What a library's base class may do with the body of a class that derives from it."""

from __future__ import annotations

import ast
import re

from surehand.semantic.model import SemanticModel
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.related import class_source
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Value, class_of
from surehand.syntax.nodes import last_name

LISTS_MEMBERS = re.compile(r"\b(?:dir|vars|getmembers)\(|__dict__|__annotations__|get_type_hints")
MAKES_CLASSES = re.compile(
    r"metaclass\s*=(?!\s*(?:abc\.)?ABCMeta)|with_metaclass|__init_subclass__|\(type\)"
)
_SCANS = re.compile(r"\b(?:dir|getmembers)\(|(?:cls|class__|\))\.__dict__|vars\((?!self\))")
_READS_ANNOTATIONS = r"__annotations__|get_type_hints|get_annotations|dataclass"


def base_matches(model: SemanticModel, value: Value, *patterns: re.Pattern[str]) -> bool:
    """Search a base and its ancestors. Behind an unknown library, a framework speaks for itself.

    A base whose source is missing, as a compiled one's is, may do anything.
    """
    libraries, base = model.inference.libraries, class_of(value)
    if not base or not model.inference.hierarchy.mro(base).complete:
        return True
    is_known = libraries.named(libraries.package_of(base.module))
    sources = [
        class_source(model, each)
        for each in model.ancestors(base)
        if libraries.is_third_party(each.module)
        if is_known or not libraries.named(libraries.package_of(each.module))
    ]
    return not all(sources) or any(p.search(source) for p in patterns for source in sources)


def is_ignored_by_bases(model: SemanticModel, value: Site) -> bool:
    """Return whether a value or a hint in a class's body is one that no base looks at."""
    scope, libraries = value.scope, model.inference.libraries
    if scope.kind != "class" or not scope.outer or scope.outer.kind == "class":
        return False
    cls = Class(value.module, value.module.whole(scope))
    mro = model.inference.hierarchy.mro(cls)
    own = (each for each in mro.classes if not each.module.is_library)
    if not mro.complete or any(each.node.decorator_list or each.node.keywords for each in own):
        return False
    theirs = [each for each in mro.classes if libraries.is_third_party(each.module)]
    for child, parent in value.ancestry():
        match parent:
            case ast.AnnAssign(_, hint) if hint is child:
                part, pattern = "", _READS_ANNOTATIONS
            case ast.Assign([target]) | ast.AnnAssign(target):
                if any(base_matches(model, each, MAKES_CLASSES, _SCANS) for each in theirs):
                    return False
                part = last_name(target)
                pattern = rf"""\.{part}\b|['"]{part}['"]"""
            case ast.Call() | ast.stmt():
                return False
            case _:
                continue
        packages = {libraries.package_of(each.module) for each in theirs}
        return not any(any(LibraryText(model, part).matching(each, pattern)) for each in packages)
    return False
