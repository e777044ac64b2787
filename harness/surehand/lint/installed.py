"""The packages that a project declares, and where an installed one offers a name."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from surehand.semantic.module import Module
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.summary import read_text
from surehand.syntax.words import WORD
from surehand.workspace.layout import folders_above
from surehand.workspace.snapshot import Snapshot, folder_stamp

_DECLARES = re.compile(
    r"pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|Pipfile|pixi\.toml|\w+\.lock"
    r"|(?:environment|conda).*\.ya?ml|.*(?:req|constraints|deps).*\.(?:txt|in|pip)"
)
_REQUIREMENT_FOLDERS = ("requirements", "reqs", "deps")
_SCRIPT_METADATA = re.compile(r"^# /// script\s(.*?)^# ///", re.MULTILINE | re.DOTALL)
_OFFERED = re.compile(r"\n(?:(?:async )?def (\w+)|class (\w+)|from \S+ import (\w+) as \3\b)")
_NOT_PUBLIC = re.compile(r"_(?!_init__\.py).*|tests?|test_.*|migrations|locale|vendor|v1|compat.*")


def declared_words(snapshot: Snapshot, module: Module) -> set[str]:
    """Return the words of everything that may list this file's dependencies, in lower case.

    `python-dotenv` gives `python_dotenv`, `python` and `dotenv`.
    """
    paths: list[str] = []
    for above in folders_above(module.path):
        for name in snapshot.entries(above):
            path = f"{above}/{name}".lstrip("/")
            if name in _REQUIREMENT_FOLDERS and not snapshot.exists(path):
                paths += (f"{path}/{each}" for each in snapshot.entries(path))
            elif _DECLARES.fullmatch(name):
                paths.append(path)
    texts = [each.text for each in snapshot.readable(paths)]
    text = " ".join([*texts, *_SCRIPT_METADATA.findall(module.document.text)]).lower()
    return {*WORD.findall(text), *WORD.findall(text.replace("-", "_"))}


def installed_packages(resolver: ModuleResolver) -> dict[str, Path]:
    """Return the folder of each package in site-packages."""
    found: dict[str, Path] = {}
    for site in reversed(resolver.interpreter.package_paths):
        if site.name.endswith("-packages") and site.is_dir():
            names = (n for n in os.listdir(site) if n.isidentifier() and not n.startswith("_"))
            found |= {name: site / name for name in names}
    return found


def modules_offering(folder: Path, word: str) -> list[str]:
    """Return the package's public modules that may define the name, or have it as a submodule."""
    return _public_names(folder, folder_stamp(folder)).get(word, [])


@lru_cache(maxsize=64)
def _public_names(folder: Path, stamp: object) -> dict[str, list[str]]:
    found = defaultdict(list)
    for file in _public_files(folder):
        *parents, last = file.relative_to(folder.parent).with_suffix("").parts
        text = read_text(str(file))
        if last == "__init__":
            names = set(WORD.findall(text))
            *parents, last = parents
        else:
            names = {match[match.lastindex or 0] for match in _OFFERED.finditer(f"\n{text}")}
        for name in names:
            found[name].append(".".join([*parents, last]))
        if parents:
            found[last].append(".".join(parents))
    return found


def _public_files(folder: Path) -> Iterator[Path]:
    for here, folders, names in os.walk(folder):
        folders[:] = [n for n in folders if n.isidentifier() and not _NOT_PUBLIC.fullmatch(n)]
        public = (n for n in names if n.endswith(".py") and not _NOT_PUBLIC.fullmatch(n))
        yield from (Path(here, name) for name in public)
