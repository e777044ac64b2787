"""The modules that Django imports early, and what they must not import yet."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from surehand.gate.cycles import Importer
from surehand.gate.import_steps import top_level_imports
from surehand.gate.imports import Imports
from surehand.workspace.edits import FileChange
from surehand.workspace.layout import configures_app
from surehand.workspace.outcome import Finding
from surehand.workspace.snapshot import Snapshot


class _Early(NamedTuple):
    setting: re.Pattern[str] | None  # whose strings name the modules; None for the apps' models
    too_soon: re.Pattern[str]  # code that fails in them, or in what they import
    problem: str


def _of_rest_framework(settings: str, modules: str) -> _Early:
    """These modules read the settings as they are imported, and load the classes named there."""
    return _Early(
        re.compile(rf"""['"]DEFAULT_(?:{settings})['"]\s*:\s*(?:[\[(][^\])]*|\S+)"""),
        re.compile(
            rf"(?m)^from rest_framework(?:\.(?:{modules}) import"
            rf"| import (?:\([^)]*|.*)\b(?:{modules})\b)"
        ),
        "while REST framework is loading it",
    )


_BEFORE_APPS = _Early(
    re.compile(r"(?m)^[A-Z_]*APPS\b[^=\n]*=[^])]*|^LOGGING\b.*(?:\n[\s}].*)*"),
    re.compile(
        r"(?m)^class \w+\([^)]*\bmodels\.Model\b|^from django\.contrib\.\w+\.models import\b"
        r"|^\w+ = get_user_model\(\)|^    \w+ = models\.\w*(?:Field|ForeignKey)\("
        r"|\badmin\.site\.urls\b|^@?admin\.(?:site\.)?register\("
    ),
    "before Django has loaded its apps",
)
_EARLY = (
    _BEFORE_APPS,
    _Early(
        None,
        re.compile(r"(?m)^(?!def |[\s#]).*\bget_(?!user_)\w*model\((?!.*require_ready)"),
        "while Django is loading its models",
    ),
    _of_rest_framework("PAGINATION_CLASS|FILTER_BACKENDS", "generics|viewsets"),
    _of_rest_framework(
        "(?:RENDERER|PARSER|AUTHENTICATION|PERMISSION|THROTTLE)_CLASSES",
        "generics|viewsets|views|routers",
    ),
)
_SETTINGS = re.compile(r"(?:^|/)settings(?:/\w+)?\.py$")
_MODELS = re.compile(r"/models(?:/__init__)?\.py$")
_DOTTED = re.compile(r"""['"]([\w.]+)['"](?!\s*:)""")  # a key of `LOGGING` names a logger


def early_imports(imports: Imports, changes: Sequence[FileChange]) -> Iterator[Finding]:
    """Yield the code that would run too early, where none did before."""
    if not any(map(_may_load_more, changes)):
        return
    old = Importer(imports.old, {each.before.path for each in changes})
    new = Importer(imports.new, {each.path for each in changes})
    before, after = (each.resolver.snapshot for each in (imports.old, imports.new))
    for early in _EARLY:
        for first in dict.fromkeys(_imported_first(after, new, early)):
            imports.control.checkpoint()
            if found := next(_too_soon(after, new, first, early), None):
                old_path = imports.old_paths.get(first, first)
                was_early = old_path in _imported_first(before, old, early)
                if not (was_early and any(_too_soon(before, old, old_path, early))):
                    yield found


def _may_load_more(change: FileChange) -> bool:
    """A rename changes the names that a file imports, but neither their number nor their source."""
    if not change.path.endswith(".py"):
        return False
    texts = change.before.text, change.after.text
    old, new = ([each.source for each in top_level_imports(text)] for text in texts)
    counts = {tuple(len(each.too_soon.findall(text)) for each in _EARLY) for text in texts}
    return old != new or len(counts) > 1 or _SETTINGS.search(change.path) is not None


def _imported_first(snapshot: Snapshot, importer: Importer, early: _Early) -> Iterator[str]:
    paths = snapshot.python_files()
    if not early.setting:
        yield from (each for each in paths if _MODELS.search(each))
        return
    yield from _of_apps(snapshot, paths) if early is _BEFORE_APPS else ()
    for path in filter(_SETTINGS.search, paths):
        values = early.setting.findall(_text(snapshot, path))
        yield from [path] * (early is _BEFORE_APPS and bool(values))
        for name in _DOTTED.findall(" ".join(values)):
            package = f"/{name.replace('.', '/')}/__init__.py"
            packages = [each for each in paths if f"/{each}".endswith(package)]
            home = name.rpartition(".")[0]  # of a class or a function
            yield from packages or filter(None, [home and importer.locate(path, home)])


def _of_apps(snapshot: Snapshot, paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        folder, name = posixpath.split(path)
        if name == "apps.py":
            is_app = configures_app(_text(snapshot, path)) or snapshot.exists(f"{folder}/models.py")
            yield from [path] * is_app
        elif name == "models.py":
            is_app = snapshot.exists(f"{folder}/migrations/__init__.py")
            yield from [f"{folder}/__init__.py"] * is_app


def _too_soon(
    snapshot: Snapshot, importer: Importer, first: str, early: _Early
) -> Iterator[Finding]:
    for path in sorted(importer.loaded_with(first)):
        text = _text(snapshot, path)
        if ("django" in text or "rest_" in text) and (found := early.too_soon.search(text)):
            message = f"Importing {first} would run this {early.problem}."
            yield snapshot.read(path).finding(*found.span(), "import-cycle", message)


def _text(snapshot: Snapshot, path: str) -> str:
    return "".join(each.text for each in snapshot.readable([path]))
