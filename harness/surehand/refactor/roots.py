"""An import works only if the folder that it starts from is on `sys.path` when its file runs."""

from __future__ import annotations

import posixpath
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from surehand.refactor.draft import Draft
from surehand.refactor.locations import location_of
from surehand.semantic.summary import FileSummary
from surehand.workspace.layout import import_root, is_package, is_test_file


def require_reachable(draft: Draft) -> None:
    """Doubt an import from a folder that the file's neighbours never import from.

    A script sees its own folder, and an installed package the folder that holds it.
    """
    texts = draft.model.texts
    edited = dict.fromkeys(p for p in (*draft.edited, *draft.moves) if p not in draft.deleted)
    old = _starts(texts.sources)
    new = _starts(draft.moves.get(p, p) for p in {*texts.sources, *edited} - draft.deleted)

    @cache
    def imported_in(folder: str) -> set[str]:
        peers = (p for p in texts.sources if p.startswith(f"{folder}/") and not is_test_file(p))
        return {top for each in peers for top in _tops(texts.of(each))}

    for path in (each for each in edited if each in texts.sources and not is_test_file(each)):
        text, final = draft.document(path).text, draft.moves.get(path, path)
        home, old_home = _home(draft, path, final), _home(draft, path, path)
        if not home or "sys.path" in text:
            continue
        used = [old[top] for top in _tops(texts.of(path)) | imported_in(old_home)]
        known = {home}.union(*(folders for folders in used if old_home not in folders))
        for top in sorted(_tops(FileSummary(text))):
            is_ours = old[top] or top not in _tops(texts.of(path))
            if is_ours and new[top] and known.isdisjoint(new[top]):
                draft.doubt(path, 0, 0, f"{final} sees {home}/, and may not find `{top}`.")


def _home(draft: Draft, path: str, final: str) -> str:
    """Return the folder that a file's imports surely start from. The root is always taken to be."""
    snapshot, texts, folder = draft.snapshot, draft.model.texts, posixpath.dirname(final)
    stem = posixpath.basename(location_of(path))
    names = (name for each in texts.sources_holding(stem) for name in texts.of(each).imports)
    is_loose = not any(is_package(snapshot, posixpath.dirname(p) or "/") for p in (path, final))
    is_script = is_loose and not any(stem in name.split(".") for name in names)
    return folder if is_script else import_root(snapshot, final)


def _starts(paths: Iterable[str]) -> defaultdict[str, set[str]]:
    """Return, for each module's or folder's name, the folders that hold one."""
    found = defaultdict(set)
    for parts in (location_of(each).split("/") for each in paths):
        for depth, name in enumerate(parts):
            found[name].add("/".join(parts[:depth]))
    return found


def _tops(summary: FileSummary) -> set[str]:
    return {each.partition(".")[0] for each in summary.imports} - {"", *sys.stdlib_module_names}
