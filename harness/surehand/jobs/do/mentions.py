"""The files, tests and names of the project that a request mentions."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

from surehand.jobs.do.names import Names
from surehand.workspace.layout import is_test_file

_TOKEN = re.compile(r"`[^`\s]+`|[\w./\\-]*\w(?:::[\w\[\]-]+)*/?(?:\(\))?")
_CODE_LIKE = re.compile(r"[_`(]|::|\w[./]\w|/$|[a-z][A-Z]")
_EXTENSION = re.compile(r"\.(?:pyi?|md|rst|txt|toml|cfg|ya?ml|ipynb)$")
_ASKED_ABOUT = re.compile(r"\b(?:does|explain|describe|for) (\w+)(?: return| do| raise| work|\W*$)")
_FILLER = re.compile(
    r"tests?|review|explain|fix|write|add|check|what|does|do|return|for|to|the|a|it|is|me|how|"
    r"work|function|method|class|file|code|main|get|call|name|rename|cover|this|and|in|of|run"
)


class Mentions:
    def __init__(self, names: Names, request: str) -> None:
        self._names, self._snapshot = names, names.snapshot
        self._tokens = list(dict.fromkeys(_TOKEN.findall(request)))
        # A job's word inside a name, as in `rename_user`, must not be heard.
        self.prose = " ".join(_TOKEN.sub(_masked, request).lower().replace("\u2019", "'").split())

    @cached_property
    def unbound(self) -> str | None:
        """The request's last word, if code uses it and no function or class has that name."""
        word = _bare(self._tokens[-1]) if self._tokens else ""
        if not word.isidentifier() or _FILLER.fullmatch(word) or self.is_defined(word):
            return None
        used = re.compile(rf"^[^#\"'\n]*\b{word}\b", re.MULTILINE)
        documents = self._snapshot.readable(self._snapshot.python_files())
        return word if any(word in d.text and used.search(d.text) for d in documents) else None

    @cached_property
    def paths(self) -> list[str]:
        """Files and folders. One that is written like a file counts even if there is none."""
        files, found = self._snapshot.files(), []
        folders = {posixpath.dirname(path) for path in files}
        for token in self._tokens:
            written = _bare(token).partition("::")[0].replace("\\", "/").removeprefix("./")
            is_file = bool(_EXTENSION.search(written))
            if is_file:
                ends = [
                    p for p in files if f"/{p}".endswith(f"/{written}") or written.endswith(f"/{p}")
                ]
                found += [written] if written in files or not ends else ends
            elif written.rstrip("/") in folders and (written != "tests" or "/" in token):
                found.append(written.rstrip("/"))
            elif written.lower() in ("readme", "changelog"):
                found += [p for p in files if p.lower().startswith(written.lower())][:1]
        return list(dict.fromkeys(found))

    @cached_property
    def modules(self) -> list[str]:
        """Files that are named loosely, as in "the receipt module"."""
        sources = [path for path in self._snapshot.python_files() if not is_test_file(path)]
        stems = {path: posixpath.basename(path).removesuffix(".py") for path in sources}
        words = {_bare(token) for token in self._tokens if not _FILLER.fullmatch(token)}
        exact = [path for path, stem in stems.items() if stem in words]
        return exact or [path for path, stem in stems.items() if stem.rpartition("_")[2] in words]

    @cached_property
    def names(self) -> list[str]:
        """Defined names, and words written like code. The likelier targets come first."""
        words = [t for t in self._tokens if not _EXTENSION.search(_bare(t)) and t[-1] != "/"]
        sure = [_bare(t) for t in words if _CODE_LIKE.search(t) and ("/" not in t or "::" in t)]
        plain = [t for t in words if t in self._names.defined and not _FILLER.fullmatch(t)]
        known = [name for name in sure if self.is_defined(name)]
        return list(dict.fromkeys([*known, *plain, *sure]))

    def misspelt(self) -> str | None:
        """The word that stands where a question has its name, if it is a slip away from one."""
        asked = None if self.modules else _ASKED_ABOUT.search(self.prose)
        return asked[1] if asked and self._names.closest(asked[1]) else None

    def is_defined(self, name: str) -> bool:
        return re.split(r"\.|::", name)[-1] in self._names.defined

    def target(self, name: str, *, is_exact: bool = False) -> str:
        """The name, within the file or folder that is mentioned, if one is."""
        holders = self._names.defined.get(name.rpartition(".")[2], [])
        inside = [h for h in holders if any(f"{h}/".startswith(f"{p}/") for p in self.paths)]
        files = inside or [path for path in self.paths if path.endswith(".py")]
        files = files or (holders if is_exact else [])
        return f"{files[0]}::{name}" if len(files) == 1 and "::" not in name else name

    @cached_property
    def test(self) -> str | None:
        """The id of a test that is mentioned."""
        for name in self.names:
            if re.match(r"test_|Test[A-Z]|.*::[Tt]est", name):
                holders = self._names.defined.get(name, [])
                return f"{holders[0]}::{name}" if holders else name
        return None


def _bare(token: str) -> str:
    return token.strip("`").removesuffix("()")


def _masked(match: re.Match[str]) -> str:
    is_kept = match[0].endswith(("Error", "Hub")) or match[0].lower() in ("ci/cd", "e.g")
    return "X" if _CODE_LIKE.search(match[0]) and not is_kept else match[0]
