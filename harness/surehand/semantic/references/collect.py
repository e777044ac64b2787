"""Build the index of a word from the files that hold it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from surehand.semantic.doctests import Examples, with_line_feeds
from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.references.members import meaning, module_symbol
from surehand.semantic.references.read_code import read_definitions, read_uses
from surehand.semantic.references.read_mentions import read_mentions
from surehand.semantic.references.read_strings import follow, path_before, read_string
from surehand.semantic.references.read_templates import read_tag
from surehand.semantic.references.related import relate_all
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.scopes import Block
from surehand.semantic.site import Site
from surehand.semantic.texts import DOCUMENTS, PACKAGING, is_document, lookup_parts, whole_words
from surehand.syntax.nodes import is_docstring
from surehand.syntax.templates import may_be_template
from surehand.syntax.words import Span
from surehand.workspace.document import Document, is_python

_ATTRIBUTE_DIRECTIVE = re.compile(r"\battr\s*[=:]")
_SOFT_KEYWORDS = ("match", "case", "type", "_")


def collect(
    model: SemanticModel, word: str, paths: Iterable[str], is_partial: bool = False
) -> WordIndex:
    """With `is_partial`, only bare names are read in earnest. That is enough for a local."""
    index, paths = WordIndex(model, word, is_partial), list(paths)
    pages = list(model.snapshot.readable(each for each in paths if not is_python(each)))
    sources = list(model.modules(filter(is_python, paths)))
    examples = [each for module in sources for each in _docstring_examples(module, word)]
    examples += [
        Examples(page, (0, len(page.text)))
        for page in pages
        if page.path.endswith(DOCUMENTS) and _has_example(page.text, word)
    ]
    # Examples come first, so that the docstrings around them are left with only their prose.
    index.modules = [*examples, *sources]
    blocks = [(module, block) for module in index.modules for block in module.blocks_holding(word)]
    readers = [read_definitions, *([] if is_partial else [read_mentions]), read_uses]
    for read in readers:
        for module, block in blocks:
            model.control.checkpoint()
            read(index, module, block)
    for each in examples:
        text = model.snapshot.read(each.path).text
        for span in (span for output in each.outputs for span in whole_words(text, word, *output)):
            index.add(each.path, span, "output")
    for module, block in blocks:
        _read_rest(index, module, block)
    for document in () if is_partial else (each.document for each in sources):
        for span in (
            s for magic in document.opaque for s in whole_words(document.text, word, *magic)
        ):
            index.add(document.path, span, "unread")
    for page in pages:
        _read_page(index, page)
    if not is_partial:
        relate_all(index)
    return index


def _has_example(text: str, word: str) -> bool:
    """Return whether the word stands in a paragraph after a prompt."""
    text = with_line_feeds(text) if ">>>" in text else text
    for start, _ in whole_words(text, word) if ">>>" in text else ():
        paragraph = max(text.rfind("\n\n", 0, start), text.rfind("\n\r\n", 0, start), 0)
        if ">>>" in text[paragraph:start]:
            return True
    return False


def _docstring_examples(module: Module, word: str) -> Iterator[Examples]:
    for block in module.blocks_holding(word) if ">>>" in module.document.text else ():
        offset = module.starts[block][0]
        for node in _nodes(block) if ">>>" in block.text else ():
            if is_docstring(node):
                start, end = block.span(node)
                if _has_example(block.text[start:end], word):
                    yield Examples(module.document, (offset + start, offset + end), module)


def _nodes(block: Block) -> Iterator[ast.AST]:
    return (node for statement in block.nodes for node in ast.walk(statement))


def _read_rest(index: WordIndex, module: Module, block: Block) -> None:
    """Whatever is not code is a string, a comment or a module's name. Else we have missed it."""
    top = Site(module, block.scopes[0], ast.Pass())
    for span in whole_words(block.text, index.word):
        if (module.path, index.file_span(top, span)[0]) in index.places:
            continue
        node = _innermost(block, span, block.nodes)
        line = block.text[block.text.rfind("\n", 0, span[0]) + 1 : span[0]]
        if isinstance(node, ast.Constant) and not line.lstrip().startswith("#"):
            read_string(index, Site.find(module, block, node), span)
        elif "#" in line:
            index.add_at(top, span, "prose")
        elif isinstance(node, ast.ImportFrom):
            index.add_at(top, span, "name", module_symbol(index.word))
        else:
            is_prefix = block.text[span[1] : span[1] + 1] in ("'", '"')
            is_syntax = is_prefix or isinstance(node, ast.JoinedStr) or index.word in _SOFT_KEYWORDS
            if not is_syntax:
                index.add_at(top, span, "unread")
    for span in () if index.is_partial else lookup_parts(block.text, index.word):
        node = _innermost(block, span, block.nodes)
        is_keyword = isinstance(node, ast.Call) and re.match(r"\w*=", block.text[span[1] :])
        if node and (is_keyword or isinstance(node, ast.Constant)):
            index.add_at(Site.find(module, block, node), span, "text")


def _innermost(block: Block, span: Span, nodes: Iterable[ast.AST]) -> ast.AST | None:
    """The smallest node around a span. In an f-string, that is the piece of text that holds it."""
    line = block.document.position(span[0])[0] + block.origin - 1
    word = block.text[slice(*span)]
    for node in nodes:
        if isinstance(node, ast.expr | ast.stmt):
            # A definition's decorators come before it, and a split class spans other blocks.
            is_definition = hasattr(node, "decorator_list")
            if line > (node.end_lineno or line) or (line < node.lineno and not is_definition):
                continue
            if not is_definition and not block.span(node)[0] <= span[0] < block.span(node)[1]:
                continue
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.JoinedStr):  # before 3.12, its parts have no places of their own
            strings = (n for n in ast.walk(node) if isinstance(n, ast.Constant))
            return next((n for n in strings if word in str(n.value)), node)
        if found := _innermost(block, span, children):
            return found
        if isinstance(node, ast.expr | ast.stmt) and not hasattr(node, "decorator_list"):
            return node
    return None


def _read_page(index: WordIndex, page: Document) -> None:
    is_markup = may_be_template(page.path)
    has_tags = is_markup or not page.path.endswith((".md", ".rst"))  # a manual only shows templates
    for span in whole_words(page.text, index.word):
        if (page.path, span[0]) in index.places or _read_entry_point(index, page, span):
            continue
        if not (has_tags and read_tag(index, page.path, page.text, span)):
            line = page.text[page.text.rfind("\n", 0, span[0]) + 1 : span[0]]
            is_prose = is_markup or is_document(page.path) or line.lstrip().startswith("#")
            index.add(page.path, span, "prose" if is_prose else "data")


def _read_entry_point(index: WordIndex, page: Document, span: Span) -> bool:
    """`package.module:word`, and setuptools' `attr = "package.word"`."""
    if not page.path.endswith(PACKAGING):
        return False
    line = page.text[page.text.rfind("\n", 0, span[0]) + 1 : span[0]]
    tight = re.sub(r"\s*:\s*", ":", line.replace("attr:", "attr="))
    path = path_before(tight, len(tight))
    if not path or "#" in line or not (":" in path or _ATTRIBUTE_DIRECTIVE.search(line)):
        return False
    values = follow(index.model.inference, Module(Document(page.path, "")), path)
    symbols = meaning(index.model.inference, values, index.word).symbols
    return bool(symbols and index.add(page.path, span, "name", *symbols))
