"""Signs that a reading is wrong, which no score may outweigh. Such a reading becomes a question."""

from __future__ import annotations

import re
from collections.abc import Sequence

from surehand.jobs.do import vocabulary as v
from surehand.jobs.do.acts import Act
from surehand.jobs.do.features import cues_of, used_phrases, used_words
from surehand.jobs.do.names import name_of
from surehand.jobs.do.request import Request
from surehand.jobs.do.tokens import says
from surehand.workspace.document import is_python

_DEFINITIONS = v.words("function method class constant exception variable")
_SPARING = v.words("keep leave not except")
_ORDERS = v.words("move rename delete remove inline extract")
_MUSING = v.words("wonder wondering whether thoughts opinion")


def is_suspect(request: Request, acts: Sequence[Act], *, has_alias: bool) -> bool:
    verbs = {each.verb for each in acts} - {"pass"}
    is_unasked = len(verbs) > 1 and not all(says(request.words, cues_of(each)) for each in verbs)
    is_musing = verbs != {"references"} and says(request.words, _MUSING)
    return (
        is_unasked
        or is_musing
        or _skips_a_name(request, acts)
        or _skips_a_default(request, acts)
        or _breaks_a_list(request, acts)
        or any(_is_misplaced(request, each) for each in acts)
        or (not has_alias and any(_quotes_its_import(request, each) for each in acts))
    )


def _skips_a_name(request: Request, acts: Sequence[Act]) -> bool:
    """Return whether the acts pass over an unknown name or path in their own phrases."""
    texts = {request.words[at].text for at in used_words(acts)}
    places = (at for each in used_phrases(request, acts) for at in range(each.start, each.end))
    left = ((request.shapes[at], request.words[at].text) for at in places)
    return any(
        text not in texts and (shape == "NEWPATH" or (shape == "NEWNAME" and "_" in text))
        for shape, text in left
    )


def _skips_a_default(request: Request, acts: Sequence[Act]) -> bool:
    """Return whether a new parameter gets no default, while a value is left over."""
    used = used_words(acts)
    is_left = any(each == "VALUE" and at not in used for at, each in enumerate(request.shapes))
    return is_left and any(each.verb == "add" and not each.meaning[2][1] for each in acts)


def _breaks_a_list(request: Request, acts: Sequence[Act]) -> bool:
    """Return whether a name that an act uses is listed beside one that none does."""
    subjects = {target for each in acts for target in each.subject.targets}
    arguments = used_words(acts)
    for act in (each for each in acts if each.verb in ("move", "delete", "inline")):
        link, kind = act.subject, request.names.kind(act.subject.target)
        for joint, at in ((link.at - 1, link.at - 2), (link.end, link.end + 1)):
            others = [e for e in request.links_at[at] if e.way == "code" and at not in arguments]
            alike = [e.target for e in others if request.names.kind(e.target) == kind]
            if request.shape(joint) in (",", "and") and alike and subjects.isdisjoint(alike):
                return True
    # As in "parameters start and end", where only the last is added.
    firsts = (e.at - 2 for e in acts if e.verb == "add" and request.shape(e.at - 1) == "and")
    return any(at >= 0 and at not in arguments and request.words[at].may_be_name for at in firsts)


def _is_misplaced(request: Request, act: Act) -> bool:
    link = act.subject
    before = request.words[request.phrase_at[link.at].start : link.at]
    is_inside_file = is_python(link.target) and says(before, _DEFINITIONS)  # "the class in x.py"
    is_kept = request.shape(link.at - 1) in _SPARING  # "inline a, but keep b"
    is_order = request.words[act.at].word in _ORDERS and request.shape(act.at - 1) != "to"
    return is_inside_file or is_kept or (act.verb == "rename" and is_order)


def _quotes_its_import(request: Request, act: Act) -> bool:
    """An old import is mostly quoted because it must go on working."""
    quoted = rf"`[^`]*\bimport {re.escape(name_of(act.subject.target))}`"
    return act.verb in ("rename", "move") and re.search(quoted, request.text) is not None
