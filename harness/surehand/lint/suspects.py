"""A use that its own file and its imports cannot account for."""

from __future__ import annotations

from dataclasses import dataclass, field

from surehand.lint.spelling import Suggestions
from surehand.semantic.scopes import Use
from surehand.semantic.summary import Mark
from surehand.semantic.values import Class
from surehand.syntax.words import Span

# It is excused if the project has all of these marks somewhere.
Excuse = tuple[tuple[Mark, str], ...]


@dataclass(frozen=True)
class Suspect:
    """A doubtful one is in code that may make names at run time. It is reported only if it is
    one slip from a real name, and its word is written nowhere else in the project."""

    code: str
    word: str
    span: Span  # in its block
    problem: str
    suggestions: Suggestions = field(default_factory=Suggestions)
    excuses: tuple[Excuse, ...] = ()
    use: Use | None = None  # of a bare name that is nowhere to be found
    receiver: str = ""  # the `self` that has an attribute of this name
    is_doubtful: bool = False
    owner: Class | None = None  # the class that lacks the attribute
    opening: int | None = None  # where its import or expression starts; a comment there counts too

    @property
    def message(self) -> str:
        names = [f"{self.receiver}.{self.word}"] if self.receiver else self.suggestions.names[:3]
        hints = [f"`{name}`" for name in names[: 1 if self.suggestions.is_clear else 3]]
        return f"{self.problem} Did you mean {' or '.join(hints)}?" if hints else self.problem
