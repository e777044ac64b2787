"""A new global that `import *` carries into another file, over a name that it had already."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.namespaces import BUILTINS, Found
from surehand.semantic.spans import binding_span
from surehand.semantic.values import is_known
from surehand.syntax.nodes import last_name
from surehand.syntax.words import Span
from surehand.workspace.outcome import Finding


def captures(old: SemanticModel, new: SemanticModel, added: Collection[str]) -> Iterator[Finding]:
    for path in (each for each in new.texts.containing("import *") if each in old.texts.sources):
        for name in sorted(each for each in added if new.texts.holds(path, each)):
            module, problem = new.resolver.module(path), f"`import *` would replace this `{name}`."
            if _is_captured(old, new, path, name) and (use := next(_uses(module, name), None)):
                yield module.document.finding(*use, "captured-name", problem)


def _is_captured(old: SemanticModel, new: SemanticModel, path: str, name: str) -> bool:
    before, module = old.resolver.module(path), new.resolver.module(path)
    then, now = old.inference.namespaces, new.inference.namespaces
    given = now.all_starred(module, name)
    known = {each.module.path for each in then.all_starred(before, name)}
    if not given or given[0].module.path in known:
        return False
    if not then.global_name(before, name):
        return name in BUILTINS
    if name in module.globals and (own := now.global_name(module, name)):
        is_above = _offset(own) < _offset(now.global_name(module, "*"))
        return is_above and _differ(new, own, given[0])
    return any(each.module.path in known and _differ(new, each, given[0]) for each in given[1:])


def _uses(module: Module, name: str) -> Iterator[Span]:
    for block in module.blocks_holding(name):
        for use in block.expand().names:
            if last_name(use.node) == name and module.home_of(name, use.scope) is module.top:
                start, end = block.span(use.node)
                yield module.starts[block][0] + start, module.starts[block][0] + end


def _offset(found: Found | None) -> int:
    """Return where a name is last bound."""
    if not found:
        return 0
    last = found.bindings[-1]
    return found.module.starts[last.scope.block][0] + binding_span(last)[0]


def _differ(model: SemanticModel, one: Found, other: Found) -> bool:
    """Two imports of the same thing are alike, even from a package that is not installed."""
    imported = {each.imported for each in (*one.bindings, *other.bindings)}
    if len(imported) == 1 and None not in imported:
        return False
    if other.module in (model.resolver.find(each.module, one.module) for each in imported if each):
        return False
    ours, theirs = map(model.inference.value_of, (one, other))
    return imported == {None} or ours != theirs or not is_known(ours)
