"""Cut a file into blocks, and parse only those that an edit has touched.

Whole statements that each parse alone mean the same when they are put side by side. So a
block that is still in the text is kept, provided that the text between kept blocks parses.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from surehand.semantic.binder import bind
from surehand.semantic.scopes import Block
from surehand.syntax.nodes import first_line, last_line
from surehand.syntax.parsing import parse_text
from surehand.syntax.recovery import OPEN_STRING, Recovered, recover
from surehand.syntax.words import WORD
from surehand.workspace.document import Document

_LONG_CLASS_LINES = 30
_LONGEST_INSERTION = 5_000  # characters; past it, later blocks are parsed again instead of sought
_STATEMENT_START = re.compile(
    r"(?<=\n\n)(?=(?:def|class|async def) |@\w)|(?<=\n\r\n)(?=def |class )"
)

_Placed = tuple[int, Block]


def split(text: str, previous: Sequence[Block] = ()) -> list[Block]:
    kept = list(_survivors(text, previous))
    try:
        return _fill(text, kept, mend=False) if kept else _mended(text)
    except SyntaxError:
        pass
    try:
        blocks = _fill(text, _clear_of_edits(kept, len(text)), mend=True)
    except SyntaxError:
        blocks = _mended(text)
    return list(_reusing(blocks, dict(kept)))


def _reusing(blocks: list[Block], kept: dict[int, Block]) -> Iterator[Block]:
    """What came out the same keeps its old block, and with it all that is known of it."""
    start = 0
    for new in blocks:
        old = kept.get(start, new)
        is_same = (old.text, old.member_of, old.is_head) == (new.text, new.member_of, new.is_head)
        yield old if is_same and not new.fault else new
        start += len(new.text)


def _survivors(text: str, previous: Sequence[Block]) -> Iterator[_Placed]:
    position, reach = 0, _LONGEST_INSERTION
    for block in previous:
        source, start = block.text, position
        size = len(source)
        if not text.startswith(source, position):
            start = text.find(source, position, position + reach + size)
        starts_line = start == position or text[start - 1 : start] == "\n"
        ends_line = source[-1:] == "\n" or start + size == len(text)
        if start >= 0 and starts_line and ends_line and block.nodes and not block.fault:
            yield start, block
            position, reach = start + size, _LONGEST_INSERTION
        else:
            reach += size


def _clear_of_edits(kept: list[_Placed], end: int) -> list[_Placed]:
    """Only the whole top-level statements that touch no changed text."""
    statements: list[list[_Placed]] = []
    for placed in kept:
        if statements and _continues(statements[-1][-1], placed):
            statements[-1].append(placed)
        else:
            statements.append([placed])
    starts = {end} | {group[0][0] for group in statements if not _is_member(group[0][1])}
    ends = {0} | {start + len(block.text) for start, block in kept}
    return [
        placed
        for group in statements
        if group[0][0] in starts & ends and group[-1][0] + len(group[-1][1].text) in starts
        for placed in group
    ]


def _is_member(block: Block) -> bool:
    return block.member_of is not None and not block.is_head


def _continues(earlier: _Placed, later: _Placed) -> bool:
    adjacent = earlier[0] + len(earlier[1].text) == later[0]
    return adjacent and _is_member(later[1]) and later[1].member_of == earlier[1].member_of


def _fill(text: str, kept: list[_Placed], *, mend: bool) -> list[Block]:
    blocks: list[Block] = []
    position = 0
    for start, block in [*kept, (len(text), None)]:
        if start > position:
            gap = text[position:start]
            if not mend:
                stays_open = _stays_open(text, position, start, kept)
                blocks += _parsed(gap, blocks[-1].member_of if blocks else None, stays_open)
            elif gap.count('"""') % 2 or gap.count("'''") % 2:
                raise SyntaxError("a string may run on into the blocks that follow")
            else:
                blocks += _mended(gap)
        if block:
            blocks.append(block)
            position = start + len(block.text)
    owner = None
    for block in blocks:
        if block.member_of != owner and _is_member(block):
            raise SyntaxError("a statement has lost its class")
        owner = block.member_of
    return blocks


def _stays_open(text: str, start: int, end: int, kept: list[_Placed]) -> bool:
    """Whether the only changed text opens a string that nothing after it can be meant to close."""
    for quote in ('"""', "'''"):
        if text.count(quote, start, end) % 2:
            at = text.find(quote, end)
            before = text[text.rfind("\n", 0, at) + 1 : at] if at >= 0 else ""
            is_alone = sum(len(block.text) for _, block in kept) == len(text) - (end - start)
            return is_alone and not re.search("[#'\"]", before)
    return False


def _parsed(text: str, open_class: tuple[str, str] | None, stays_open: bool) -> list[Block]:
    header = f"class {open_class[0]}:\n" if open_class and text[0] in " \t" else ""
    text = header + text
    recovered = recover(text, attempts=1) if stays_open else Recovered(parse_text(text))
    if not recovered.tree or (recovered.fault and recovered.fault.msg != OPEN_STRING):
        raise SyntaxError("it may parse together with the blocks around it")
    blocks = list(_cut(text, recovered.tree, continues_class=bool(header)))
    if recovered.fault:
        _mark_faults(blocks, recovered)
    if not blocks[0].nodes:
        raise SyntaxError("comments belong to the block before them")
    return [bind(block) for block in blocks]


def _mended(text: str) -> list[Block]:
    recovered = recover(text)
    if recovered.tree:
        blocks = list(_cut(text, recovered.tree))
    elif starts := [match.start() for match in _STATEMENT_START.finditer(text, 1)]:
        middle = starts[len(starts) // 2]
        return _mended(text[:middle]) + _mended(text[middle:])
    else:
        blocks = [Block(text, [], 1)]
    if recovered.fault:
        _mark_faults(blocks, recovered)
    return [bind(block) for block in blocks]


def _mark_faults(blocks: list[Block], recovered: Recovered) -> None:
    assert recovered.fault
    for block in blocks:
        lines = range(block.origin, block.origin + block.line_count + (block is blocks[-1]))
        lost = [number - block.origin + 1 for number in recovered.lost_lines if number in lines]
        if lost or not recovered.tree:
            text = " ".join(map(block.document.line, lost)) if recovered.tree else block.text
            block.unparsed_words = frozenset({"_", *WORD.findall(text)})
            line = (recovered.fault.lineno or 1) - block.origin + 1
            is_here = 1 <= line <= len(lines)
            place = (line, recovered.fault.offset or 1) if is_here else (min(lost, default=1), 1)
            message = recovered.fault.msg if is_here else "invalid syntax"
            block.fault = SyntaxError(re.sub(r" \(?(detected at|on) line \d+\)?", "", message))
            block.fault.lineno, block.fault.offset = place


def _cut(text: str, tree: ast.Module, *, continues_class: bool = False) -> Iterator[Block]:
    """With `continues_class`, the first line is a stand-in for a class that began earlier."""
    document = Document("", text)
    parts: list[tuple[int, list[ast.stmt], tuple[str, str] | None, bool]] = []
    for group in _line_groups(tree.body):
        node, goes_on = group[0], continues_class and not parts
        if isinstance(node, ast.ClassDef) and (goes_on or _is_long(node, document)):
            line = document.line(first_line(node.body[0]))
            member_of = node.name, line[: len(line) - len(line.lstrip())]
            for index, members in enumerate(_line_groups(node.body)):
                is_head = not index and not goes_on
                part = _class_with(node, members, is_head)
                parts.append(
                    (first_line(part if is_head else members[0]), [part], member_of, is_head)
                )
        else:
            parts.append((first_line(node), group, None, False))
    parts = parts or [(1, [], None, False)]
    origins = [1 + continues_class, *(part[0] for part in parts[1:]), len(document.line_starts) + 1]
    for (_, nodes, owner, is_head), (origin, stop) in zip(parts, pairwise(origins), strict=True):
        source = text[document.line_start(origin) : document.line_start(stop)]
        yield Block(source, nodes, origin, owner, is_head)


def _is_long(node: ast.ClassDef, document: Document) -> bool:
    first = node.body[0]
    starts_line = not document.line(first.lineno).encode()[: first.col_offset].strip()
    is_generic = bool(getattr(node, "type_params", None))
    return last_line(node) - node.lineno > _LONG_CLASS_LINES and starts_line and not is_generic


def _class_with(node: ast.ClassDef, body: list[ast.stmt], is_head: bool) -> ast.ClassDef:
    part = ast.ClassDef(**{name: getattr(node, name) for name in node._fields})
    part.body = body
    if not is_head:
        part.bases, part.keywords, part.decorator_list = [], [], []
    ast.copy_location(part, node)
    part.end_lineno, part.end_col_offset = body[-1].end_lineno, body[-1].end_col_offset
    return part


def _line_groups(statements: list[ast.stmt]) -> list[list[ast.stmt]]:
    """Statements that share a line stay together."""
    groups: list[list[ast.stmt]] = []
    for statement in statements:
        if groups and last_line(groups[-1][-1]) >= first_line(statement):
            groups[-1].append(statement)
        else:
            groups.append([statement])
    return groups
