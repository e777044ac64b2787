"""The installed packages that are built on the project, and that no edit of it can reach."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from surehand.semantic.callers import called_as
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt
from surehand.syntax.templates import may_be_template
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file, module_name
from surehand.workspace.settings import table
from surehand.workspace.snapshot import folder_stamp

_REQUIRES = re.compile(r"(?m)^Requires-Dist: ([\w.-]+)(?![\w.-]|.*\bextra\b)")


class PluginFile(NamedTuple):
    distribution: str
    path: str  # as it is installed, such as `portal/views.py`
    text: str

    def uses(self, name: str) -> str:
        return f"The installed {self.distribution} may use `{name}`, in {self.path}."


def plugin_doubts(selection: Selection) -> Iterator[Doubt]:
    """Yield one doubt if a plug-in may use the symbol, since its own files cannot be edited."""
    own = "|".join(map(re.escape, selection.model.own_packages))
    forms = "|".join(_ways_to_use(selection, own))
    for each in plugin_files(selection.model) if forms else ():
        is_met = re.search(rf"(?m)^\s*(?:from|import) (?:{own})\b", each.text)
        if (is_met or not is_python(each.path)) and re.search(forms, each.text):
            yield Doubt.at(selection.definition, each.uses(selection.word))
            return


def _ways_to_use(selection: Selection, own_packages: str) -> Iterator[str]:
    word = selection.word
    for module in filter(None, (each.module for each in selection.globals)):
        stem = module_name(selection.model.snapshot, module.path).rpartition(".")[2]
        yield rf"\bfrom (?:{own_packages})\b[\w.]* import (?:\([^)]*|.*)\b{word}\b"
        yield rf"\b{re.escape(stem)}\.{word}\b"
    if selection.owners and not word.startswith("_"):
        yield rf"\.{word}\b|\bdef {word}\(" + rf"|\b{word}=" * selection.has_fields
    for name in map(called_as, selection.takers):
        yield rf"\b{name}\((?:[^()]|\([^()]*\))*\b{word}="


def plugin_files(model: SemanticModel) -> Iterator[PluginFile]:
    """Yield the code and the templates of each installed package that requires the project."""
    snapshot = model.snapshot
    declared = str(table(snapshot.settings.pyproject, "project").get("name", ""))
    own = set(map(canonicalize_name, (declared, snapshot.root.name, *model.own_packages)))
    for folder in model.resolver.installed_folders:
        for home, required in _requirements(folder, folder_stamp(folder)).items():
            yield from _files_of(model, folder, home) if own & required else ()


def _files_of(model: SemanticModel, folder: str, home: Path) -> Iterator[PluginFile]:
    from importlib.metadata import Distribution  # late: most projects have no plug-in

    found = Distribution.at(home)
    name = found.name  # each reading parses the metadata
    for path in (each.as_posix() for each in found.files or ()):
        if (is_python(path) or may_be_template(path)) and not is_test_file(path):
            yield PluginFile(name, path, model.texts.of(f"{folder}/{path}").content)


@lru_cache(maxsize=16)
def _requirements(folder: str, _stamp: object) -> dict[Path, set[str]]:
    """Return what each distribution in a folder needs. An install changes the folder's stamp."""
    return {
        each.parent: set(map(canonicalize_name, _REQUIRES.findall(text)))
        for each in Path(folder).glob("*.dist-info/METADATA")
        if (text := each.read_text("utf-8", "replace"))
    }
