"""The modules that a new function could go in, best first, each with its reason."""

from __future__ import annotations

import posixpath
import re
import sys
from collections import Counter
from dataclasses import dataclass

from surehand.placement.parts import is_generated
from surehand.placement.ranking import Rank, ranked
from surehand.placement.request import FunctionRequest
from surehand.placement.terms import terms
from surehand.workspace.layout import import_root, is_package, is_test_file
from surehand.workspace.snapshot import Snapshot

_SHOWN = 5
_CLEAR_LEAD = 1.1
_COMMONPLACE = set(terms("number list string text value item true false two each all get int str"))


@dataclass(frozen=True)
class Place:
    path: str
    reason: str
    neighbour: str | None = None
    score: float = float("inf")


def stands_out(found: list[Place]) -> bool:
    return len(found) == 1 or found[0].score >= found[1].score * _CLEAR_LEAD


def places(snapshot: Snapshot, wanted: FunctionRequest) -> list[Place]:
    """Never empty: a request that fits nowhere gets a new module."""
    paths = [p for p in snapshot.python_files() if p.endswith(".py") and not is_test_file(p)]
    paths = [path for path in paths if not snapshot.is_excluded(path)]
    ranks = [rank for rank in ranked(wanted, snapshot.readable(paths)) if rank.score][:_SHOWN]
    paths = [path for path in paths if not is_generated(path)]
    if open_to_it := [rank for rank in ranks if not rank.is_held_back][:1]:
        ranks = list(dict.fromkeys([*open_to_it, *ranks]))
    found = [Place(r.path, _reason(r, wanted), r.neighbour, r.score) for r in ranks]
    if wanted.is_path_helper and not (ranks and "path" in ranks[0].path):
        first = _paths_module(snapshot, paths)
    elif ranks and _fits(ranks[0], wanted):
        return found
    else:
        first = _new_module(snapshot, paths, wanted)
    return [first, *(place for place in found[: _SHOWN - 1] if place.path != first.path)]


def _fits(rank: Rank, wanted: FunctionRequest) -> bool:
    telling, asked = set(rank.shared) - _COMMONPLACE, set(terms(wanted.text)) - _COMMONPLACE
    is_related = bool(telling & set(terms(wanted.name or ""))) or len(telling) >= min(
        2, len(asked) / 2
    )
    is_whole_package = rank.path.endswith("__init__.py") and rank.neighbour is not None
    is_open = is_whole_package or not rank.is_held_back
    return bool(telling) and (is_related or rank.is_its_part) and is_open


def _reason(rank: Rank, wanted: FunctionRequest) -> str:
    spelt = {
        t: word
        for word in re.findall(r"[^\W_]+", f"{wanted.text} {wanted.name}")
        for t in terms(word)
    }
    shared = ", ".join(dict.fromkeys(f"`{spelt.get(term, term)}`" for term in rank.shared[:4]))
    beside = f", and has `{rank.neighbour}`" if rank.neighbour else ""
    part = "it is the application's part for this; " if rank.is_its_part else ""
    return f"{part}it shares {shared}{beside}" + (", but is held back" if rank.is_held_back else "")


def _paths_module(snapshot: Snapshot, paths: list[str]) -> Place:
    own = [path for path in paths if re.search(r"(?:^|/)_?path(?:s|_?utils?)\.py$", path)]
    if own:
        return Place(min(own, key=len), "path helpers go in the paths module")
    folder = _home(snapshot, paths)
    is_named_package = folder not in ("", "src") and is_package(snapshot, folder)
    path = f"{folder if is_named_package else 'pkg'}/paths.py"
    return Place(path, "path helpers get a module of their own")


def _new_module(snapshot: Snapshot, paths: list[str], wanted: FunctionRequest) -> Place:
    words = [w for w in re.findall(r"[a-z]+", (wanted.name or wanted.text).lower()) if terms(w)]
    stem = next((word for word in reversed(words) if {*terms(word)} - _COMMONPLACE), "helpers")
    folder = _home(snapshot, paths)
    taken = stem in sys.stdlib_module_names or stem == wanted.name or stem.startswith("test")
    path = posixpath.join(folder, f"{stem}_tools.py" if taken else f"{stem}.py")
    return Place(path, "no module is about this, so it gets a new one")


def _home(snapshot: Snapshot, paths: list[str]) -> str:
    """The top-level package, or the folder, that holds most of the code."""

    def top(path: str) -> str:
        root = import_root(snapshot, path)
        first, is_inside, _ = path[len(root) :].lstrip("/").partition("/")
        return posixpath.join(root, first) if is_inside else root

    if snapshot.scope != snapshot.root:
        return snapshot.locate(snapshot.scope)
    return next(iter(Counter(map(top, paths)).most_common(1)), ("", 0))[0]
