"""Read a clause by what it names, in any order, and say it again in the usual words.

Each other word must be one that people use for that job. So a clause that asks for more, or that
has a condition or a "not", is left unread.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from surehand.jobs.do.subjects import Subjects
from surehand.workspace.document import is_python

_ANY_JOB = (
    "i we d s you it them they its their the a an this that these those and both please would "
    "could should can must ought need needs want like to be just really also now so for of in on "
    "from function functions method methods class classes helper helpers constant constants "
    "module file package variable local temp temporary parameter param argument arg kwarg"
)
_PARAMETER = "parameter|param|argument|arg|kwarg|flag|option"
# For each job: the words of which one must be there, and further words that may be.
_VOCABULARY = {
    "rename": (
        "rename renamed name named call called become becomes rather prefer clearer better mv",
        "more honest accurate descriptive was as much new instead than with use git change give "
        "go read fit",
    ),
    "move": (
        "move moved belong belongs go goes live lives living mv put into own home hold holds with "
        "one single",
        "out over get new separate dedicated there create make have called named up down under "
        "instead better off take pull split break extract give deserves merge combine folder",
    ),
    "inline": ("inline inlined fold", "at all into return call calls sites use uses away"),
    "delete": ("delete deleted remove removed drop dropped rid", "get unused dead safely"),
    "extract": (
        "extract extracted factor pull split turn make own become",
        "out into as new separate private call called name named move put wrap take lines line",
    ),
    "add": ("add get gets take takes accept accepts give gain", "flag option new extra called"),
    "order": (
        "first last swap flip reverse",
        "comes come goes go is reorder order params arguments parameters args two make put move "
        "take",
    ),
    "references": (
        "call calls calling callers called use uses using used usages references referenced "
        "imports imported importing depends needs touches",
        "everything who what which where is are do does any anyone anything anywhere still ever "
        "all every show list find see know me sites places files modules code get gets else by "
        "there grep",
    ),
}
_TOKEN = re.compile(r"[\w./:-]*\w/?|[^\s,.:;?!()'\"]")
_CODE = re.compile(r"\w*(?:_|[a-z][A-Z])\w*")
_ASKS = re.compile(
    r"(?i)(?:who|what|which|where|is|are|do|does|any\w*|show|list|find|all|callers|usages)\b"
)
_SOMETHING_NEW = re.compile(
    rf"\ban? (?:new )?(?:function|method|class|helper|constant|variable|{_PARAMETER})\b"
)
_LINES = re.compile(r"\blines? \d+(?:(?: ?- ?| to | through | and )\d+)?")
_DEFAULT = re.compile(r",? (?:that |which |with )?default\w*(?: to| of|:)? (\S+)$")
_READ_APART = {"extract": _LINES, "add": _DEFAULT}


def restated(subjects: Subjects, clause: str) -> Iterator[str]:
    """Yield each plain order that the clause may be."""
    is_question = bool(_ASKS.match(clause) or re.match(r"(?i)should\b", clause))
    for job, (cues, others) in _VOCABULARY.items():
        text = _READ_APART[job].sub("", clause) if job in _READ_APART else clause
        words, known = _TOKEN.findall(text), f"{_ANY_JOB} {cues} {others}".split()
        is_cued = not {each.lower() for each in words}.isdisjoint(cues.split())
        is_about_new = _SOMETHING_NEW.search(clause) and job not in _READ_APART
        if is_cued and is_question == (job == "references") and not is_about_new:
            rest = [each for each in dict.fromkeys(words) if each.lower() not in known]
            if order := _SAY[job](_Named(subjects, clause, rest)):
                yield order


class _Named:
    """The words of a clause that are not the job's own, sorted by what they name."""

    def __init__(self, subjects: Subjects, clause: str, words: list[str]) -> None:
        self.subjects, self.clause = subjects, clause
        defined = [each for each in words if subjects.is_defined(each)]
        owners = [t for each in defined for t in subjects.find(each) or ()] or subjects.last
        self.inner = [w for w in words if any(subjects.is_bound_in(each, w) for each in owners)]
        self.things = [each for each in defined if each not in self.inner]
        rest = [each for each in words if each not in (*self.things, *self.inner)]
        places = [each for each in rest if is_python(each) or subjects.places(each)]
        self.unknown = [each for each in rest if each not in places]
        holders = {each.partition("::")[0] for each in owners if "::" in each}
        self.homes = [each for each in places if holders & {*subjects.places(each)}]
        self.places = [each for each in places if each not in self.homes]
        self.owners = owners

    @property
    def subject(self) -> str:
        """What the clause is about, or "" if that is not plain."""
        if self.inner:
            is_one = len(self.inner) == len(self.owners) == 1
            return f"{self.owners[0]}.{self.inner[0]}" if is_one else ""
        pronoun = re.search(r"\b(?:it|them|they)\b", self.clause)
        return " and ".join(self.things) or (pronoun[0] if pronoun else "")

    @property
    def new_name(self) -> str:
        """An English word is no name unless it is quoted, or follows "called"."""
        word = self.unknown[0] if len(self.unknown) == 1 else ""
        is_told = re.search(rf"\b(?:called|named|(?:call|name) it) {word}\W*$", self.clause)
        is_name = is_told or _CODE.fullmatch(word) or word in self.subjects.quoted
        return word if is_name and word.isidentifier() else ""

    @property
    def is_alone(self) -> bool:
        return bool(self.subject) and not self.places and not self.unknown


def _rename(named: _Named) -> str | None:
    files = [*named.homes, *named.places]
    if not named.things and not named.unknown and len(files) == 2:
        return None if named.subjects.places(files[1]) else f"rename {files[0]} to {files[1]}"
    if named.new_name and not named.places:
        return f"rename {named.subject or 'it'} to {named.new_name}"
    return None


def _move(named: _Named) -> str | None:
    if named.unknown or named.inner or not named.places:
        return None
    *merged, goal = named.places
    if merged[1:] and not named.things and re.search(r"\b(?:one|single|merge)", named.clause):
        return f"merge {' and '.join(merged)} into {goal}"
    return f"move {named.subject} to {goal}" if named.subject and not merged else None


def _only(order: str) -> Callable[[_Named], str | None]:
    return lambda named: f"{order} {named.subject}" if named.is_alone else None


def _delete(named: _Named) -> str | None:
    # "Remove the argument from f" is about a part of it.
    is_part = not named.inner and re.search(r"\b(?:from|of|in|on) (?!\S+\.py)", named.clause)
    is_several = named.things[1:] and " and " not in named.clause
    return None if is_part or is_several else _only("delete")(named)


def _extract(named: _Named) -> str | None:
    lines, files = _LINES.search(named.clause), [*named.homes, *named.places]
    if lines and named.new_name and len(files) == 1:
        return f"extract {lines[0]} of {files[0]} into {named.new_name}"
    return None


def _add(named: _Named) -> str | None:
    kind, default = (
        re.search(_PARAMETER, named.clause),
        _DEFAULT.search(named.clause),
    )
    if kind and len(named.unknown) == 1 and named.subject and not named.places and not named.inner:
        given = f" with default {default[1]}" if default else ""
        is_name = default or named.new_name
        return f"add {kind[0]} {named.unknown[0]} to {named.subject}{given}" if is_name else None
    return None


def _order(named: _Named) -> str | None:
    if len(named.owners) != 1 or named.unknown or named.places:
        return None
    function, end = named.owners[0], re.search(r"\b(?:first|last)$", named.clause)
    if end:
        return (
            f"{function} should take {named.inner[0]} {end[0]}" if len(named.inner) == 1 else None
        )
    pair = named.inner or named.subjects.parameters(function)
    is_swap = re.search(r"(?i)\b(?:swap|flip|reverse)\b.*\b(?:arg|param)", named.clause)
    return f"swap {pair[0]} and {pair[1]} in {function}" if is_swap and len(pair) == 2 else None


_SAY = {
    "rename": _rename,
    "move": _move,
    "inline": _only("inline"),
    "delete": _delete,
    "extract": _extract,
    "add": _add,
    "order": _order,
    "references": _only("who uses"),
}
