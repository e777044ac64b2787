"""Read what kind of change a request asks for, since each kind may touch only its own part."""

from __future__ import annotations

import re
from dataclasses import dataclass

_DOCSTRING = r"doc ?strings?|document(?:ation)?"
_HINTS = r"(?:type[- ]?)?(?:hints?|annotat\w+)|typing|(?:add|the|its|missing) types"
# The docstring is then where the wish is written down, and is not to be changed.
_AS_DOCUMENTED = r"(?:as|what|per|from|to|match\w*|follow\w*) (?:its|the|in the) docstring"
_FURTHER_WISH = re.compile(
    r"(?:^|,|;|\band|\bthen|\balso)\s*(?:please )?(?:handle|return|raise|make|fix|use|skip"
    r"|catch|log|retry|ignore|remove|sort|accept|reject|validate|check|simplify|refactor"
    r"|implement|round|add|write|rewrite|change|replace)\b(?![^,;]{0,30}?\0)",
)
_SAME_BEHAVIOUR = re.compile(
    r"^(?:please )?(?:refactor|simplify|tidy|clean up|speed up|optimi[sz]e)\b(?!.*\b(?:and|so)\b)"
    r"|\b(?:faster|more readable|same behaviou?r|without changing (?:its |the )?behaviou?r)\b"
)


@dataclass(frozen=True)
class Wish:
    text: str
    docstring: bool
    hints: bool
    body: bool
    keeps_behaviour: bool

    @classmethod
    def read(cls, request: str) -> Wish:
        words = re.sub(_AS_DOCUMENTED, "", request.lower())
        docstring, hints = (
            bool(re.search(rf"\b(?:{each})\b", words)) for each in (_DOCSTRING, _HINTS)
        )
        marked = re.sub(rf"\b(?:{_DOCSTRING}|{_HINTS})\b", "\0", words)
        marked = re.sub(r"\0 (?:that|which|saying|explaining|describing)\b.*", "\0", marked)
        body = not (docstring or hints) or bool(_FURTHER_WISH.search(marked))
        keeps_behaviour = not body or bool(_SAME_BEHAVIOUR.search(words))
        return cls(request.strip(), docstring, hints, body, keeps_behaviour)
