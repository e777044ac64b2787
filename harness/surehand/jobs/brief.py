"""Brief: a map of the project that fits on one screen."""

from __future__ import annotations

import ast
import posixpath
import re
import textwrap
from collections import Counter

from surehand.context import Context
from surehand.jobs.shared.findings import findings_within
from surehand.placement.parts import is_generated
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.parsing import parse
from surehand.workspace.document import Document
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Outcome, Refusal, counted
from surehand.workspace.settings import table
from surehand.workspace.snapshot import Snapshot
from surehand.workspace.toolchain import Toolchain

_MOST_FOLDERS, _MOST_MODULES, _MOST_FINDINGS = 8, 14, 5
_PARTS = {"models": "models", "routes": "urls|routes|routers", "settings": "settings|config"}
_WIDTH = 100
_REVIEW_SECONDS = 5


def run(context: Context) -> Outcome:
    snapshot = context.snapshot
    files = [p for p in snapshot.python_files() if not snapshot.is_excluded(p)]
    project = table(snapshot.settings.pyproject, "project")
    title = ": ".join(map(str, filter(None, map(project.get, ("name", "description")))))
    sources = snapshot.readable(p for p in files if not (is_test_file(p) or is_generated(p)))
    modules = [each for each in sources if "def " in each.text or "class " in each.text]
    largest = sorted(modules, key=lambda each: -len(each.text))[:_MOST_MODULES]
    findings, reviewed = findings_within(context, files, _REVIEW_SECONDS)
    extent = "" if reviewed == len(files) else f" in the first {counted(reviewed, 'file')}"
    some = (
        "" if len(largest) == len(modules) else f" (the largest {len(largest)} of {len(modules)})"
    )
    tests = sum(map(is_test_file, files))
    lines = [
        title or snapshot.root.name,
        "",
        f"Layout: {counted(len(files), 'Python file')}. {_folders(files)}",
        f"Tests: {counted(tests, 'file')}, run with `{Toolchain.of(snapshot).test}`"
        if tests
        else "Tests: none",
        *_application(snapshot, files),
        "",
        f"Modules{some}:",
        *(_line(each) for each in sorted(largest, key=lambda each: each.path)),
        "",
        f"Findings{extent}: {len(findings) or 'none'}",
        *(f"  {f.place}: {f.message}" for f in findings[:_MOST_FINDINGS]),
    ]
    return Outcome("answered", "\n".join(lines), findings=tuple(findings[:_MOST_FINDINGS]))


def _application(snapshot: Snapshot, files: list[str]) -> list[str]:
    """Return a line on where a web application keeps its parts, if the project is one."""
    places = {
        part: [p for p in files if re.search(rf"(?:^|/)(?:{names})(?:/__init__)?\.py$", p)]
        for part, names in _PARTS.items()
    }
    migrations = sum(map(is_generated, (path for path in files if "_pb2" not in path)))
    if not migrations and not (places["models"] and places["routes"]):
        return []
    shown = [
        f"{part} in {own[0]}" + (f" and {len(own) - 1} more" if own[1:] else "")
        for part, paths in places.items()
        if (own := sorted((each for each in paths if not is_test_file(each)), key=len))
    ]
    shown += [counted(migrations, "migration file")] if migrations else []
    templates = sum("templates" in path.split("/") for path in snapshot.files())
    shown += [counted(templates, "template")] if templates else []
    return [f"Application: {'; '.join(shown)}"]


def _folders(files: list[str]) -> str:
    sizes = Counter("/".join(posixpath.dirname(path).split("/")[:2]) or "." for path in files)
    return ", ".join(f"{name}/ ({size})" for name, size in sorted(sizes.most_common(_MOST_FOLDERS)))


def _line(document: Document) -> str:
    try:
        defined = [
            n.name for n in parse(document).body if isinstance(n, FunctionNode | ast.ClassDef)
        ]
    except Refusal:
        return f"  {document.path}: does not parse"
    names = ", ".join(dict.fromkeys(name for name in defined if not name.startswith("_")))
    line = f"{document.path}: {names or 'no public name'}"
    return "  " + textwrap.shorten(line, max(_WIDTH, len(document.path) + 20), placeholder=" ...")
