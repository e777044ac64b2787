"""What Django and Jinja both reject: a template that is not there, and a tag that is left open."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator

from surehand.frameworks.inspection import Inspection, Place
from surehand.frameworks.reading import text_of
from surehand.semantic.site import Site
from surehand.syntax.templates import live_tags
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Finding

_NAME = r"\w[\w/.-]*"  # of a template, unless it is relative or has a field to fill
_NAMES_TEMPLATE = re.compile(rf"""\{{%-?\s*(?:extends|include|import|from)\s+(['"])({_NAME})\1""")
_PAIRED = ("if", "for", "block", "with", "macro")
_DEEPEST_APP = 3  # as `django/contrib/admin` is


def pages(paths: Iterable[str]) -> Iterator[str]:
    """Yield the files that stand in a folder of templates."""
    return (p for p in paths if "/templates/" in f"/{p}" and not is_python(p))


def installed_folders(inspection: Inspection, name: str) -> list[str]:
    """Return the folders of this name in the installed packages."""
    patterns = (
        os.path.join(glob.escape(folder), *"*" * depth, name)
        for folder in inspection.model.resolver.installed_folders
        for depth in range(1, _DEEPEST_APP + 1)
    )
    return inspection.inference.once(
        ("installed folders", name), lambda: [each for p in patterns for each in glob.glob(p)]
    )


def missing_templates(
    inspection: Inspection, named: Iterable[Site | None], *, is_sure: bool
) -> Iterator[Finding]:
    """`named` are the expressions by which Python code asks for a template."""
    asked: list[tuple[str, Place]] = [
        (name, each) for each in named if each and re.fullmatch(_NAME, name := text_of(each) or "")
    ]
    for path in pages(inspection.paths()):
        for tag in live_tags(inspection.texts.files[path].content):
            match = _NAMES_TEMPLATE.match(tag.string, *tag.span())
            if match and not re.search(r"ignore missing|[~+|]| if ", tag[0]):
                asked.append((match[2], (path, match.span(2))))
    files = inspection.model.snapshot.files()
    endings = {f"/{p}"[m.end() :] for p in files if asked for m in re.finditer("/", f"/{p}")}
    for name, where in asked:
        if name not in endings and not _is_elsewhere(inspection, name):
            known = (f"/{each}".rpartition("/templates/")[2] for each in pages(files))
            message = f"There is no template {name}."
            yield inspection.finding(where, "undefined-template", message, known, is_sure=is_sure)


def _is_elsewhere(inspection: Inspection, name: str) -> bool:
    """Tell whether a library has the template, or a loader gets it from a dictionary."""
    if inspection.is_written(name, rf"""['"]{re.escape(name)}['"]\s*:"""):
        return True
    folders = installed_folders(inspection, "templates")
    return any(os.path.exists(os.path.join(each, name)) for each in folders)


def unpaired_tags(inspection: Inspection) -> Iterator[Finding]:
    """Yield the first `{% if %}` or its like that has no end, or end that has no start."""
    for path in pages(inspection.changed):
        opened: list[re.Match[str]] = []
        for tag in live_tags(inspection.texts.files[path].content):
            name = tag_name(tag)
            if name in _PAIRED:
                opened.append(tag)
            elif name.startswith("end") and name[3:] in _PAIRED:
                if name[3:] not in map(tag_name, opened):
                    opened.append(tag)
                if tag_name(opened[-1]) != name[3:]:
                    break
                opened.pop()
        for tag in opened[-1:]:
            name = tag_name(tag)
            partner = name[3:] if name.startswith("end") else f"end{name}"
            message = f"This `{name}` has no `{partner}`."
            yield inspection.finding((path, tag.span()), "template-syntax", message)


def tag_name(tag: re.Match[str]) -> str:
    """Return the first word of `{% ... %}`, and nothing for `{{ ... }}`."""
    match = re.match(r"\{%[-+]?\s*(\w+)", tag[0])
    return match[1] if match else ""
