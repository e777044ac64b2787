"""From a phrase such as "its own module" to the place where moved code goes."""

from __future__ import annotations

import posixpath
import re

from surehand.jobs.do.subjects import FILLER, TOKEN, Subjects
from surehand.workspace.document import is_python

_ABOUT_NEW_FILE = {
    *FILLER, "new", "own", "their", "separate", "dedicated", "single", "one", "newly", "created",
    "same", "plain", "fresh",
}  # fmt: skip
_DEFINITION = re.compile(
    r"(?:an?|one|its|their|the) (?:\w+ ){0,2}(?:function|method|class|helper|constant|variable)"
    r"(?: (?:called|named) |,| \w+$(?<! module)(?<! file)|$)"
)


def destination(subjects: Subjects, phrase: str, targets: list[str]) -> str | None:
    """Return the module or folder to move to. A new one goes beside the code that moves."""
    if _DEFINITION.match(phrase):
        return None  # "into one function" asks for new code, not for a place
    home, phrase = targets[0].partition("::")[0], re.sub(r".*, as (?=\S+\.py$)", "", phrase)
    neighbour = re.fullmatch(r"(?:next to|beside|alongside|with) (.+)", phrase)
    if neighbour and "::" in targets[0]:
        found = subjects.find(neighbour[1]) or []
        return found[0].partition("::")[0] if len(found) == 1 and "::" in found[0] else None
    folder = posixpath.dirname(home)
    beside = r",? (?:next to|beside|alongside|in the same (?:folder|directory|package) as) (\S+)"
    if (match := re.search(beside, phrase)) and len(found := subjects.places(match[1])) == 1:
        folder, phrase = posixpath.dirname(found[0]), phrase.replace(match[0], "")
    words = [each for each in TOKEN.findall(phrase) if each.lower() not in _ABOUT_NEW_FILE]
    if len(words) == 2 and len(found := subjects.places(words[1])) == 1 and not is_python(found[0]):
        folder, words = found[0], words[:1]
    elif (
        len(words) == 2 and len(found := subjects.places(words[0])) == 1 and not is_python(found[0])
    ):
        folder, words = found[0], words[1:]
    if not words and re.search(r"\b(?:own|separate|new)\b", phrase) and "::" in targets[0]:
        return posixpath.join(folder, name) if (name := _topic(targets)) else None
    if len(words) != 1 or re.search(r"\b(?:files|modules)\b", phrase):
        return None
    is_named = re.search(r"[./]|\b(?:called|named)\b", phrase) or subjects.places(words[0])
    if not is_named and not re.fullmatch(
        r"\w+|(?:the|an?)(?: new| dedicated| separate)? \w+ (?:module|package|folder)", phrase
    ):
        return None  # as in "a smaller file"
    word, is_new = words[0], re.search(r"\b(?:new|own|separate|dedicated)\b", phrase)
    found = [each for each in subjects.places(word) if each != home]
    if "::" in targets[0]:
        found = [each for each in found if is_python(each)] or [
            f"{each}/__init__.py" for each in found
        ]
    near = [each for each in found if posixpath.dirname(each) == folder]
    if near or (len(found) == 1 and (not is_new or "/" in word)):
        return (near or found)[0]
    if found and not is_new and not is_python(word):
        return None
    is_folder = word.endswith("/") or (
        re.search(r"folder|directory|package", phrase)
        and not is_python(word)
        and "::" not in targets[0]
    )
    path = word.strip("/") if is_python(word) or is_folder else f"{word.replace('.', '/')}.py"
    if "/" not in path:
        return posixpath.join(folder, path)
    above = subjects.places(path.partition("/")[0])
    above.sort(key=lambda each: (not home.startswith(each), len(each)))
    return posixpath.join(posixpath.dirname(above[0]) if above else folder, path)


def _topic(targets: list[str]) -> str | None:
    """Name a new module after the word that the names share, or after the one name."""
    names = [
        re.sub(r"(?<=[a-z])(?=[A-Z])", "_", each.rpartition(":")[2]).lower() for each in targets
    ]
    if len(names) == 1:
        return f"{names[0].strip('_').rpartition('.')[2]}.py"
    shared = set.intersection(*(set(each.split("_")) for each in names)) - {""}
    return f"{shared.pop().removesuffix('s')}s.py" if len(shared) == 1 else None
