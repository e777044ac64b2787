"""From plain words to a job and its arguments. Where the words leave doubt, there is no route."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from surehand.jobs.do import cues
from surehand.jobs.do.mentions import Mentions
from surehand.jobs.do.names import Names
from surehand.placement.request import FunctionRequest, asks_for_ci
from surehand.workspace.document import is_python


@dataclass(frozen=True)
class Route:
    job: str
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Origin:
    """Where the request was made, which is what "this" means."""

    path: str | None = None
    target: str | None = None


def route(names: Names, request: str, origin: Origin) -> Route | None:
    return _Router(names, cues.without_slips(request.strip()), origin).route()


class _Router:
    def __init__(self, names: Names, request: str, origin: Origin) -> None:
        self._request, self._origin = request, origin
        self._mentions = Mentions(names, request)

    def route(self) -> Route | None:
        if self._says("declines"):
            return None
        rules = (
            self._pasted_error, self._checking, self._placing, self._editing, self._new_code,
            self._testing, self._mending, self._asking,
        )  # fmt: skip
        found = next(filter(None, (rule() for rule in rules)), None)
        is_other = found and found.job in ("add", "edit", "write-tests", "fix", "explain")
        if (
            found
            and found.job == "explain"
            and self._says("adds a parameter")
            and self._says("adds")
        ):
            return None
        return None if is_other and self._says("refactors") and not self._is_pasted else found

    @property
    def _is_pasted(self) -> bool:
        return cues.TRACEBACK.search(self._request) is not None

    def _says(self, cue: str) -> bool:
        return cues.says(self._mentions.prose, cue)

    def _files(self) -> dict[str, Any]:
        mentions, here = self._mentions, self._origin.path
        is_all = self._says("everything")
        paths = mentions.paths or ([] if is_all else mentions.modules or ([here] if here else []))
        return {"paths": paths} if paths else {}

    def _target(self) -> str | None:
        names = self._mentions.names
        return self._mentions.target(names[0]) if names else self._mentions.misspelt()

    def _pasted_error(self) -> Route | None:
        undefined = cues.UNDEFINED.findall(self._request)
        if cues.TRACEBACK.search(self._request) and not self._says("only looks"):
            if not undefined or "'NoneType' object" in self._request:
                return Route("repair", {"traceback": self._request})
        if not undefined or self._says("only looks") or self._says("new function"):
            return None
        frames = [path for path in self._mentions.paths if is_python(path) and path[0] != "/"]
        return Route("fix", {"name": "".join(undefined[-1]), "paths": frames[-1:]})

    def _placing(self) -> Route | None:
        if self._says("where"):
            return Route("where", {"request": self._request})
        is_asked = asks_for_ci(self._request) and not self._says("is a question")
        return Route("workflow") if is_asked else None

    def _checking(self) -> Route | None:
        since = re.search(r"\b(?:since|against) ([\w./~^-]*[\w~^])", self._request)
        return Route("check", {"since": since and since[1]}) if self._says("my changes") else None

    def _editing(self) -> Route | None:
        """A change to one function is a model's work, unless its callers would have to follow."""
        if self._mentions.test and self._says("failing"):
            return None  # "Make this test pass" asks to repair the code, not to change the test.
        names = [each for each in self._mentions.names if self._mentions.is_defined(each)]
        target = self._mentions.target(names[0], is_exact=True) if names else self._origin.target
        others = ("tests", "new function", "fix", "everything", "restructures")
        is_about = (names and not names[0].isupper()) or self._says("this")
        if target and is_about and self._says("changes code") and not any(map(self._says, others)):
            own = re.split(r"::|\.", target)[-1]
            written = FunctionRequest.read(self._request).examples
            examples = {"examples": given} if (given := [e for e in written if own in e]) else {}
            return Route("edit", {"target": target, "request": self._request, **examples})
        return None

    def _new_code(self) -> Route | None:
        mentions = self._mentions
        is_new_name = any(not mentions.is_defined(name) for name in mentions.names[:1])
        is_signature = re.search(r"\w\([^)]*\)", self._request) is not None
        is_asked = (
            self._says("new function")
            or (self._says("adds") and (is_new_name or is_signature))
            or (
                is_new_name
                and bool(FunctionRequest.read(self._request).examples)
                and not self._says("tests")
            )
        )
        if not is_asked or any(
            map(self._says, ("tests of", "is a question", "fix", "adds a parameter"))
        ):
            return None
        here = self._origin.path if "here" in mentions.prose.split() else None
        file = next(filter(is_python, mentions.paths), here)
        return Route("add", {"request": self._request, "in": file})

    def _testing(self) -> Route | None:
        mentions = self._mentions
        if mentions.test and self._says("failing"):
            return Route("repair", {"test": mentions.test})
        if not self._says("tests") or self._says("runs tests") or self._says("review"):
            return None
        files = [path for path in mentions.paths or mentions.modules if is_python(path)]
        target = self._target() or next(iter(files), None) or self._origin.target
        return Route("write-tests", {"target": target}) if target else None

    def _mending(self) -> Route | None:
        texts = [p for p in self._mentions.paths if "." in p and not is_python(p)]
        if self._says("only looks"):
            return None
        if texts and self._says("prose"):
            return Route("repair", {"file": texts[0]})
        if self._says("fix"):
            return Route("fix", self._files())
        if self._says("fix a word") and self._mentions.unbound:
            return Route("fix", {"name": self._mentions.unbound})
        return None

    def _asking(self) -> Route | None:
        mentions, target = self._mentions, self._target()
        if self._says("review") or (self._says("only looks") and self._says("fault")):
            return Route("review", self._files())
        is_known = bool(mentions.names) and mentions.is_defined(mentions.names[0])
        if self._says("brief") and not is_known:
            return Route("brief")
        target = target or (self._origin.target if self._says("this") else None)
        return Route("explain", {"target": target}) if target and self._says("explain") else None
