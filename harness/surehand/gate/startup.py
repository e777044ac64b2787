"""Django imports the settings, each app's package and its `apps.py` before a model may exist."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from surehand.gate.cycles import Importer, top_level_imports
from surehand.gate.imports import Imports
from surehand.workspace.edits import FileChange
from surehand.workspace.layout import configures_app
from surehand.workspace.outcome import Finding
from surehand.workspace.snapshot import Snapshot

_NEEDS_APPS = re.compile(
    r"(?m)^class \w+\([^)]*\bmodels\.Model\b|^from django\.contrib\.\w+\.models import\b"
    r"|^\w+ = get_user_model\(\)|^    \w+ = models\.\w*(?:Field|ForeignKey)\("
)
_INSTALLED = re.compile(r"(?m)^INSTALLED_APPS[^])]*")
_SETTINGS = re.compile(r"(?:^|/)settings(?:/\w+)?\.py$")


def early_models(imports: Imports, changes: Sequence[FileChange]) -> Iterator[Finding]:
    """Yield the models that would be loaded too early, where none was before."""
    if not any(map(_may_load_more, changes)):
        return
    old, new = Importer(imports.old), Importer(imports.new)
    before, after = (each.resolver.snapshot for each in (imports.old, imports.new))
    for first in _imported_first(after):
        imports.control.checkpoint()
        found = next(_models(after, new, first), None)
        if found and not any(_models(before, old, imports.old_paths.get(first, first))):
            yield found


def _may_load_more(change: FileChange) -> bool:
    """A rename changes the names that a file imports, but neither their number nor their source."""
    if not change.path.endswith(".py"):
        return False
    old, new = (
        [each.source for each in top_level_imports(document.text)]
        for document in (change.before, change.after)
    )
    counts = {len(_NEEDS_APPS.findall(each.text)) for each in (change.before, change.after)}
    return old != new or len(counts) > 1


def _imported_first(snapshot: Snapshot) -> Iterator[str]:
    paths = snapshot.python_files()
    for path in paths:
        folder, name = posixpath.split(path)
        if name == "apps.py":
            is_app = configures_app(_text(snapshot, path)) or snapshot.exists(f"{folder}/models.py")
            yield from [path] * is_app
        elif name == "models.py":
            is_app = snapshot.exists(f"{folder}/migrations/__init__.py")
            yield from [f"{folder}/__init__.py"] * is_app
        elif _SETTINGS.search(path) and (apps := _INSTALLED.search(_text(snapshot, path))):
            yield path
            labels = re.findall(r"""['"]([\w.]+)['"]""", apps[0])
            packages = tuple(f"/{each.replace('.', '/')}/__init__.py" for each in labels)
            yield from (each for each in paths if f"/{each}".endswith(packages))


def _models(snapshot: Snapshot, importer: Importer, first: str) -> Iterator[Finding]:
    for path in sorted(importer.loaded_with(first)):
        text = _text(snapshot, path)
        if "django" in text and (found := _NEEDS_APPS.search(text)):
            message = f"Importing {first} would run this before Django has loaded its apps."
            yield snapshot.read(path).finding(*found.span(), "import-cycle", message)


def _text(snapshot: Snapshot, path: str) -> str:
    return "".join(each.text for each in snapshot.readable([path]))
