"""The review of many files: on all cores, and only of those whose last review no longer stands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import astuple
from typing import Any

from surehand.frameworks import FRAMEWORKS
from surehand.lint.analyzer import Analyzer
from surehand.lint.facts import Fact, Facts
from surehand.semantic.index import ProjectIndex
from surehand.workspace import cache
from surehand.workspace.outcome import Finding
from surehand.workspace.parallel import rare_collections, spread
from surehand.workspace.snapshot import Snapshot, Unreadable

_WORTH_A_PROCESS = 40  # files

# A file's findings, each as a tuple of its fields, and the facts that they rest on.
_Review = tuple[list[tuple[Any, ...]], list[Fact]]


def review_file(analyzer: Analyzer, snapshot: Snapshot, path: str) -> list[Finding]:
    try:
        return analyzer.review(snapshot, path)
    except Unreadable as error:
        return [Finding(path, 1, 1, 1, 1, "error", "unreadable", str(error), "")]


def review_files(
    analyzer: Analyzer, snapshot: Snapshot, paths: Sequence[str], progress: Callable[[str], None]
) -> list[Finding]:
    """Return the findings of these files, in their order."""
    reviewer, key = _Reviewer(analyzer, snapshot), _key(analyzer, snapshot)
    with rare_collections():
        reviews: dict[str, _Review] = cache.load(key) or {}
        stale = [p for p in paths if p not in reviews or not reviewer.facts.hold(reviews[p][1])]
        shared: dict[Fact, Fact] = {}  # a fact that is one object is stored once
        with closing(spread(reviewer, stale, worth_a_process=_WORTH_A_PROCESS)) as done:
            for number, (path, (found, facts)) in enumerate(done, len(paths) - len(stale) + 1):
                progress(f"Reviewing {number} of {len(paths)}: {path}")
                reviews[path] = found, [shared.setdefault(each, each) for each in facts]
        reviewer.facts.save()
        if stale:
            cache.save(key, {path: each for path, each in reviews.items() if snapshot.exists(path)})
    return [Finding(*fields) for path in paths for fields in reviews[path][0]]


def _key(analyzer: Analyzer, snapshot: Snapshot) -> object:
    """All that a review depends on and that is not among its facts."""
    resolver, settings = analyzer.resolver(snapshot), snapshot.settings
    frameworks = [name for name in FRAMEWORKS if resolver.library_files(name)]
    rules = settings.exclude, settings.builtins, settings.disable, snapshot.honours_ignores
    return "reviews", snapshot.root, snapshot.scope, resolver.interpreter, frameworks, rules


class _Reviewer:
    def __init__(self, analyzer: Analyzer, snapshot: Snapshot) -> None:
        self._analyzer, self._snapshot = analyzer, snapshot
        self.facts = Facts(analyzer, snapshot, lasting=True)

    def __call__(self, path: str) -> _Review:
        """Nothing that was inferred for another file is used, or its facts would be missed."""
        snapshot = self._snapshot.apart()
        self._analyzer.forget(snapshot, path)
        found = review_file(self._analyzer, snapshot, path)
        self._analyzer.forget(snapshot, path)
        return list(map(astuple, found)), self.facts.behind(snapshot)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the index, but parses for itself."""
        index = self._analyzer.indexed(self._snapshot)
        return _elsewhere, (self._analyzer.python, self._snapshot, index)


def _elsewhere(python: str | None, snapshot: Snapshot, index: ProjectIndex) -> _Reviewer:
    analyzer = Analyzer(python)
    analyzer.adopt(snapshot, index)
    return _Reviewer(analyzer, snapshot)
