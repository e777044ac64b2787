"""From words such as "its own module" to the place where moved code goes."""

from __future__ import annotations

import posixpath
import re

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Token, Tokens, cut, outline, says, word_at
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.names import file_of, name_of, snake_case
from surehand.workspace.document import is_python

BESIDE = v.words("next beside alongside with")
_NEW = v.words("new own separate dedicated fresh")
_SPARE = v.FILLER | _NEW | BESIDE | v.words("single newly created same right")
# "Into one function" asks for new code, and not for a place.
_CODE = re.compile(rf"(?:[a-z]+ ){{1,3}}{v.any_of(v.DEFINITIONS | v.LOCALS)}\b(?! module| file)")


def destination(memory: Memory, words: Tokens, targets: list[str]) -> str | None:
    """Return the module or folder to move to. A new one goes beside the code that moves."""
    words = cut(
        words,
        r"\( (?:which |it )?does not exist.*| as an? (?:plain|normal|regular|standalone) function$",
    )[0]
    goal = _goal(memory, words, {*map(file_of, targets)})
    is_limited = says(
        [e for e in words if e is not goal], v.CONDITIONS | v.NEGATIONS | v.BEHAVIOURS
    )
    if is_limited or _CODE.match(outline(words)):
        return None
    folder = posixpath.dirname(file_of(targets[0]))
    for at, token in enumerate(words):
        if token is goal or token.word in _SPARE:
            continue
        places, is_beside = memory.places(token), says(words[:at], BESIDE | {"same"})
        things = [each for each in memory.meanings(token) if "::" in each and is_beside]
        if len(places) == 1 and (is_beside or not is_python(places[0])):
            folder = posixpath.dirname(places[0]) if is_python(places[0]) else places[0]
        elif len(things) == 1 and not goal:
            return file_of(things[0])
        elif not places and not things and (token.is_code or not goal or _is_new(words, goal, at)):
            return None
    if goal:
        return _place(memory, goal, words, folder, targets)
    is_own = says(words, _NEW) and says(words, {"file", "module"}) and "::" in targets[0]
    return posixpath.join(folder, name) if is_own and (name := _topic(targets)) else None


def _is_new(words: Tokens, goal: Token, at: int) -> bool:
    """Whether a word after the place belongs to something more, as in "as a frozen dataclass"."""
    return says([each for each in words[:at] if each.span > goal.span], v.ARTICLES)


def _goal(memory: Memory, words: Tokens, homes: set[str]) -> Token | None:
    """Return the word that names the place. A path is surer than a plain word."""
    words = cut(words, r"\b(?:next|beside|alongside|instead)\b")[0]
    paths = [e for e in words if e.kind == "path" and not homes >= {*memory.places(e)} > set()]
    if paths:
        return next((each for each in paths if is_python(each.text)), paths[0])
    free = [at for at, each in enumerate(words) if each.word not in _SPARE]
    free = free or [at for at, each in enumerate(words[:2]) if memory.places(each)]
    free.sort(key=lambda at: word_at(words, at + 1) not in v.FILES)
    for at in (at for at in free if words[at].kind == "name" or words[at].is_plain):
        token, after = words[at], word_at(words, at + 1)
        for joined in (f"{token.text}_{after}", f"{word_at(words, at - 1)}_{token.text}"):
            if memory.names.places(joined):  # "the debug dump module"
                return token._replace(text=joined)
        is_told = word_at(words, at - 1) in ("called", "named", ",")
        is_labelled = after in v.FOLDERS | {"module"} or (
            is_told and says(words, v.FILES | v.FOLDERS)
        )
        is_alone = len(words) == 1 and token.word not in v.VERBS
        if is_labelled or is_alone or (at == free[0] and memory.places(token)):
            return token
    return None


def _place(
    memory: Memory, goal: Token, words: Tokens, folder: str, targets: list[str]
) -> str | None:
    word, home, is_new = goal.text, file_of(targets[0]), says(words, _NEW)
    is_definition, known = "::" in targets[0], memory.places(goal)
    found = [each for each in known if each != home]
    if is_definition:
        found = [*filter(is_python, found)] or [f"{each}/__init__.py" for each in found]
    near = [each for each in found if posixpath.dirname(each) == folder]
    if near or (len(found) == 1 and (not is_new or "/" in word)):
        return (near or found)[0]
    if known and not is_python(word) and not (found and is_new):
        return None
    is_folder = word.endswith("/") or (says(words, v.FOLDERS) and not is_definition)
    path = word.strip("/") if is_python(word) or is_folder else f"{word.replace('.', '/')}.py"
    if "/" not in path:
        return posixpath.join(folder, path)
    above = memory.names.places(path.partition("/")[0])
    above.sort(key=lambda each: (not home.startswith(each), len(each)))
    return posixpath.join(posixpath.dirname(above[0]) if above else folder, path)


def _topic(targets: list[str]) -> str | None:
    """Name a new module after the word that the names share, or after the one name."""
    names = [snake_case(name_of(each)) for each in targets]
    if len(names) == 1:
        return f"{names[0].strip('_')}.py"
    shared = set.intersection(*(set(each.split("_")) for each in names)) - {""}
    return f"{shared.pop().removesuffix('s')}s.py" if len(shared) == 1 else None
