"""Read a clause that extracts, inlines, deletes, or asks for the uses of a name."""

from __future__ import annotations

import re

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Tokens, cut, outline, says, tokens, word_at
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.names import file_of
from surehand.jobs.do.routing import Route
from surehand.jobs.do.steps.rename import AFTER_A_NAME, BEFORE_A_NAME
from surehand.jobs.do.subjects import find
from surehand.workspace.document import is_python

_ASKS = v.words("who what which where is are do does anyone show list find tell all callers usages")
_WITH_ITS_BODY = re.compile(
    r"\b(?:with|use|put|substitute) (?:its|the) (?:function 's )?(?:body|value|expression|"
    r"\w+ it returns)\b|\b(?:variable|temp\w*)\b.*\bdirectly|directly\b.*\b(?:variable|temp)|"
    r"^fold it into the"
)
_AWAY = re.compile(
    r"^(?:take|cut) (?!.*\b(?:to|into|put)\b).*\bout\b|^throw (?:away|out)|^do away|^no need for|"
    r"\b(?:can|should|must|has to)(?: \w+)? go(?: away)?$|^we (?:do not|no longer) need"
)
_DELETE_WORDS = v.DELETES | v.words("get go away take cut throw signature any more anymore")


def references(memory: Memory, words: Tokens) -> list[Route]:
    """This edits nothing, so one name among any other words is enough."""
    is_reversed = re.match(r"(?:what|which \w+|who) (?:does|do) (?!we\b)\S+ \w+$", outline(words))
    is_wish = says(words, v.MODALS | (v.FOLLOWS | v.PASSES) - v.GRAMMAR - v.USES)
    if words[0].word not in _ASKS or not says(words, v.USES) or is_reversed or is_wish:
        return []
    named = [each for each in words if each.kind == "name"]
    spare = _ASKS | v.USES | v.USERS | v.words("ever anything get")
    rest = [each for each in words if each.word not in spare | v.GRAMMAR - v.PRONOUNS]
    found = find(memory, rest, spare) or find(
        memory, named or [e for e in words if e.word == "it"] or tokens("it") * says(words, {"its"})
    )
    return [Route("references", {"target": each}) for each in found if len(found) == 1]


def extract(memory: Memory, words: Tokens) -> list[Route]:
    known = [*words, *reversed(memory.remarks)]
    lines = next((each for each in known if each.kind == "lines"), None)
    is_meant = lines in words or says(words, v.PRONOUNS | {"extract"})
    is_more = says(words, v.CONDITIONS - {"if"} | v.NEGATIONS) or "VALUE" in outline(words)
    if not lines or not is_meant or is_more or not says(words, v.EXTRACTS):
        return []
    names = [
        each
        for at, each in enumerate(words)
        if _is_announced(words, at) and not memory.is_name(each)
    ]
    places = [each for each in known if each.kind == "path" or each.word not in v.FILLER]
    found = (memory.places(each) for each in sorted(places, key=lambda each: each.kind != "path"))
    files = next(filter(None, found), [*map(file_of, memory.functions[:1])])
    if len(names) != 1 or len(files) != 1 or not is_python(files[0]):
        return []
    if says(words[words.index(names[0]) :], v.BEHAVIOURS | v.ARTICLES):
        return []
    numbers = re.findall(r"\d+", lines.text)
    return [
        Route(
            "extract", {"target": f"{files[0]}:{numbers[0]}-{numbers[-1]}", "name": names[0].text}
        )
    ]


def _is_announced(words: Tokens, at: int) -> bool:
    """Whether a word stands where only a name can."""
    is_free = words[at].kind == "name" or (words[at].is_plain and words[at].word not in v.FILLER)
    before, after = word_at(words, at - 1), word_at(words, at + 1)
    return is_free and before in BEFORE_A_NAME | v.KINDS and after in AFTER_A_NAME


def inline(memory: Memory, words: Tokens) -> list[Route]:
    if says(words, v.INLINES):
        named = cut(words, r" (?:into|at|there)\b")[0]
    elif _WITH_ITS_BODY.search(outline(words)):
        named = cut(words, r"^replace (?:\w+ )*?(?:to|of) (?=\w+ with)|^skip ")[2]
        named = cut(named, r" (?:with|and) ")[0]
    else:
        return []
    return [Route("inline", {"target": e}) for e in find(memory, named, v.INLINES) if "::" in e]


def delete(memory: Memory, words: Tokens) -> list[Route]:
    function, needs, thing = cut(words, r" (?:(?:does|should) not|no longer) (?:need|take)s? ")
    if needs and not says(function, {"we", "i"}):  # "f no longer needs x" is about x
        found = find(memory, [*thing, *tokens("of"), *function], _DELETE_WORDS | v.CHANGES)
        found = [*filter(memory.names.is_parameter, found)]
    elif says(words, v.DELETES) or _AWAY.search(outline(words)):
        # `delete` itself finds out whether anything uses it.
        words = cut(words, r" if (?:it is (?:unused|dead)|(?:nothing|nobody) \w+ it)$")[0]
        words = cut(words, r"^no need for|^we (?:do not|no longer) need")[2] or words
        found = find(memory, words, _DELETE_WORDS)
        if found == memory.functions[:1] and says(words, v.PRONOUNS):
            found = memory.unused_parameter or found
    else:
        return []
    return [_deleting(memory, each) for each in found]


def _deleting(memory: Memory, target: str) -> Route:
    function, _, name = target.rpartition(".")
    if memory.names.is_parameter(target):
        return Route("signature", {"target": function, "remove": [name]})
    return Route("delete", {"target": target})
