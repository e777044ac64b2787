"""Attributes, keywords and modules that a change asks a library for, and that it does not have.

The analyzer lets these pass unless they are a slip from a real name, since old code may be written
for another version. New code is meant for the library that is installed.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import partial

from surehand.gate.audit import Audit
from surehand.lint.imports import missing_part
from surehand.lint.members import absence_of, is_partial
from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.scopes import Block
from surehand.semantic.site import Site
from surehand.semantic.spans import in_code, name_span
from surehand.semantic.values import Class, Function, Value, class_of, is_known
from surehand.syntax.nodes import decorator_names, dotted, last_name, parameters_of
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import WORD, Span, count_of
from surehand.workspace.outcome import Finding

_KEEP_CONSTRUCTOR = frozenset({"total_ordering", "deconstructible", "final"})  # class decorators
_ASKS_FIRST = re.compile(r"(?i)version|hasattr|getattr|isinstance|raises|suppress|TYPE_CHECKING")


def invented_names(audit: Audit) -> Iterator[Finding]:
    model = audit.new_model
    old_words = {word for each in audit.changes for word in WORD.findall(each.before.text)}
    for module in model.modules(audit.changed):
        words = set(WORD.findall(module.document.text)) - old_words
        blocks = (each for each in module.blocks if words.intersection(WORD.findall(each.text)))
        for block in map(Block.expand, blocks):
            uses = (Site(module, e.scope, e.node) for e in (*block.attributes, *block.calls))
            for site in (*uses, *(Site(module, e.scope, e.node) for e in block.imports)):
                for span, code, problem in _faults(model, site, words):
                    if not _is_guarded(site):
                        start, end = (module.starts[block][0] + each for each in span)
                        yield module.document.finding(start, end, code, problem)


def _faults(model: SemanticModel, site: Site, words: set[str]) -> Iterator[tuple[Span, str, str]]:
    match site.node:
        case ast.Attribute(receiver, word, ast.Load()) if word in words:
            values = model.type_of(site.at(receiver))
            is_absent = is_known(values) and all(_lacks(model, each, word) for each in values)
            is_nowhere = partial(_is_nowhere, model, word)
            if is_absent and model.inference.once(("nowhere", word), is_nowhere):
                owner = getattr(class_of(values[0]), "name", None) or dotted(receiver)
                problem = f"`{owner}` has no attribute `{word}`."
                yield name_span(site.block, site.node, word), "undefined-attribute", problem
        case ast.Call(callee, _, keywords):
            for keyword in (each for each in keywords if each.arg in words):
                word, values = keyword.arg or "", model.type_of(site.at(callee))
                if all(_refuses(model, each, word) for each in values):
                    problem = f"`{last_name(callee)}` has no parameter named `{word}`."
                    yield name_span(site.block, keyword, word), "undefined-keyword", problem
        case ast.alias(name) if isinstance(statement := site.parent, ast.Import | ast.ImportFrom):
            path = getattr(statement, "module", name)
            if path and not getattr(statement, "level", 0) and statement.names[0] is site.node:
                yield from _of_module(model, site.at(statement), path, words)


def _lacks(model: SemanticModel, owner: Value, word: str) -> bool:
    """A mixin's user, `__getattr__` or a model that cannot be read may bring any attribute."""
    if cls := class_of(owner):
        is_mixin = is_partial(cls) and not cls.module.is_library
        is_open = model.inference.hierarchy.member(cls, "__getattr__")
        if is_mixin or is_open or word.endswith("_set"):
            return False
    return not word.startswith("_") and bool(absence_of(model.inference, owner, word))


def _is_nowhere(model: SemanticModel, word: str) -> bool:
    """Tell whether the word is only ever read. Any other mention of it may be what sets it."""
    from surehand.semantic.references.unseen import libraries_of  # late: most checks need none

    settings = list(model.modules(model.texts.sources_holding("INSTALLED_APPS")))
    libraries, pattern = LibraryText(model, word), rf"\b{word}\b"
    if any(any(libraries.matching(each, pattern)) for each in libraries_of(model, settings)):
        return False
    uses = model.word_index(word).occurrences
    return all(each.role in ("attribute", "prose") and not _is_stored(each.site) for each in uses)


def _is_stored(site: Site | None) -> bool:
    return site is not None and not isinstance(getattr(site.node, "ctx", None), ast.Load)


def _refuses(model: SemanticModel, callee: Value, word: str) -> bool:
    """Tell whether the keyword reaches a library's function that has no place for it."""
    from surehand.semantic.references.keywords import methods  # late: most checks need none

    if isinstance(callee, Function):
        is_closed = _is_closed(callee, word) and not callee.node.args.kwarg
        return is_closed and (callee.receiver is None or _is_unspelt(model, callee, word))
    mro = model.inference.hierarchy.mro(callee) if isinstance(callee, Class) else None
    if not isinstance(callee, Class) or not mro or not mro.complete or not callee.exact:
        return False
    for cls in mro.classes:
        if methods(cls, "__new__") or not _KEEP_CONSTRUCTOR.issuperset(decorator_names(cls.node)):
            return False
        for maker in methods(cls, "__init__"):
            if not maker.node.args.kwarg:
                return _is_closed(maker, word)
            if not _passes_on(maker, word):
                return False
    return False


def _passes_on(maker: Function, word: str) -> bool:
    """Tell whether a constructor gives its `**kwargs` to its base's, with the word still in."""
    calls = (each for each in ast.walk(maker.node) if isinstance(each, ast.Call))
    keywords = (k for each in calls if last_name(each) == "__init__" for k in each.keywords)
    source = Site(maker.module, maker.scope, maker.node).source
    is_sifted = count_of(source, word) or re.search(r"\.pop\(\w|\bdel |\.items\(", source)
    rest = getattr(maker.node.args.kwarg, "arg", "")
    return not is_sifted and any(not k.arg and dotted(k.value) == rest for k in keywords)


def _is_closed(function: Function, word: str) -> bool:
    """A stub may leave a parameter out, and a decorator may take one for itself."""
    is_as_written = not function.module.is_stub and not function.node.decorator_list
    taken = (each.arg for each in parameters_of(function.node.args))
    return function.module.is_library and is_as_written and word not in taken


def _is_unspelt(model: SemanticModel, method: Function, word: str) -> bool:
    """Tell whether no override of a method can take the keyword, since no code has it."""
    package = model.inference.libraries.package_of(method.module)
    is_own = any(each.defines for each in model.word_index(word).occurrences)
    return not is_own and not any(LibraryText(model, word).matching(package, rf"\b{word}\b"))


def _of_module(
    model: SemanticModel, statement: Site, path: str, words: set[str]
) -> Iterator[tuple[Span, str, str]]:
    parent, word, name = missing_part(model.inference, statement.module, path)
    if parent and word in words and _lists_its_modules(parent, word):
        span = in_code(statement.block, word, *statement.block.span(statement.node))[0]
        yield span, "undefined-import", f"There is no module `{name}`."


def _lists_its_modules(package: Module, word: str) -> bool:
    """Another distribution may add to a namespace package, and some packages make modules up."""
    is_tricky = re.search(rf"sys\.(?:modules|meta_path)|__path__|\b{word}\b", package.document.text)
    is_regular = package.is_library and package.path.endswith("__init__.py")
    return is_regular and not is_tricky and not word.startswith("_")


def _is_guarded(site: Site) -> bool:
    for child, parent in site.ancestry():
        if isinstance(parent, ast.Try) and parent.handlers and child not in parent.finalbody:
            return True
        tests = [*getattr(parent, "items", ()), getattr(parent, "test", None)]
        tests += parent.values if isinstance(parent, ast.BoolOp) else []
        if any(_ASKS_FIRST.search(unparse(each)) for each in tests if each):
            return True
    return False
