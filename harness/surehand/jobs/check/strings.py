"""Strings and settings that still name a module, a definition or a template that is gone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from surehand.gate.audit import Audit
from surehand.semantic.model import SemanticModel
from surehand.semantic.texts import DOCUMENTS
from surehand.workspace.document import is_python
from surehand.workspace.layout import module_name
from surehand.workspace.outcome import Finding

_SETTINGS = (".toml", ".cfg", ".ini", ".yml", ".yaml")
# A logger's name, or a name that is compared or looked up, need not be importable.
_ONLY_A_LABEL = re.compile(r"log|[=!]=| in |^\s*(?:#|>>>)|[\"']\s*:|\bassert|warn", re.IGNORECASE)


def stale_strings(audit: Audit) -> Iterator[Finding]:
    before, after = audit.old_model, audit.new_model
    for file in audit.interface.files:
        old_path = file.change.before.path
        if is_python(old_path):
            module = module_name(before.snapshot, old_path)
            if file.change.removed_path:
                if not _is_module(after, module):
                    rest = r"(?:[.:]\w+)*" if "." in module else rf"[.:](?:{_any_of(file.old)})"
                    problem = f"There is no module `{module}` any more."
                    yield from _naming(
                        audit, module.rpartition(".")[2], re.escape(module) + rest, problem
                    )
                continue
            for name in file.removed:
                if "." not in name and not may_have_global(after, file.change.path, name):
                    pattern = rf"{re.escape(module)}[.:]{re.escape(name)}(?:\.\w+)*"
                    yield from _naming(audit, name, pattern, f"`{module}` no longer has `{name}`.")
        elif file.change.removed_path and "/templates/" in f"/{old_path}":
            name = f"/{old_path}".partition("/templates/")[2]
            if not any(
                f"/{path}".endswith(f"/templates/{name}") for path in after.snapshot.files()
            ):
                word = re.findall(r"\w+", name.rpartition("/")[2])[:1]
                for each in word:
                    yield from _naming(
                        audit, each, re.escape(name), f"The template {name} is gone."
                    )


def _naming(audit: Audit, word: str, pattern: str, problem: str) -> Iterator[Finding]:
    """The strings that are just such a name, on lines that were there before."""
    old_texts = {each.path: each.before.text for each in audit.changes}
    for document in audit.after.readable(audit.new_model.texts.holding(word)):
        if document.path.endswith(DOCUMENTS):
            continue
        is_bare = document.path.endswith(_SETTINGS)
        opening, closing = (r"[\"'\s=]", r"[\"'\s]|$") if is_bare else (r"[\"']", r"[\"']")
        for match in re.finditer(rf"(?<={opening}){pattern}(?={closing})", document.text):
            start = match.start() + match[0].rfind(word)
            finding = document.finding(start, start + len(word), "left-behind", problem)
            is_old = finding.source_line.strip() in old_texts.get(document.path, document.text)
            if is_old and not _ONLY_A_LABEL.search(finding.source_line.replace(match[0], "")):
                yield finding


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "$^"


def _is_module(model: SemanticModel, name: str) -> bool:
    ending = "/" + name.replace(".", "/")
    stems = (f"/{path}".rpartition(".")[0] for path in model.snapshot.python_files())
    return any(stem.endswith(ending) or f"{ending}/" in stem for stem in stems)


def may_have_global(model: SemanticModel, path: str, name: str) -> bool:
    namespaces = model.inference.namespaces
    return any(
        namespaces.global_name(module, name)
        or namespaces.global_name(module, "__getattr__")
        or namespaces.may_supply(module, name)
        or model.resolver.submodule(module, name)
        for module in model.modules([path])
    )
