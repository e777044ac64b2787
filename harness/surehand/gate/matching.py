"""Tell the findings that a change brought from the old ones, which it may have moved or renamed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from surehand.syntax.words import WORD
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Finding


@dataclass(frozen=True)
class Matcher:
    """Each old finding excuses at most one new one, so a second fault of a kind is new."""

    changes: Sequence[FileChange]
    old_names: Collection[str]  # that the change took away, perhaps by renaming them
    new_names: Collection[str]

    def added(
        self, new: Sequence[Finding], old_in: Callable[[str], list[Finding]]
    ) -> list[Finding]:
        """Return those of `new` that are not old. `old_in` is called only where needed."""
        by_path = {change.path: change for change in self.changes}
        unused: dict[str, list[Finding]] = {}
        left = []
        for finding in new:
            change = by_path.get(finding.path)
            path = change.before.path if change else finding.path
            if path not in unused:
                unused[path] = [] if change and change.creates else list(old_in(path))
            twins = (old for old in unused[path] if self._stayed(old, finding, change))
            if twin := next(twins, None):
                unused[path].remove(twin)
            else:
                left.append(finding)
        # What is left may be old code that moved, within its file or to another.
        movable = defaultdict(list)
        for change in self.changes if left else ():
            if not change.creates:
                path = change.before.path
                for old in unused[path] if path in unused else old_in(path):
                    movable[self._wording(old)].append(old)
        twins_of = ((each, movable[self._wording(each)]) for each in left)
        return [each for each, same in twins_of if not (same and same.pop())]

    def _stayed(self, old: Finding, new: Finding, change: FileChange | None) -> bool:
        """Whether they are the same fault at the same place."""
        if old.code != new.code:
            return False
        if change is None:
            return (old.line, old.column) == (new.line, new.column)
        if old.code == "syntax-error":  # an edit at its place may have swapped it for another
            return self._wording(old) == self._wording(new)
        was, now = word_of(old), word_of(new)
        if was != now and not (was in self.old_names and now in self.new_names):
            return False
        first, last = change.new_range(change.before.offset(old.line, old.column))
        return first <= change.after.offset(new.line, new.column) <= last

    def _wording(self, finding: Finding) -> tuple[str, ...]:
        """What stays the same when faulty code is moved."""
        line = finding.source_line.strip()
        if finding.code != "syntax-error":
            return finding.code, word_of(finding), line
        texts = re.sub(r"\d+", "", finding.message), line
        return finding.code, *(_blanked(text, {*self.old_names, *self.new_names}) for text in texts)


def word_of(finding: Finding) -> str:
    """The word at fault. A message is no guide, since its hint may change with a harmless edit."""
    return finding.source_line[finding.column - 1 : finding.end_column - 1]


def _blanked(text: str, names: Iterable[str]) -> str:
    return WORD.sub(lambda match: "" if match[0] in names else match[0], text)
