"""Names in a module that may have more than its source shows, where the analyzer stays quiet.

Such a module writes to `globals()`, has a `__getattr__`, or imports all of something unknown.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.gate.audit import Audit
from surehand.gate.interface import FileInterface
from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.namespaces import BUILTINS
from surehand.semantic.site import Site
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Finding


def unbound_names(audit: Audit) -> Iterator[tuple[Finding, bool]]:
    """Yield each use that the change left with no visible definition, and whether that is sure."""
    old, new = audit.old_model, audit.new_model
    for file in audit.interface.files:
        change = file.change
        for module in new.modules([change.path] * (is_python(change.path) and not change.deletes)):
            if not (new.inference.namespaces.is_open(module) or "__getattr__" in module.globals):
                continue
            olds = [] if change.creates else list(old.modules([change.before.path]))
            known = {word for each in olds for word, _ in _unbound(old, each)}
            places = [(w, module, at) for w, at in _unbound(new, module) if w not in known]
            for word in file.removed:
                if "." not in word and not new.inference.namespaces.global_name(module, word):
                    places += [(word, *each) for each in _outside_uses(new, module, word)]
            for word, user, at in places:
                problem = f"This uses `{word}`, which {change.path} no longer has."
                is_sure = word in file.removed and not _may_be_made(audit, file, module, word)
                yield user.document.finding(at, at + len(word), "left-behind", problem), is_sure


def _may_be_made(audit: Audit, file: FileInterface, module: Module, word: str) -> bool:
    """Whether the module may now compute a name that it used to spell out."""
    before = file.change.before.text
    return (
        not audit.new_model.inference.namespaces.only_writes_globals(module)
        or "__getattr__" in module.globals
        or any(block.writes_globals and block.text not in before for block in module.blocks)
        or any(block.writes_globals and word in block.text for block in module.blocks)
        or any(q + word + q in each.after.text for each in audit.changes for q in "'\"")
        or word in audit.interface.added
    )


def _unbound(model: SemanticModel, module: Module) -> Iterator[tuple[str, int]]:
    for block in module.blocks:
        for use in block.names:
            word = vars(use.node)["id"]
            if word not in BUILTINS and not model.inference.namespaces.lookup(
                module, use.scope, word, use
            ):
                yield word, module.starts[block][0] + block.span(use.node)[0]


def _outside_uses(model: SemanticModel, home: Module, word: str) -> Iterator[tuple[Module, int]]:
    for module in model.modules(model.texts.sources_holding(word)):
        for block in module.blocks_holding(word):
            start = module.starts[block][0]
            for use in block.attributes:
                if isinstance(use.node, ast.Attribute) and use.node.attr == word:
                    if home in model.type_of(Site(module, use.scope, use.node.value)):
                        yield module, start + block.span(use.node)[1] - len(word)
            for each in block.imports:
                if each.imported and each.imported.name == word:
                    if model.resolver.find(each.imported.module, module) is home:
                        yield module, start + block.span(each.node)[0]
