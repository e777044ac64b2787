"""Imports of a name or a module that is not there."""

from __future__ import annotations

import ast
import re
import sys

from surehand.lint.installed import declared_words
from surehand.lint.members import Absence, absence_of, member_names
from surehand.lint.spelling import Suggestions, suggest
from surehand.lint.suspects import Suspect
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import PLATFORM, TYPING, Binding
from surehand.semantic.spans import in_code
from surehand.syntax.nodes import dotted

CODE = "undefined-import"
# Modules that a build makes, or that each installation writes for itself.
_NOT_CHECKED_IN = re.compile(
    r"_.*|.*version.*|.*_pb2.*|local(?:_.*|settings)?|.*_local|secrets?|private|credentials"
)
# As in "Django >= 6.1". Such a file imports late what only some versions of a library have.
_NEEDS_VERSION = re.compile(r"[A-Z]\w+ (?:>= ?\d+\.\d|\d+\.\d+\+)|\bversion\(")
_LONG_NAME = 7  # letters, from which two real packages are seldom one slip apart


def check_import(inference: Inference, module: Module, binding: Binding) -> Suspect | None:
    alias, imported, block = binding.node, binding.imported, binding.scope.block
    assert isinstance(alias, ast.alias) and imported
    is_guarded = "ImportError" in binding.guards
    path = imported.module if imported.name else alias.name
    source = inference.resolver.find(path, module)
    if source is None:
        return None if is_guarded else _check_module(inference, module, binding, path)
    word = imported.name
    # Another version of a library may have the name. The project itself has only one version.
    if not word or word == "*" or (is_guarded and source.is_library):
        return None
    if not (absence := absence_of(inference, source, word)):
        return None
    suggestions = suggest(word, sorted(member_names(inference, source)))
    is_built = source.is_package and not source.is_library and _NOT_CHECKED_IN.fullmatch(word)
    # A library's stubs, which may not be installed, have names that only type checkers import.
    is_in_stubs = TYPING in binding.guards and inference.libraries.is_third_party(source)
    is_late = binding.scope.kind == "function" and inference.libraries.is_third_party(source)
    is_newer = is_late and _NEEDS_VERSION.search(module.document.text)
    may_exist = is_built or is_in_stubs or is_newer or PLATFORM in binding.guards
    if may_exist and not suggestions.is_close:
        return None
    span = in_code(block, word, *block.span(alias))[0]
    return Suspect(
        CODE,
        word,
        span,
        f"Cannot import `{word}`: `{path}` has no such name.",
        suggestions,
        ((("stored", word),),),
        is_doubtful=is_guarded or absence is Absence.LIKELY,
        opening=block.text.rfind("import", 0, span[0]),
    )


def _check_module(
    inference: Inference, module: Module, binding: Binding, path: str
) -> Suspect | None:
    """Find the first part of a dotted name that is missing, unless it may just not be installed."""
    resolver, (parent, word, known) = inference.resolver, missing_part(inference, module, path)
    if parent:
        suggestions = suggest(word, sorted(resolver.submodule_names(parent)))
        is_tricky = parent.writes_globals or re.search(
            r"sys\.modules|__path__", parent.document.text
        )
        is_unsure = _NOT_CHECKED_IN.fullmatch(word) or parent.is_library
        if is_tricky or not parent.is_package or _is_ignored_by_git(inference, word):
            return None
        if (is_unsure or PLATFORM in binding.guards) and not suggestions.is_close:
            return None
    else:
        suggestions = suggest(word, sorted(resolver.top_level_names(module)))
        if path.startswith(".") or not _is_near_miss(word, suggestions):
            return None
        if not _is_used_as(inference, module, binding, word, suggestions.names[0]):
            return None
        if word.lower() in declared_words(resolver.snapshot, module):
            return None
    block = binding.scope.block
    start, end = block.span(binding.node)
    if binding.imported and binding.imported.name:
        start, end = block.text.rfind("from", 0, block.text.rfind(path, 0, start)), start
    spans = in_code(block, word, max(start, 0), end)
    problem = f"There is no module `{known}`."
    return Suspect(CODE, word, spans[0], problem, suggestions) if spans else None


def missing_part(inference: Inference, module: Module, path: str) -> tuple[Module | None, str, str]:
    """Return the last package of a dotted name that exists, the next part, and the name so far."""
    resolver, known = inference.resolver, "." * (len(path) - len(path.lstrip(".")))
    parent = resolver.find(known, module) if known else None
    for word in path.lstrip(".").split("."):
        known += word
        if not (found := resolver.find(known, module)):
            return parent, word, known
        parent, known = found, f"{known}."
    return None, "", path


def _is_ignored_by_git(inference: Inference, name: str) -> bool:
    texts = (each.text for each in inference.resolver.snapshot.readable([".gitignore"]))
    return any(re.search(rf"(?m)(?:^|/){name}\.py\s*$", text) for text in texts)


def _is_near_miss(word: str, suggestions: Suggestions) -> bool:
    if not suggestions.is_close or len(word) < 3 or word in sys.stdlib_module_names:
        return False
    meant = suggestions.names[0]
    # `ujson`, `httpx` and `Queue` are real, though one letter from a module that is here.
    is_doubled = word[-1] == word[-2] or word[0] == word[1]
    if word.lower() == meant.lower() or (meant in word and not is_doubled):
        return False
    return len(word) > 4 or sorted(word) == sorted(meant)


def _is_used_as(
    inference: Inference, module: Module, binding: Binding, word: str, meant: str
) -> bool:
    """Return whether the file takes from the missing package only what the near one has.

    That tells `colections.Counter` from `typer.run`, whose package is just not installed.
    """
    alias, imported = binding.node, binding.imported
    assert isinstance(alias, ast.alias) and imported
    path = imported.module if imported.name else alias.name
    source = inference.resolver.find(meant + path.removeprefix(word), module)
    if source is None or path != word:
        return source is not None
    uses = (use.node for block in module.blocks_holding(binding.name) for use in block.attributes)
    read = {
        n.attr for n in uses if isinstance(n, ast.Attribute) and dotted(n.value) == binding.name
    }
    if taken := ({imported.name} - {"*"} if imported.name else read):
        return taken <= member_names(inference, source)
    blocks = module.blocks_holding(meant)
    is_wanted = any(dotted(use.node) == meant for block in blocks for use in block.names)
    is_jumbled = sorted(word) == sorted(meant) or len(word) >= _LONG_NAME
    return is_jumbled or (is_wanted and meant not in module.globals)
