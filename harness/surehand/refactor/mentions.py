"""Names in text: dotted paths in strings and settings, and mentions in comments and documents."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from surehand.refactor.draft import Draft
from surehand.refactor.source import Source
from surehand.semantic.references.plugins import plugin_files
from surehand.semantic.texts import is_document, is_script
from surehand.workspace.document import Document, is_python
from surehand.workspace.edits import Edit

SUFFIXES = "pyi?|txt|json|ya?ml|toml|cfg|ini|md|rst|html|log|db|csv|com|org"
_PAGES = (".markdown", ".adoc")
_HISTORY = re.compile(r"(?:^|/)(?:change(?:s|log)|history|news)\b[^/]*(?:$|/)", re.IGNORECASE)
_SETTINGS = (
    ".json", ".conf", ".env", ".service", ".xml", ".in", ".bat", ".ps1", ".mk", ".properties",
    ".coveragerc", ".flaskenv", ".flake8", ".pylintrc", ".zcml", ".spec", ".wsgi", ".example",
    ".markdown", ".adoc",
)  # fmt: skip
_UNDERLINE = re.compile(r"([=\-~^\"'`#*+.:_])\1{2,}")
_QUOTES_OR_COMMENT = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1|(#)""")


class Mention(NamedTuple):
    document: Document
    start: int
    end: int
    kind: Literal["prose", "output", "string", "setting"]  # `output` is in a doctest
    string: tuple[Source, ast.AST] | None = None

    @property
    def before(self) -> str:
        """The text of its line up to it."""
        return self.document.text[self.document.text.rfind("\n", 0, self.start) + 1 : self.start]

    @property
    def after(self) -> str:
        return self.document.text[self.end : self.end + 200].partition("\n")[0]

    @property
    def is_for_tool(self) -> bool:
        """Whether a file that is not Python gives it to a tool. A script would have to quote it."""
        is_quoted = re.search("['\"`]", self.before) is not None
        return self.kind == "setting" and (is_quoted or not is_script(self.document.path))

    @property
    def looks_like_code(self) -> bool:
        text, start = self.document.text, self.start
        is_fenced = text.count("```", 0, start) % 2 or self.before.count("`") % 2
        return bool(
            is_fenced
            or re.search(r"_|\w[./]\w|[a-z][A-Z]", text[start : self.end])
            or re.search(r"(?:`|\w\.|::\s+|@|\bimport (?:\w+, )*)$", self.before)
            or re.match(r"\(|\.\w|`| import ", self.after)
        )


def mentions(draft: Draft, word: str, pattern: str) -> Iterator[Mention]:
    """Yield the matches that are not code, in the files that hold the word."""
    settings = (each for each in draft.snapshot.files() if each.endswith(_SETTINGS))
    paths = dict.fromkeys([*draft.model.texts.holding(word), *settings])
    for document in draft.snapshot.readable(paths):
        for match in re.finditer(pattern, document.text) if word in document.text else ():
            found = Mention(document, *match.span(), "setting")
            if mention := _classified(draft, found):
                yield mention


def _classified(draft: Draft, found: Mention) -> Mention | None:
    path, text = found.document.path, found.document.text
    is_page = is_document(path) or path.endswith(_PAGES)
    is_page = is_page and not re.search(r"requirements|entry_points", path)
    if is_python(path):
        if any(start <= found.start < end for start, end in found.document.opaque):
            return found  # a notebook's magic, such as `%run prep.py`
        if re.fullmatch(r"(?:from|import) [\w., ]*", found.before) and not re.search(
            "'''|\"\"\"", text[max(found.start - 3, 0) :]
        ):
            return None
        source = draft.source(path)
        node = source.node_at(found.start)
        if not isinstance(node, ast.Constant | ast.JoinedStr):
            is_comment = any(each[2] for each in _QUOTES_OR_COMMENT.finditer(found.before))
            return found._replace(kind="prose") if is_comment else None
        if not isinstance(source.parent(node), ast.Expr):
            return found._replace(kind="string", string=(source, node))
    elif not is_page:
        return found._replace(kind="prose") if found.before.lstrip().startswith("#") else found
    paragraph = re.split(r"\n\s*\n|'''|\"\"\"", text[max(found.start - 1000, 0) : found.start])[-1]
    if ">>> " in paragraph:
        is_code = found.before.lstrip().startswith((">>> ", "... "))
        is_quoted = is_code and (found.before.count('"') + found.before.count("'")) % 2
        return found._replace(kind="output") if is_quoted or not is_code else None
    return found._replace(kind="prose")


def rewrite_path(draft: Draft, mention: Mention, new: str) -> None:
    """Rewrite a path that a program reads. A framework may know it by more than what it names."""
    document, span = mention.document, (mention.start, mention.end)
    draft.edit(document.path, Edit(*span, new))
    for framework in draft.model.frameworks if mention.string else ():
        for each in framework.on_new_path(document, span, new):
            if isinstance(each, str):
                draft.notes.append(each)
            else:
                draft.add_doubt(each)


def rewrite_prose(draft: Draft, found: list[tuple[Mention, str]]) -> int:
    """Rewrite mentions, and the underlines of headings. A changelog tells the past, and stays."""
    growth: dict[tuple[Document, int], int] = {}
    for mention, new in found:
        document = mention.document
        if not _HISTORY.search(document.path) or is_python(document.path):
            draft.edit(document.path, Edit(mention.start, mention.end, new))
            key = document, document.position(mention.start)[0]
            growth[key] = growth.get(key, 0) + len(new) - (mention.end - mention.start)
    for (document, number), change in growth.items():
        title = document.line(number).strip()
        for line in (number + 1, number - 1):
            rule = document.line(line).strip() if line else ""
            if not _UNDERLINE.fullmatch(rule) or rule in ('"""', "'''", "```", "~~~"):
                break
            if len(rule) == len(title) or len(title) <= len(rule) < len(title) + change:
                start = document.text.index(rule, document.line_start(line))
                draft.edit(
                    document.path, Edit(start, start + len(rule), rule[0] * (len(title) + change))
                )
    return len(growth)


def require_no_pickles(draft: Draft, home: str, module: str, name: str = "") -> None:
    """A pickle holds the names of its classes' modules. It is no text, so `home` has the doubt."""
    for path in draft.model.texts.pickles_holding(module, name):
        draft.doubt(home, 0, 0, f"The pickle {path} names `{module}`, and would no longer load.")


def require_no_plugins(draft: Draft, home: str, module: str) -> None:
    """An installed package that imports the module cannot be edited, so `home` has the doubt."""
    package, _, stem = map(re.escape, module.rpartition("."))
    names = rf"\b(?:from|import) {re.escape(module)}\b|\bfrom {package} import .*\b{stem}\b"
    if found := next((e for e in plugin_files(draft.model) if re.search(names, e.text)), None):
        draft.doubt(home, 0, 0, found.uses(module))


def is_whole_string(mention: Mention) -> bool:
    """Tell whether the string holds a dotted name or a path, and not in a sentence.

    Only a program reads `module:name`, wherever that stands.
    """
    return bool(re.match(r"[\w.]*:[^\W\d]", mention.after)) or bool(
        re.search(r"[\"'](?:\./)?$|\w ?= ?$", mention.before)
        and re.match(r"[\w.:/{}%*]*[\"']", mention.after)
    )
