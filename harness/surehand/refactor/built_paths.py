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
from surehand.semantic.texts import is_script
from surehand.syntax.built_text import HOLE
from surehand.syntax.nodes import string_value

# Any other text with a space in it is a sentence.
_IS_LOADED = re.compile(
    rf"\A\S*\Z|\bimport |[\w{HOLE}]:[^\W\d]|\A(?:[\s,]*\w+(?:[.:]\w+)+\b)+[\s,]*\Z"
)
_STARTS = r"(?<![\w./-])"


def doubt_paths_into(
    draft: Draft, module: str, members: Collection[str], followed: Collection[Mention]
) -> None:
    """Doubt the strings that lead to a module, but for those in which it was followed."""
    package, _, stem = module.rpartition(".")
    member = rf"(?:[.:](?!(?:{SUFFIXES})\b)(?:{'|'.join(map(re.escape, members))})\b|\.{HOLE})"
    imports = [rf"\bfrom {re.escape(package)} import [\w, ]*\b{stem}\b"] * bool(package)
    ways = [rf"{_written(module)}(?={member})", rf"\b(?:from|import) {re.escape(module)}\b"]
    _doubt(draft, stem, "|".join(ways + imports), followed, module)
    ends = {(each.document.path, each.end) for each in followed}
    for each in mentions(draft, stem, "|".join([rf"{tails_of(module)}(?={member})", *imports])):
        path = each.document.path
        is_own_name = is_script(path) and not each.before.endswith(("'", '"'))
        if each.kind == "setting" and (path, each.end) not in ends and not is_own_name:
            draft.doubt(path, each.start, each.end, f"A tool may load `{module}` by this name.")


def doubt_paths_to(draft: Draft, module: str, name: str, followed: Collection[Mention]) -> None:
    """Doubt the strings that lead to a module's name, but for those in which it was followed."""
    package, _, stem = map(re.escape, module.rpartition("."))
    ways = [
        rf"(?:{_written(module)}|{HOLE})(?:[.:]| import [\w, ]*\b){name}\b",
        rf"{_STARTS}{re.escape(module)}(?:[.:][{HOLE}%{{]| import \*)",
        rf"\bfrom {package} import [\w, ]*\b{stem}\b(?s:.*)\b{stem}\.{name}\b",
    ]
    _doubt(draft, name, "|".join(ways), followed, f"{module}.{name}")


def _written(module: str) -> str:
    """Return a pattern for the module's name, whose first parts may be a hole."""
    parts = module.split(".")
    ends = (re.escape(".".join(parts[start:])) for start in range(1, len(parts)))
    return f"(?:{'|'.join([_STARTS + re.escape(module), *(f'{HOLE}[.]{each}' for each in ends)])})"


def _doubt(
    draft: Draft, word: str, pattern: str, followed: Collection[Mention], label: str
) -> None:
    inference = draft.model.inference
    paths = (each.document.path for each in mentions(draft, word, word) if each.string)
    for module in draft.model.modules(dict.fromkeys(paths)):
        starts = [each.start for each in followed if each.document.path == module.path]
        for string in _strings(module):
            text = whole_text(inference, string)
            if (count := len(re.findall(pattern, text))) and _IS_LOADED.search(text):
                spans = [_span(each) for each in (string, *constants_in(inference, string))]
                if count > sum(start <= at < end for start, end in spans for at in starts):
                    reason = f"This string may lead to `{label}`, and cannot be rewritten."
                    draft.doubt(module.path, *spans[0], reason)


def _strings(module: Module) -> Iterator[Site]:
    """Yield each whole string that is not a docstring."""
    for block in module.blocks:
        pieces = (Site.find(module, block, node) for node in parents(block) if string_value(node))
        wholes = dict.fromkeys(map(whole_string, pieces))
        yield from (each for each in wholes if not isinstance(each.parent, ast.Expr))


def _span(site: Site) -> tuple[int, int]:
    offset, (start, end) = site.module.starts[site.block][0], site.block.span(site.node)
    return offset + start, offset + end
