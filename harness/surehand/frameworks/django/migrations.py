"""An app's migrations, and the writing of its next one."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from surehand.frameworks.django.fields import app_folder
from surehand.semantic.framework import Consequence
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class
from surehand.workspace.edits import FileChange

_TEMPLATE = """\
{imports}


class Migration(migrations.Migration):
    dependencies = [
{dependencies}    ]

    operations = [
{operations}    ]
"""


@dataclass(frozen=True)
class Code:
    """An argument that is written as it is, where any other becomes a literal."""

    source: str

    def __repr__(self) -> str:
        return self.source


def is_migration(path: str, text: str) -> bool:
    return "class Migration(" in text and "migrations" in path


def made_elsewhere(selection: Selection, tables: list[Class]) -> Doubt | None:
    """`MIGRATION_MODULES` and `app_label` can put a model's migrations outside its folder."""
    texts, names = selection.model.texts, "|".join(each.name for each in tables)
    made = re.compile(rf"""CreateModel\(\s*(?:name=)?['"](?:{names})['"]""")
    for path in texts.sources_holding("CreateModel"):
        if made.search(texts.sources[path].content):
            reason = f"{path} may make this table, but is not among the app's migrations."
            return Doubt.at(selection.definition, reason)
    return None


class Migrations:
    def __init__(self, selection: Selection, folder: str) -> None:
        """`folder` is the app's."""
        self._selection, self._texts, self.folder = selection, selection.model.texts, folder
        self._home = posixpath.join(folder, "migrations")
        self._files = {
            posixpath.basename(path)[:-3]: each.content
            for path, each in self._texts.sources.items()
            if posixpath.dirname(path) == self._home and is_migration(path, each.content)
        }
        self.text = "\n".join(self._files.values())

    @classmethod
    def of(cls, selection: Selection, model: Class) -> Migrations:
        return cls(selection, app_folder(selection.model.inference, model))

    def __bool__(self) -> bool:
        return bool(self._files)

    def has_string(self, text: str) -> bool:
        return re.search(rf"""['"]{re.escape(text)}['"]""", self.text) is not None

    @cached_property
    def latest(self) -> str | None:
        """The one that no other depends on. A squashed migration names those that it replaces."""
        leaves = [name for name in self._files if (self.label, name) not in self._named]
        return leaves[0] if len(leaves) == 1 else None

    @cached_property
    def label(self) -> str:
        """The app's name in a dependency. Other apps may have migrations of the same names."""
        used = [label for label, name in self._named if name in self._files and name[:4] != "0001"]
        config = self._texts.sources.get(posixpath.join(self.folder, "apps.py"))
        given = re.search(r"""\blabel\s*=\s*['"](\w+)""", config.content if config else "")
        usual = given[1] if given else posixpath.basename(self.folder)
        return used[0] if used and usual not in dict(self._named) else usual

    @cached_property
    def _named(self) -> list[tuple[str, str]]:
        """The pairs of strings, among which is each dependency's label and name."""
        return re.findall(r"""\(\s*['"](\w+)['"],\s*['"]([^'"]+)['"]""", self.text)

    def users_of(self, model: Class) -> list[Migrations]:
        """Return those of the other apps that need the old name, and so must run first."""
        label, word = self.label, self._selection.word
        pattern = rf"\A(?=.*Run(?:Python|SQL))(?=.*\b{label}).*{word}"
        if word == model.name:
            pattern += rf"""|['"]{label}(?:\.|['"],\s*['"]){word}['"]"""
        folders = {
            posixpath.dirname(posixpath.dirname(path))
            for path, each in self._texts.sources.items()
            if is_migration(path, each.content) and re.search(f"(?is){pattern}", each.content)
        }
        return [Migrations(self._selection, each) for each in sorted(folders - {self.folder})]

    def following(self, steps: Sequence[Step]) -> Iterator[Consequence]:
        """Yield the app's next migration."""
        selection = self._selection
        apps = {each.folder: each for step in steps for each in (self, *step.after)}.values()
        if unclear := next((each for each in apps if not each.latest), None):
            reason = f"This needs a migration, and it is unclear which of {unclear.folder} is last."
            yield Doubt.at(selection.definition, reason)
            return
        numbers = (int(match[0]) for each in self._files if (match := re.match(r"\d+", each)))
        path = f"{self._home}/{max(numbers, default=0) + 1:04}_{steps[0].title.lower()}.py"
        body = "".join(each.operation for each in steps)
        imports = ["from django.conf import settings"] * ("=settings." in body)
        imports.append("from django.db import migrations" + ", models" * ("models." in body))
        text = _TEMPLATE.format(
            imports="\n".join(imports),
            dependencies="".join(f"        {source((e.label, e.latest))},\n" for e in apps),
            operations=body,
        )
        beside = selection.model.snapshot.read(selection.definition.path)
        yield FileChange.create(path, beside.styled(text))
        yield f"{path} {steps[0].purpose}. Run `migrate` after this edit."


@dataclass(frozen=True)
class Step:
    """One operation for an app's next migration."""

    folder: str
    operation: str
    title: str  # for the file's name
    purpose: str  # for the summary
    after: Sequence[Migrations] = ()  # the other apps whose migrations must run first


def in_migrations(
    selection: Selection, found: Iterable[Consequence | Step]
) -> Iterator[Consequence]:
    """Turn the steps into one migration for each app, since two would be rival branches."""
    steps = defaultdict(list)
    for each in found:
        if isinstance(each, Step):
            steps[each.folder].append(each)
        else:
            yield each
    for folder in steps:
        yield from Migrations(selection, folder).following(steps[folder])


def operation(kind: str, /, **arguments: object) -> str:
    return f"        {call(f'migrations.{kind}', arguments, depth=2).source},\n"


def call(callee: str, arguments: dict[str, object], depth: int) -> Code:
    """Return a call with a line for each keyword, to stand at this depth of indentation."""
    margin = "    " * depth
    lines = "".join(f"{margin}    {name}={source(value)},\n" for name, value in arguments.items())
    return Code(f"{callee}(\n{lines}{margin})")


def source(value: object) -> str:
    """Return a literal, in double quotes where that needs no escape."""
    text = repr(value)
    return text if '"' in text or "\\" in text else text.replace("'", '"')
