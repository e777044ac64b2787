"""The phrases that point to each job. In the text that they search, a name or a path is `x`."""

from __future__ import annotations

import re

from rapidfuzz.distance import OSA

_QUOTE = r"[`'\"]?"
TRACEBACK = re.compile(r'^\s*File ".*", line \d+', re.MULTILINE)
UNDEFINED = re.compile(rf"{_QUOTE}(\w+){_QUOTE} is (?:not |un)defined|has no attribute '(\w+)'")
PREVIEW = re.compile(
    r",? ?\(?(?:\b(?:as|in|but|just) )?(?:an? )?(?:--)?\bdry[- ]run\b\)?:?|^preview\b:?"
    r"|,? (?:but )?(?:without (?:writing|saving|applying)|(?:don't|do not) (?:write|save|apply))"
    r"(?: it| anything)?\W*$",
    re.IGNORECASE,
)

_FUNCTION = r"(?:function|helper|method|func|utility|routine|predicate)"
_PROJECT = r"(?:project|repo\w*|code ?base)"
_WANT = (
    r"(?:add|write|create|implement|make|need|want|new|build|define|give me|like|generate"
    r"|should (?:have|be)|could use)"
)
_FAULT = (
    r"(?:bugs?|buggy|errors?|mistakes?|problems?|issues?|faults?|typos?|wrong|broken|suspicious"
    r"|undefined|misspel\w+)"
)
_CUES = {
    "declines": (
        r"^(?:please )?(?:don't|do not|never|no need to|stop)|what would happen if i",
        r"(?:delete|remove|undo|revert) (?:the |all |my |that )*(?:x|tests?|ci|workflow|file)",
    ),
    "only looks": (
        r"(?:don't|do not|without|no|never) (?:\w+ )?(?:touch|chang|edit|fix|modif)\w*",
        r"(?:just|only) (?:tell|list|report|show|find)",
    ),
    "is a question": (r"^(?:why|what|is|does|did|review|explain|fix)",),
    "everything": (rf"{_PROJECT}|everything|everywhere",),
    "fault": (_FAULT,),
    "where": (
        r"where\b.*\b(?:go|goes|belongs?|put|live|add|place|fit|sit)(?! wrong)",
        r"(?:which|what) (?:module|file)\b.*\b(?:go|belongs?|put|live|add|home|hold|for|in|fits?)",
        r"(?:best|right|good) (?:place|home|module|file|spot) (?:for|to)",
    ),
    "new function": (
        rf"{_WANT}\b(?:(?!\b(?:tests?|for|of|the)\b).){{0,30}}\b{_FUNCTION}",
        rf"^(?:an? )?(?:[\w-]+ ){{0,2}}{_FUNCTION} (?:that|to|for|which|returning)",
        rf"(?:{_WANT}|code)\b.{{0,12}}\b(?:something|code|a way) (?:that|to|which)",
    ),
    "adds": (r"^(?:\w+ ){0,3}(?:add|implement|create|write|define|need|want)",),
    "tests": (
        r"(?<!the )tests?|the tests? (?:for|of)",
        r"untested|tested|testing|pytests?|unittests?|coverage|specs?",
    ),
    "tests of": (r"(?:tests?|test cases?|coverage) (?:for|of|to|on|around|that|cover\w*)(?! it)",),
    "runs tests": (
        r"(?:run|rerun|execute|running)\b.*\btests?",
        r"tests?\b.*\b(?:fail\w*|pass\w*|slow|red)",
    ),
    "failing": (r"fail\w*|pass(?:es|ing)?|green|red|broke\w*|fix|repair|mend",),
    "prose": (
        r"repair|proofread|tighten|polish|reword|fix|mend|tidy|improve|clean",
        r"repeats?|redundan\w+|awkward\w*|wordy|tone",
    ),
    "brief": (
        r"brief\w*|overview|tour|lay of the land|show me around|big picture|laid out|layout",
        r"orient\w*|onboard\w*|bearings|up to speed",
        rf"(?:summar\w+|map|describe|explain|structure|about)\b.{{0,12}}\b{_PROJECT}",
        rf"what(?:'s| is| does| are)?\b.{{0,12}}\b(?:{_PROJECT}|modules)",
        rf"{_PROJECT} (?:\w+ )?(?:summary|map|structure\w*|organi[sz]ed)",
    ),
    "explain": (
        r"explain|describe|understand|walk me|talk me|tell me|purpose|mean\w*",
        r"returns?|raises?|get back|gives?|output|result",
        r"^(?:\w+ )?(?:what|how|when|where)",
    ),
    "my changes": (
        r"(?:review|check|look|go over|judge|vet|inspect)\b.*\b(?:my|these|the|this|uncommitted) "
        r"(?:\w+ )?(?:changes?|diff|edits|patch|commit|branch)",
        r"(?:did|have) i (?:break|broken?)|what i(?:'ve| have)? changed",
    ),
    "changes code": (
        r"^(?:please )?(?:make|change|modify|update|rewrite|simplify|have|handle|document)",
        r"^(?:please )?let(?!'s| us)",
        r"^(?:please )?add (?:an? )?(?:\w+ )?(?:docstring|hints?|annotations?|logging|validation)",
        r"^\S+ (?:should|must|needs to)(?! be \w+er\b)",
    ),
    "restructures": (
        r"parameters?|arguments?|flag|signature|renam\w+|move\w*|call(?:er)?s|files?|becomes x|def",
    ),
    "refactors": (
        r"(?:updat|adjust)\w* (?:\w+ ){0,3}(?:imports?|references|usages|callers|calls|call sites)",
        r"be (?:named|renamed|updated)|parameter order|rather than",
        r"fix up the imports|make \w+ (?:private|public|a plain function)|should take an?",
        r"(?:usages|references|callers) (?:should|must)|(?:its|their) own (?:file|module|function)",
        r"lines? \d+(?:-| and | to )\d+|(?:should|must) pass|hints everywhere",
        r"(?:^|(?<=[.;,] )|(?<=and )|(?<=then ))(?:please )?"
        r"(?:move|rename|merge|combine|encapsulate) \w+",
    ),
    "adds a parameter": (r"^(?:\w+ ){0,6}(?:x )?(?:parameter|argument|flag)",),
    "this": (r"this|it|^explain$",),
    "fix": (
        r"(?:fix|correct|repair|mend|resolve|sort out|get rid of|autofix)\b.*"
        rf"\b(?:{_FAULT}|\w+error|spelling|names?|imports?|crash)",
        rf"(?:{_FAULT}|spelling)\b.*\b(?:fix|correct|mend|sort) (?:it|them|that)",
        r"^(?:please )?fix(?: x| it| this)?(?=\W*$)",
        r"(?:missing|forgot\w*)(?: \w+){0,2} imports?|nameerror",
    ),
    "fix a word": (r"^(?:please )?(?:fix|correct) \w+(?=\W*$)",),
    "review": (
        r"review|lint|audit|inspect|scan|proofread|sanity|once-over|critique|vet",
        r"(?:look|go|read) (?:over|through)|looks? (?:ok\w*|right|good|fine|off)",
        r"^(?:\w+ ){0,2}(?:check|look at)",
        rf"(?:any\w*|find|spot|what's|what|are there|list|show|see|for|does|is)\b.*\b{_FAULT}",
    ),
}


def without_slips(request: str) -> str:
    """A job's word near the start, with two letters swapped, is put right."""

    def meant(word: re.Match[str]) -> str:
        same = (job for job in ("rename", "review", "explain") if sorted(job) == sorted(word[0]))
        return next((job for job in same if OSA.distance(job, word[0]) == 1), word[0])

    return re.sub(r"\w+", meant, request, count=3)


def says(prose: str, cue: str) -> bool:
    return any(re.search(rf"\b(?:{phrase})\b", prose) for phrase in _CUES[cue])


_NEAREST = {
    "signature": r"parameters?|arguments?|flag|signature",
    "rename": r"rename|names?|naming",
    "move": r"move|split|merge|combine|reorgani[sz]e|restructure",
    "extract": r"extract|duplicat\w+|deduplicate|factor out|encapsulate",
    "inline": r"inline",
    "delete": r"delete|remove|unused|dead",
    "write-tests": r"tests?|coverage",
    "workflow": r"deploy\w*|release|publish|docker\w*",
    "add": r"add|create|implement|build|write",
    "edit": r"convert|port|migrate|rewrite|replace|change|switch|optimi[sz]e|faster|async|handle",
    "review": r"upgrade|update|install|format|translate|commit|secur\w+",
}


def nearest_job(request: str) -> str | None:
    """Return the job that is most like a request which asks for something definite."""
    found = (
        job for job, words in _NEAREST.items() if re.search(rf"\b(?:{words})\b", request, re.I)
    )
    return next(found, None)
