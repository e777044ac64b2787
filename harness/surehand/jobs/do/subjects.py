"""From a phrase such as "the two date helpers in utils" to the targets that it means."""

from __future__ import annotations

import ast
import posixpath
import re
from functools import cached_property
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from surehand.refactor.locations import location_of
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.targets import Definition, definitions
from surehand.workspace.document import is_python
from surehand.workspace.layout import folders_above, is_test_file
from surehand.workspace.outcome import Refusal
from surehand.workspace.snapshot import Snapshot

TOKEN = re.compile(r"[\w./:-]*\w/?")
_DEFINED = re.compile(r"^(?:[ \t]*(?:async +)?(?:def|class) +|(?=\w+ *(?::.*)?=))(\w+)", re.M)
_CODE = re.compile(r"[_./]|.[A-Z]")
# A plain word that only describes the name after it, as in "the confusing helper get_x".
_ADJECTIVE = re.compile(
    r"(?<=\bthe )(?:(?!(?:in|of|from|and|or|except|file|module|package|parameter|argument)\b)"
    r"[a-z-]+ ){1,3}(?=(?:function|method|class|helper|constant) \w*(?:_|\w[A-Z]))"
)
_FILE_WORDS = {"file", "files", "module", "modules", "package", "folder", "directory", "script"}
_OF_FUNCTION = {"parameter", "param", "argument", "arg", "kwarg"}
_INNER_WORDS = {*_OF_FUNCTION, "variable", "var", "local", "temp", "attribute", "field"}
_PRONOUNS = {"it", "them", "this", "these", "those", "both", "they", "that"}
_PLACES = {"in", "from", "of", "inside", "within", "under", "on", "at"}
_FILES_READ = 10
_COUNTS = {"two": 2, "both": 2, "three": 3, "four": 4, "five": 5}
FILLER = {
    *_FILE_WORDS, *_INNER_WORDS, *_PRONOUNS, *_PLACES, *_COUNTS,
    "the", "a", "an", "and", "all", "our", "its", "s", "out", "off", "over", "function",
    "functions", "method", "methods", "class", "classes", "helper", "helpers", "constant",
    "constants", "utility", "utilities", "definition", "definitions", "unused", "old", "existing",
    "current", "currently", "located", "defined", "found", "called", "named", "name", "static",
    "private", "internal", "dead", "entire", "whole", "contents", "content", "code", "everything",
    "following", "which", "is", "are", "exception", "exceptions", "decorator", "global", "related",
    "python", "as", "well", "along", "together", "with", "top", "level", "standalone", "deprecated",
    "redundant", "now-unused", "obsolete", "temporary",
}  # fmt: skip


class Subjects:
    def __init__(self, snapshot: Snapshot, here: str | None = None) -> None:
        self.snapshot = snapshot
        self.last: list[str] = [here] if here else []  # what "it" means
        self.file: str | None = None  # the file that the request is about, if it has said
        self.there: str | None = None  # another file that the last remark named
        self.inner: list[str] = []  # the parameters that the last remark named
        self.owner: str | None = None  # the function or class that it is about
        self.made: dict[str, str] = {}  # the names that earlier steps give, with their targets
        self.origins: dict[str, str] = {}  # for each of those targets, where it is today
        self.corrections: dict[str, str] = {}
        self.quoted: set[str] = set()  # the words that the request marks as code

    @cached_property
    def _defined(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        sources = (each for each in self.snapshot.python_files() if each.endswith(".py"))
        for document in self.snapshot.readable(sources):
            for name in set(_DEFINED.findall(document.text)):
                found.setdefault(name, []).append(document.path)
        return found

    @cached_property
    def _places(self) -> list[str]:
        files = [each for each in self.snapshot.python_files() if each.endswith(".py")]
        return [*files, *{folder for each in files for folder in folders_above(each) if folder}]

    def places(self, written: str) -> list[str]:
        """Return the files and folders that a word may mean. The project's own hide its tests."""
        if is_python(self.made.get(written, "")):
            return [self.made[written]]
        path = written.removeprefix("./").strip("/")
        forms = (
            [path]
            if is_python(path)
            else [path, f"{path.replace('.', '/')}.py", path.replace(".", "/")]
        )
        found = [p for p in self._places if any(f"/{p}".endswith(f"/{each}") for each in forms)]
        found = found or [p for p in self._places if "/" in p and path.endswith(f"/{p}")]
        exact = [each for each in found if each == path and ("/" in path or is_python(path))]
        return exact or [each for each in found if not is_test_file(each)] or found

    def closest(self, name: str) -> str | None:
        """Return the one defined name that is a slip of the fingers away."""
        limit = 0 if len(name) < 5 else 1 if len(name) < 10 else 2
        found = process.extract(name, list(self._defined), scorer=OSA.distance, score_cutoff=limit)
        best = [each for each, score, _ in found if score == found[0][1]]
        return best[0] if len(best) == 1 else None

    def is_defined(self, name: str) -> bool:
        last = name.rpartition(".")[2]
        return not is_python(name) and (last in self._defined or last in self.made)

    def is_written(self, name: str, paths: list[str] | None = None) -> bool:
        documents = self.snapshot.readable(paths or self.snapshot.python_files())
        return any(re.search(rf"\b{re.escape(name)}\b", each.text) for each in documents)

    def note(self, remark: str) -> None:
        """Remember what a remark is about, for a later "it". A file after "in" is only a place."""
        subject = re.match(
            r"(?i)(the (?:.+ (?:in|of|inside) \S+|\w+ (?:param|arg)\w*)) (?:is|are|has|does|was)",
            remark,
        )
        if subject and (found := self.find(subject[1])):
            self.last = found
            return
        words = TOKEN.findall(remark)
        scopes = [b for a, b in pairwise(words) if a in _PLACES and self.places(b)]
        files = self.places(scopes[0]) if scopes else []
        named = [w for w in words if w.lower() not in FILLER and w not in scopes]
        # In a large project most English words name something, so a plain one must be the subject.
        marked = [each for each in named if _CODE.search(each)]
        marked += [] if files else [w for w in named if _is_subject(w, remark)]
        for word in (*marked, *named):
            is_held = self._holds(files, [word])
            is_known = word.rpartition(".")[2] in self._defined or self.places(word)
            if is_held or (is_known and word in marked):
                listed = re.search(rf"{re.escape(word)}(?:(?:, [\w.]+)*,? and [\w.]+)?", remark)
                names = listed[0] if listed else word
                self.last = []
                if found := self.find(f"{names} in {scopes[0]}" if is_held else names):
                    told = words if re.search("param|arg|pass|use", remark) else named[:1]
                    inner = [each for each in told if each in self.parameters(found[0])]
                    self.last = [f"{found[0]}.{inner[0]}"] if inner else found
                    self._note_others(found[0], words)
                    return

    def _note_others(self, subject: str, words: list[str]) -> None:
        """Remember what a later "there" or "that parameter" can mean."""
        self.inner = [f"{subject}.{each}" for each in words if each in self.parameters(subject)]
        files = {path for each in words for path in self.places(each) if is_python(path)}
        others = files - {subject.partition("::")[0]}
        self.there = others.pop() if len(others) == 1 else None

    def tests_named_after(self, name: str) -> list[tuple[str, str]]:
        """Return the target and the name of each test that carries a name, and then each file."""
        pattern = re.compile(rf"test_{re.escape(name)}(?:_\w+)?")
        tests = [
            (f"{path}::{each}", each)
            for each in filter(pattern.fullmatch, self._defined)
            for path in filter(is_test_file, self._defined[each])
        ]
        return sorted(tests) + [(path, f"test_{name}") for path in self.places(f"test_{name}.py")]

    def find(self, phrase: str, *, prefers_files: bool = False) -> list[str] | None:
        """Return the targets, or None unless every word of the phrase is accounted for."""
        phrase = re.sub(r"([\w.]+)'s? (.*)", r"\2 of \1", phrase)
        if (whole := self._contents(phrase)) is not None:
            return whole or None
        words = TOKEN.findall(_ADJECTIVE.sub("", phrase))
        lowered = {each.lower() for each in words}
        # A parameter may be called `name` or `code`, which are otherwise passed over.
        functions = [f"{path}::{each}" for each in words for path in self._defined.get(each, ())]
        inner = {
            each
            for each in (words if lowered & _INNER_WORDS else ())
            if any(self.is_bound_in(function, each) for function in functions)
        } - self._defined.keys()
        names, scopes, is_scope = list[str](), list[str](), False
        for index, word in enumerate(words):
            is_scope = (is_scope and word != "and") or (
                word.lower() in _PLACES and bool(names or lowered & _PRONOUNS)
            )
            is_alone = len(words) == 1 and word in self._defined and word not in _PRONOUNS
            is_labelled = (
                word in self._defined
                and words[index + 1 : index + 2] in (["function"], ["method"])
                and word not in ("helper", "static", "private", "old", "the")
            )
            if word.lower() not in FILLER or is_alone or is_labelled or word in inner:
                (scopes if is_scope else names).append(word)
        if not names:
            if lowered & {"them", "these", "those", "both", "they"} and len(self.last) < 2:
                return None
            if lowered & _OF_FUNCTION and any(map(self.function, self.last)):
                is_meant = len(self.inner) == 1 and self.inner[0].startswith(f"{self.last[0]}.")
                return self.inner if is_meant else None
            return (
                (self.last or None)
                if lowered & (_PRONOUNS | {"function", "file", "class"})
                else None
            )
        files, owners = list[str](), list[str]()
        for word in scopes:
            is_owner = word.rpartition(".")[2] in self._defined and not is_python(word)
            if (
                places := []
                if is_owner and not self._holds(self.places(word), names)
                else self.places(word)
            ):
                files = [f for f in files if any(f.startswith(p) for p in places)] or places
            elif is_owner or word in self.made:
                owners.insert(0, word)
            else:
                return None
        files = files or (
            [self.file] if self.file and self._holds([self.file], owners or names) else []
        )
        if described := self._described(names, lowered, files):
            return described
        is_file = prefers_files or (bool(lowered & _FILE_WORDS) and not scopes)
        found = [
            self._one(name, owners, files, is_file, bool(lowered & _INNER_WORDS)) for name in names
        ]
        targets = list(filter(None, found))
        is_function = any(self.function(each) for each in targets)
        return None if None in found or (is_function and lowered & _OF_FUNCTION) else targets

    def _contents(self, phrase: str) -> list[str] | None:
        """Read "all the classes in x.py" and "everything in x.py except y"."""
        match = re.fullmatch(
            r"(?:(?:all|both|every|of|the) )+(function|class|constant)e?s?(.*)|everything()(.*)",
            phrase,
        )
        kind, rest = (match[1], match[2] or match[4] or "") if match else ("", "")
        but = re.search(r",? (?:except|but|other than)(?: for)? (.+?)(?= (?:in|from) |$)", rest)
        place = re.fullmatch(
            r"(?: defined)? (?:in|from|of) (\S+)", rest.replace(but[0], "") if but else rest
        )
        files = self.places(place[1]) if place else []
        if len(files) != 1 or not is_python(files[0]) or not (kind or but):
            return None
        kinds = {
            "function": "(?:async )?def ",
            "class": "class ",
            "constant": r"(?=[A-Z_\d]+ *[:=])",
        }
        start = kinds.get(kind) or rf"(?:{'|'.join(kinds.values())})"
        names = re.findall(rf"^{start}(\w+)", self.snapshot.read(files[0]).text, re.M)
        left = self.find(f"{but[1]} in {files[0]}") if but else []
        every = dict.fromkeys(f"{files[0]}::{each}" for each in names)
        return [each for each in every if left is not None and each not in left]

    def _holds(self, places: list[str], names: list[str]) -> bool:
        holders = (h for name in names for h in self._defined.get(name.partition(".")[0], ()))
        return any(f"{holder}/".startswith(f"{place}/") for holder in holders for place in places)

    def _one(
        self, name: str, owners: list[str], files: list[str], is_file: bool, is_inner: bool
    ) -> str | None:
        if "::" in name or re.search(r":\d", name):
            return name
        if name in self.made and not owners:
            return self.made[name]
        for owner in filter(None, () if owners else (self.owner, *self.last[: int(is_inner)])):
            if self.is_bound_in(owner, name):
                return f"{owner}.{name}"
        parts = [*(part for each in owners for part in each.split(".")), *name.split(".")]
        places = [p for p in self.places(name) if not files or any(p.startswith(f) for f in files)]
        if places and not owners and (is_file or is_python(name) or parts[-1] not in self._defined):
            return places[0] if len(places) == 1 else None
        for count in range(len(parts) - 1, 0, -1):  # as in `shop.utils.slugify`
            if parts[count - 1] not in self._defined and (
                found := self.places(".".join(parts[:count]))
            ):
                files, parts = found, parts[count:]
                break
        if parts[0] in self.made:
            return ".".join([self.made[parts[0]], *parts[1:]])
        if parts[0] not in self._defined:
            if (holders := list(filter(is_python, files))) and self.is_written(parts[0], holders):
                return f"{files[0]}::{'.'.join(parts)}"
            if is_inner:
                return self._parameter(name) or (name if name.isidentifier() else None)
            if not (meant := self.closest(parts[0])):
                return None
            self.corrections[parts[0]], parts[0] = meant, meant
        paths = [
            h
            for h in self._defined[parts[0]]
            if not files or any(f"{h}/".startswith(f"{f}/") for f in files)
        ]
        paths = [each for each in paths if not is_test_file(each)] or paths
        if len(paths) != 1:
            return ".".join(parts) if paths else None
        every = [each.name for each in self._definitions(paths[0])]
        if (
            parts[0] not in every
            and len(own := [e for e in every if e.endswith(f".{parts[0]}")]) == 1
        ):
            is_variable = re.search(rf"(?m)^{parts[0]}\b", self.snapshot.read(paths[0]).text)
            parts = parts if is_variable else [*own[0].split("."), *parts[1:]]
        outer = f"{paths[0]}::{'.'.join(parts[:-1])}"
        is_plain = len(parts) == 1 or not self.function(outer) or parts[-2][:1].isupper()
        is_there = is_plain or self.is_bound_in(outer, parts[-1])
        return f"{paths[0]}::{'.'.join(parts)}" if is_there else None

    def _parameter(self, name: str) -> str | None:
        """Return the target of the project's only parameter of this name."""
        documents = self.snapshot.readable(self.snapshot.python_files())
        paths = [each.path for each in documents if name in each.text]
        functions = (
            each.target for path in paths[:_FILES_READ] for each in self._definitions(path)
        )
        found = [each for each in functions if name in self.parameters(each)]
        return f"{found[0]}.{name}" if len(found) == 1 and not paths[_FILES_READ:] else None

    def is_bound_in(self, target: str, name: str) -> bool:
        """Tell whether a function's parameter, local or nested definition has this name."""
        function = self.function(target)
        return function is not None and any(
            name in (getattr(each, "arg", None), getattr(each, "name", None))
            or (isinstance(each, ast.Name) and each.id == name and isinstance(each.ctx, ast.Store))
            for each in ast.walk(function)
            if each is not function and not isinstance(each, ast.keyword)
        )

    def _described(self, names: list[str], words: set[str], files: list[str]) -> list[str] | None:
        """Find "the date helpers" by the word that their names share."""
        plural = words & {"helpers", "functions", "classes", "constants", "utilities", "exceptions"}
        if len(names) != 1 or not plural or (names[0] in self._defined and "_" in names[0]):
            return None
        topic, found = names[0].lower().removesuffix("-related"), []
        for name, holders in self._defined.items():
            if topic in re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().split("_"):
                is_class, is_constant = name[0].isupper() and not name.isupper(), name.isupper()
                if (is_class, is_constant) == (
                    bool(plural & {"classes", "exceptions"}),
                    "constants" in plural,
                ):
                    found += [
                        (h, name)
                        for h in holders
                        if not is_test_file(h) and (not files or h in files)
                    ]
        count = next((_COUNTS[each] for each in words & _COUNTS.keys()), len(found))
        if count != len(found) or len({path for path, _ in found}) != 1:
            return None
        text = self.snapshot.read(found[0][0]).text
        return [f"{path}::{name}" for path, name in sorted(found, key=lambda e: text.find(e[1]))]

    def _definitions(self, path: str) -> list[Definition]:
        try:
            return list(definitions(self.snapshot.read(path)))
        except Refusal:
            return []

    def function(self, target: str) -> FunctionNode | None:
        path, _, name = self.origins.get(target, target).partition("::")
        every = self._definitions(path) if name else []
        nodes = (d.node for d in every if f".{d.name}".endswith((f".{name}", f".{name}.__init__")))
        return next((each for each in nodes if not isinstance(each, ast.ClassDef)), None)

    def parameters(self, target: str) -> list[str]:
        node = self.function(target)
        every = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs] if node else []
        return [each.arg for each in every if each.arg not in ("self", "cls")]


def _is_subject(word: str, remark: str) -> bool:
    kinds, name = "function|method|class|module|file|package|helper|having|touch", re.escape(word)
    verbs = r"is|are|has|does|do|never|was|and|seems|lives|\w+n't"
    pattern = (
        rf"\b(?:{kinds}|name(?: than| for)?|called|up) {name}\b|\b{name} (?:{kinds}|{verbs})\b"
    )
    return re.search(pattern, remark) is not None


def renamed(target: str, name: str) -> str:
    """Return what a target is called once it has been renamed."""
    if "::" in target or not (is_python(target) or "/" in target):
        return re.sub(r"\w+$", name, target)
    old = location_of(target)
    return posixpath.join(posixpath.dirname(old), name) + target[len(old) :]
