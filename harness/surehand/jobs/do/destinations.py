"""The places to which a request may want something moved."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from surehand.jobs.do import vocabulary as v
from surehand.jobs.do.linking import Link
from surehand.jobs.do.names import file_of, name_of, snake_case
from surehand.jobs.do.request import Request
from surehand.jobs.do.tokens import says
from surehand.workspace.document import is_python

_UPWARDS = v.words("up out level parent")
_TOP_LEVEL = v.words("out outside level top-level module-level standalone plain free regular")


class Destination(NamedTuple):
    at: int
    path: str  # of the module that a definition ends in, or that a module or a folder becomes
    way: str
    folder_at: int | None = None  # where the folder is named, if apart from the file


def destinations(request: Request, subject: Link) -> Iterator[Destination]:
    target = subject.target
    is_folder = request.names.kind(target) == "folder"
    inside = "__init__.py" if "::" in target else posixpath.basename(target)  # of a folder
    for at in (at for at in range(len(request.words)) if not subject.at <= at < subject.end):
        for found in (*_existing(request, subject, at), *_new(request, subject, at)):
            path = found.path
            if not is_python(path) and not (is_folder and found.way == "new path"):
                path = posixpath.join(path, inside)
            is_home = path in (target, file_of(target)) and found.way != "top level"
            if not is_home and not path.startswith(f"{target}/"):
                yield found._replace(path=path)


def _existing(request: Request, subject: Link, at: int) -> Iterator[Destination]:
    word, (home, _, name) = request.words[at].word, subject.target.partition("::")
    if word in v.FILES | v.FOLDERS:
        return
    is_home = any(each.target == home for each in request.links_at[at])
    for link in (e for e in request.links_at[at] if not is_home or "::" in e.target):
        if "::" not in link.target:
            yield Destination(at, link.target, f"{request.names.kind(link.target)} by {link.way}")
        if request.is_sure(link) and link.way != "inner" and is_python(file_of(link.target)):
            other = file_of(link.target)
            if name and "::" in link.target:
                yield Destination(at, other, "beside a definition")
            elif not name:
                yield Destination(at, posixpath.dirname(other), "beside a file")
    if word in _UPWARDS and not name and "/" in home:
        yield Destination(at, posixpath.dirname(posixpath.dirname(home)), "upwards")
    if word in _TOP_LEVEL and "." in name:
        yield Destination(at, home, "top level")


def _new(request: Request, subject: Link, at: int) -> Iterator[Destination]:
    token, home = request.words[at], file_of(subject.target)
    around = request.words[max(at - 3, 0) : at + 2]
    is_labelled = says(around, v.FILES | v.FOLDERS)
    is_announced = token.is_code or is_labelled or says(around[-3:-2], v.TOWARDS)
    if token.word in ("own", "separate", "dedicated") and "::" in subject.target:
        path, way = _topic(subject.targets), "named after it"
    elif token.kind == "path":
        path, way = token.text.removeprefix("./").strip("/"), "new path"
    elif token.may_be_name and token.word not in v.FILES | v.FOLDERS and is_announced:
        is_folder = says(around, v.FOLDERS) and "::" not in subject.target
        path, way = token.text.replace(".", "/") + ".py" * (not is_folder), "new name"
    else:
        return
    known = [
        e.target for e in request.links_at[at] if "::" not in e.target and e.way in ("code", "word")
    ]
    if home in known:
        return  # it only says where the subject is
    is_known = bool(known)
    way, beside = way + " that exists elsewhere" * is_known, posixpath.dirname(home)
    above = request.names.places(path.partition("/")[0]) if "/" in path else []
    for folder in sorted(above, key=lambda each: (not home.startswith(each), len(each)))[:1]:
        yield Destination(at, posixpath.join(posixpath.dirname(folder), path), way)
    if path and not above:
        yield Destination(at, posixpath.join(beside, path), way)
        for link in (each for each in request.links if each.way in ("code", "word")):
            if request.names.kind(link.target) == "folder" and link.target != beside:
                if link.at not in (at, subject.at):
                    yield Destination(at, posixpath.join(link.target, path), way, link.at)


def _topic(targets: tuple[str, ...]) -> str:
    """Name a new module after the word that the names share, or after the one name."""
    names = [snake_case(name_of(each)) for each in targets]
    if len(names) == 1:
        return f"{names[0].strip('_')}.py"
    shared = set.intersection(*(set(each.split("_")) for each in names)) - {""}
    return f"{shared.pop().removesuffix('s')}s.py" if len(shared) == 1 else ""
