"""From plain words to a job and its arguments. Where the words leave doubt, there is no route."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from surehand.jobs.do.mentions import Mentions
from surehand.jobs.wish import asks_for_ci
from surehand.workspace.document import is_python
from surehand.workspace.snapshot import Snapshot

_OLD = r"(?:the )?(?:\w+ )??[`'\"]?(?P<old>[\w./:]*\w)(?:\(\))?[`'\"]?(?: (?:function|method|class|variable))?"
_NEW = r"[`'\"]?(?P<new>\w+)(?:\(\))?[`'\"]?"
_IN_FILE = r"(?: (?:in|from) \S+)?"
# Each with whether the words alone prove a rename. If not, the old name must be a real one.
_RENAMES = (
    (rf"\b(?:rename|renaming) {_OLD}{_IN_FILE},? (?:to|as|into|->|=>|→) {_NEW}", True),
    (rf"\b(?:change|replace|swap|update) the name (?:of )?{_OLD}{_IN_FILE} (?:to|with|for) {_NEW}", True),
    (rf"{_OLD}{_IN_FILE} (?:should|must|ought to|needs? to|could) be (?:called|named|renamed)(?: to| as)? {_NEW}", True),
    (rf"{_NEW} (?:is|would be|'d be|seems) a (?:much )?(?:better|clearer|nicer) name (?:for|than) {_OLD}", True),
    (rf"\b(?:better|new) name for {_OLD}(?: is| would be|:) {_NEW}", True),
    (rf"\bgive {_OLD} the (?:new )?name {_NEW}", True),
    (rf"{_OLD}(?:'s name| is an? \w+ name| is (?:badly named|misnamed)).*\b(?:to|it|be|use) {_NEW}", True),
    (rf"\b(?:call|name|use)(?: it)? {_NEW} (?:instead of|rather than|not) {_OLD}", False),
    (rf"\binstead of {_OLD},? (?:call it|name it|use) {_NEW}", False),
    (rf"\b(?:change|replace|turn|swap) {_OLD}{_IN_FILE} (?:to|with|into|for) {_NEW}(?: everywhere| across.*| throughout.*| please)?\W*$", False),
    (rf"\b(?:call|rename) {_OLD} {_NEW}(?: instead| from now on| everywhere)?\W*$", False),
    (rf"^{_OLD} ?(?:->|=>|→|becomes) ?{_NEW}(?: everywhere)?\W*$", False),
    (r"^:?%?s/(?P<old>\w+)/(?P<new>\w+)", False),
)  # fmt: skip
_RENAME_THIS = re.compile(rf"\b(?:rename(?: this| it)?(?: \w+)? to|call (?:this|it)) {_NEW}\W*$")
_UNDEFINED = re.compile(r"[`'\"]?(\w+)[`'\"]? is (?:not |un)defined|has no attribute '(\w+)'")
_FUNCTION = r"(?:function|helper|method|func|utility|routine|predicate)"
_FAULT = (
    r"(?:bugs?|buggy|errors?|mistakes?|problems?|issues?|faults?|typos?|wrong|broken|suspicious|"
    r"off|undefined|misspel\w+)"
)
_CUES = {
    "declines": r"^(?:please )?(?:don't|do not|never|no need to|stop)\b|\b(?:delete|remove|undo|revert)"
    r" (?:the |all |my |that )*(?:x|tests?|ci|workflow|function|file|rename)\b",
    "only looks": r"\b(?:don't|do not|without|no|never) (?:\w+ )?(?:touch|chang|edit|fix|modif)"
    r"|\b(?:just|only) (?:tell|list|report|show|find)",
    "where": r"\bwhere\b.*\b(?:go|goes|belongs?|put|live|add|place|fit|sit)\b|\b(?:which|what) "
    r"(?:module|file)\b.*\b(?:go|belongs?|put|live|add|home|hold|for|in|get|fit)|\b(?:best|right|good) "
    r"(?:place|home|module|file|spot) (?:for|to)\b",
    "failing": r"\b(?:fail\w*|pass(?:es|ing)?|green|red|broke\w*|fix|repair|mend)\b",
    "new function": rf"\b(?:add|write|create|implement|make|need|want|new|build|define|give me|"
    rf"like|generate|missing)\b(?:(?!\btests?\b|\bfor\b|\bof\b|\bthe\b).){{0,30}}\b{_FUNCTION}\b"
    rf"|^(?:an? )?(?:[\w-]+ ){{0,2}}{_FUNCTION} (?:that|to|for|which|returning)\b"
    r"|\b(?:write|code|need|want|add|build|make|give me)\b.{0,12}\b(?:something|code|a way) (?:that|to|which)\b",
    "tests": r"\b(?:tests?|untested|tested|testing|pytests?|unittests?|coverage|specs?)\b",
    "runs tests": r"\b(?:run|rerun|execute|running)\b.*\btests?\b|\btests?\b.*\b(?:fail\w*|pass\w*|slow|red)\b",
    "adds": r"^(?:\w+ ){0,3}(?:add|implement|create|write|define|need|want)\b",
    "prose": r"\b(?:repair|proofread|tighten|polish|reword|fix|mend|tidy|improve|repeats?|redundan\w+|"
    r"awkward\w*|wordy|tone|clean)\b",
    "brief": r"\b(?:brief\w*|overview|tour|lay of the land|show me around|big picture|laid out|layout|"
    r"orient\w*|onboard\w*|bearings|up to speed)\b|\b(?:summar\w+|map|describe|explain|structure\w*|"
    r"what(?:'s| is| does| are)(?: in)?|about|organi[sz]ed)\b.{0,12}\b(?:project|repo\w*|code ?base|modules)\b"
    r"|\b(?:project|repo\w*|code ?base) (?:\w+ )?(?:summary|map|structure\w*|organi[sz]ed)",
    "explain": r"\b(?:explain|describe|understand|walk me|talk me|tell me|purpose|mean\w*|returns?|"
    r"raises?|get back|gives?|output|result)\b|^(?:\w+ )?(?:what|how|when|where)\b",
    "fix": rf"\b(?:fix|correct|repair|mend|resolve|sort out|get rid of|autofix)\b.*\b(?:{_FAULT}|\w+error|"
    rf"spelling|names?|imports?|crash)\b|\b(?:{_FAULT}|spelling)\b.*\b(?:fix|correct|mend|sort) (?:it|them|that)"
    r"|^(?:please )?fix(?: x| it| this)?\W*$|\b(?:missing|forgot\w*)(?: \w+){0,2} import|\bnameerror\b",
    "review": r"\b(?:review|lint|audit|inspect|scan|proofread|sanity|once-over|critique|vet)\b|"
    r"\b(?:look|go|read) (?:over|through)\b|^(?:\w+ ){0,2}(?:check|look at)\b|\blooks? (?:ok\w*|right|good|fine)\b|"
    rf"\b(?:any\w*|find|spot|what's|what is|are there|is there|list|show|see|for|does|is)\b.*\b{_FAULT}\b",
}  # fmt: skip


@dataclass(frozen=True)
class Route:
    job: str
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Origin:
    """Where the request was made, which is what "this" means."""

    path: str | None = None
    target: str | None = None


def route(snapshot: Snapshot, request: str, origin: Origin) -> Route | None:
    return _Router(snapshot, request.strip(), origin).route()


class _Router:
    def __init__(self, snapshot: Snapshot, request: str, origin: Origin) -> None:
        self._request, self._origin = request, origin
        self._mentions = Mentions(snapshot, request)

    def route(self) -> Route | None:
        if self._says("declines"):
            return None
        rules = (self._pasted_error, self._placing, self._renaming, self._new_code, self._testing)
        return next(filter(None, (rule() for rule in (*rules, self._mending, self._asking))), None)

    def _says(self, cue: str) -> bool:
        return bool(re.search(_CUES[cue], self._mentions.prose))

    def _files(self) -> dict[str, Any]:
        mentions, here = self._mentions, self._origin.path
        is_all = re.search(
            r"\b(?:project|everything|everywhere|repo\w*|code ?base)\b", mentions.prose
        )
        paths = mentions.paths or ([] if is_all else mentions.modules or ([here] if here else []))
        return {"paths": paths} if paths else {}

    def _target(self) -> str | None:
        names = self._mentions.names
        return self._mentions.target(names[0]) if names else None

    def _pasted_error(self) -> Route | None:
        undefined = _UNDEFINED.findall(self._request)
        if not undefined or self._says("only looks") or self._says("new function"):
            return None
        frames = [path for path in self._mentions.paths if is_python(path) and path[0] != "/"]
        return Route("fix", {"name": "".join(undefined[-1]), "paths": frames[-1:]})

    def _placing(self) -> Route | None:
        if self._says("where") and not re.search(r"\bwrong\b", self._mentions.prose):
            return Route("where", {"request": self._request})
        return Route("workflow") if asks_for_ci(self._request) and not self._is_question() else None

    def _is_question(self) -> bool:
        return bool(
            re.match(r"(?:why|what|is|does|did|review|explain|fix)\b", self._mentions.prose)
        )

    def _renaming(self) -> Route | None:
        for pattern, is_certain in _RENAMES:
            match = re.search(pattern, self._request[:500], re.IGNORECASE)
            if match and match["old"].lower() not in ("this", "it"):
                if is_certain or self._mentions.is_defined(match["old"]):
                    target = self._mentions.target(match["old"])
                    return Route("rename", {"target": target, "newName": match["new"]})
        if (match := _RENAME_THIS.search(self._request)) and (old := self._origin.target):
            return Route("rename", {"target": old, "newName": match["new"]})
        return None

    def _new_code(self) -> Route | None:
        mentions = self._mentions
        is_new_name = any(not mentions.is_defined(name) for name in mentions.names[:1])
        is_signature = re.search(r"\w\([^)]*\)", self._request) is not None
        about_tests = re.search(
            r"\btests? (?:for|of|to|on|around|that|cover)\b(?! it)", mentions.prose
        )
        is_asked = self._says("new function") or (
            self._says("adds") and (is_new_name or is_signature)
        )
        if not is_asked or about_tests or self._is_question() or self._says("fix"):
            return None
        files = [p for p in mentions.paths if is_python(p)] or [self._origin.path]
        is_here = len(files) == 1 and (mentions.paths or "here" in mentions.prose.split())
        return Route("add", {"request": self._request, **({"in": files[0]} if is_here else {})})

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
        return Route("fix", self._files()) if self._says("fix") else None

    def _asking(self) -> Route | None:
        mentions, target = self._mentions, self._target()
        if self._says("review") or (self._says("only looks") and re.search(_FAULT, mentions.prose)):
            return Route("review", self._files())
        is_known = bool(mentions.names) and mentions.is_defined(mentions.names[0])
        if self._says("brief") and not is_known:
            return Route("brief")
        is_about_this = re.search(r"\b(?:this|it)\b|^explain$", mentions.prose)
        target = target or (self._origin.target if is_about_this else None)
        return Route("explain", {"target": target}) if target and self._says("explain") else None
