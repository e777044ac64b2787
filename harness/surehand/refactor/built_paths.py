"""Dotted paths that are not written out in one piece. No edit follows those, so each is a doubt.

A string may give one over several literals or through a constant, and a tool may start it midway.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator

from surehand.refactor.draft import Draft
from surehand.refactor.mentions import SUFFIXES, Mention, mentions
from surehand.semantic.built_strings import constants_in, whole_string, whole_text
from surehand.semantic.module import Module
from surehand.semantic.references.embedded import tails_of
from surehand.semantic.site import Site, parents
from surehand.semantic.symbols import Doubt
from surehand.syntax.built_text import HOLE
from surehand.syntax.nodes import string_value

# Any other text with a space in it is a sentence.
_IS_LOADED = re.compile(
    rf"\A\S*\Z|\bimport |[\w{HOLE}]:[^\W\d]|\A(?:[\s,]*\w+(?:[.:]\w+)+\b)+[\s,]*\Z"
)
_STARTS = r"(?<![\w./-])"


def doubt_paths_into(
    draft: Draft, module: str, members: Collection[str], settled: Collection[Mention]
) -> None:
    """Doubt what leads to a module, unless it is edited or settled."""
    package, _, stem = module.rpartition(".")
    member = rf"[.:](?!(?:{SUFFIXES})\b)(?:{'|'.join(map(re.escape, members))})\b|\.{HOLE}"
    imports = [rf"\bfrom {re.escape(package)} import [\w, ]*\b{stem}\b"] * bool(package)
    or_nothing = r"|\Z" if package and not re.fullmatch(SUFFIXES, stem) else ""
    imported = rf"\b(?:from|import) {re.escape(module)}\b"
    ways = [rf"{_written(module)}(?={member}{or_nothing})", imported]
    _doubt(draft, stem, "|".join(ways + imports), settled, module)
    option = rf"(?<= )(?:-m|-A|--app)[ =]?(?:{module.replace('.', '[./]')}|{stem})(?![\w./-])"
    ways = [rf"{tails_of(module)}(?={member})", option, *imports]
    ends = {(each.document.path, each.end) for each in settled}
    for each in mentions(draft, stem, "|".join(ways)):
        path, start, end = each.document.path, each.start, each.end
        if each.is_for_tool and (path, end) not in ends and not draft.is_edited(path, start, end):
            draft.doubt(path, start, end, f"A tool may load `{module}` by this name.")


def doubt_paths_to(draft: Draft, module: str, name: str, settled: Collection[Mention]) -> None:
    """Doubt the strings that lead to a module's name, unless they are edited or settled."""
    package, _, stem = map(re.escape, module.rpartition("."))
    ways = [
        rf"(?:{_written(module)}|{HOLE})(?:[.:]| import [\w, ]*\b){name}\b",
        rf"{_STARTS}{re.escape(module)}(?:[.:][{HOLE}%{{]| import \*)",
        rf"\bfrom {package} import [\w, ]*\b{stem}\b(?s:.*)\b{stem}\.{name}\b",
    ]
    _doubt(draft, name, "|".join(ways), settled, f"{module}.{name}")


def _written(module: str) -> str:
    """Return a pattern for the module's name, whose first parts may be a hole."""
    parts = module.split(".")
    ends = (re.escape(".".join(parts[start:])) for start in range(1, len(parts)))
    return f"(?:{'|'.join([_STARTS + re.escape(module), *(f'{HOLE}[.]{each}' for each in ends)])})"


def _doubt(draft: Draft, word: str, pattern: str, settled: Collection[Mention], label: str) -> None:
    inference = draft.model.inference
    reason = f"This string may lead to `{label}`, and cannot be rewritten."
    paths = (each.document.path for each in mentions(draft, word, word) if each.string)
    for module in draft.model.modules(dict.fromkeys(paths)):
        starts = {each.start for each in settled if each.document.path == module.path}
        starts.update(each.start for each in draft.edits_in(module.path))
        for string in _strings(module):
            text = whole_text(inference, string)
            if (count := len(re.findall(pattern, text))) and _IS_LOADED.search(text):
                sites = string, *constants_in(inference, string)
                parts = [Doubt.of_node(each, reason) for each in sites]
                if count > sum(each.start <= at < each.end for each in parts for at in starts):
                    draft.add_doubt(parts[0])


def _strings(module: Module) -> Iterator[Site]:
    """Yield each whole string that is not a docstring."""
    for block in module.blocks:
        pieces = (Site.find(module, block, node) for node in parents(block) if string_value(node))
        wholes = dict.fromkeys(map(whole_string, pieces))
        yield from (each for each in wholes if not isinstance(each.parent, ast.Expr))
