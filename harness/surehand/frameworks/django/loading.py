"""The tags, filters and libraries of tags that a Django template would not find."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.frameworks.inspection import Inspection
from surehand.frameworks.pages import installed_folders, pages, tag_name
from surehand.syntax.templates import live_tags, without_strings
from surehand.syntax.words import Span
from surehand.workspace.outcome import Finding

_BUILTIN = ("defaulttags", "defaultfilters", "loader_tags")
_JINJA = ("jinja2", "flask", "django_jinja", "fastapi")
_MORE_BUILTINS = re.compile(r"""['"]builtins['"]\s*:[^\]]*""")
_COMPUTES_NAMES = r"import \*|classytags|register\.\w+\((?:name=)?[\w.]+,"


class Loading:
    def __init__(self, inspection: Inspection, *, is_sure: bool) -> None:
        """`is_sure` says that every app of the site is there to be read."""
        self._inspection, self._texts, self._is_sure = inspection, inspection.texts, is_sure

    def unknown(self) -> Iterator[Finding]:
        paths = list(pages(self._inspection.paths("Library")))
        if paths and self._inspection.model.imports.packages.isdisjoint(_JINJA):
            for path in (each for each in paths if not re.search(r"jinja|\.j2$", each)):
                yield from self._in_page(path)

    def _in_page(self, path: str) -> Iterator[Finding]:
        """Yield the first use of each. A library serves only the page that loads it."""
        loaded, seen = list(self._builtin), set()
        for tag in live_tags(self._texts.files[path].content):
            if tag_name(tag) != "load":
                for name, span in _names_in(tag):
                    if name not in seen and not any(self._has(each, name) for each in loaded):
                        yield self._unloaded((path, span), name)
                    seen.add(name)
                continue
            words = list(re.compile(r"[\w.]+").finditer(tag.string, *tag.span()))[1:]
            for word in words[-1:] if " from " in tag[0] else words:
                if files := self._libraries.get(word[0]):
                    loaded += files
                    continue
                if not self._is_configured(word[0]):
                    yield self._inspection.finding(
                        (path, word.span()),
                        "undefined-tag",
                        f"There is no library of tags `{word[0]}`.",
                        self._libraries,
                        is_sure=self._is_sure,
                    )
                return  # It may hold any tag.

    def _unloaded(self, where: tuple[str, Span], name: str) -> Finding:
        registered = rf"register\.\w+(?:\(\W{name}\W|\b.*\s+def {name}\()"
        homes = [
            library
            for library, files in self._libraries.items()
            if any(re.search(registered, self._texts.of(each).content) for each in files)
        ]
        message = f"No library that this template loads has `{name}`."
        message += f" It is in `{homes[0]}`." if homes else ""
        is_sure = self._is_sure or bool(homes)
        return self._inspection.finding(where, "undefined-tag", message, is_sure=is_sure)

    def _has(self, path: str, name: str) -> bool:
        defined = rf"(?:def|class) {name}\b|import .*\b{name}\b|\b{name} ="
        quoted = rf"""(?<!\w\[)['"]{name}['"](?!\s*:)"""  # but not as a key of a context
        pattern = rf"""{defined}|{quoted}|register.*\({name}\)|{_COMPUTES_NAMES}"""
        return re.search(pattern, self._texts.of(path).content) is not None

    def _is_configured(self, name: str) -> bool:
        """The `libraries` option of the settings gives a module another name."""
        return self._inspection.is_written("libraries", rf"""['"]{re.escape(name)}['"]\s*:""")

    @cached_property
    def _libraries(self) -> dict[str, list[str]]:
        folders = installed_folders(self._inspection, "templatetags")
        installed = (os.path.join(each, name) for each in folders for name in os.listdir(each))
        found: dict[str, list[str]] = {}
        for path in (*self._texts.sources, *installed):
            if match := re.search(r"\btemplatetags[/\\](.+)\.py$", path):
                name = re.sub(r"[/\\]", ".", match[1]).removesuffix(".__init__")
                found.setdefault(name, []).append(path)
                if path in self._texts.sources and "Library(" not in self._texts.of(path).content:
                    found[name] += self._texts.containing("register.")  # they may share its own
        return found

    @cached_property
    def _builtin(self) -> list[str]:
        model = self._inspection.model
        names = [f"django.template.{each}" for each in _BUILTIN]
        for path in self._texts.sources_holding("builtins"):
            listed = " ".join(_MORE_BUILTINS.findall(self._texts.sources[path].content))
            names += re.findall(r"\w+(?:\.\w+)+", listed)
        near = next(model.modules(self._texts.sources_holding("django")))
        modules = filter(None, (model.resolver.find(name, near) for name in names))
        # Only the source has the tags' names, and it stands beside django-stubs.
        return [each.path.removesuffix("i").replace("-stubs", "") for each in modules]


def _names_in(tag: re.Match[str]) -> Iterator[tuple[str, Span]]:
    """Yield a tag's name and its filters. An end is known to the tag that it ends."""
    for match in re.finditer(r"(?:\A\{%\s*(?!end)|\|\s*)(\w+)", without_strings(tag[0])):
        yield match[1], (tag.start() + match.start(1), tag.start() + match.end(1))
