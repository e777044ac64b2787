"""From what the user pointed at to an occurrence, in the index of its word."""

from __future__ import annotations

import keyword

from surehand.semantic.doctests import Examples
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.collect import collect
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.symbols import Occurrence
from surehand.syntax.targets import Target
from surehand.syntax.words import WORD, normal, word_at
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Choice, Question, Refusal


def select(model: SemanticModel, written: str) -> Selection:
    target = Target.parse(model.snapshot, written)
    if target.path and target.position:
        return _at(model, target.path, *target.position)
    if not target.name:
        raise Refusal(f"Say what to rename in it, as in {target.path}::name.")
    if not all(WORD.fullmatch(part) for part in target.name.split(".")):
        raise Refusal(f"`{target.name}` is not a name. Give path.py::name or path.py:LINE:COLUMN.")
    return _named(model, target.path, normal(target.name))


def _at(model: SemanticModel, path: str, line: int, column: int) -> Selection:
    document = model.snapshot.read(path)
    span = word_at(document.text, document.offset(line, column))
    word = normal(document.text[slice(*span)]) if span else ""
    if not span or keyword.iskeyword(word):
        raise Refusal(f"There is no name at {path}:{line}:{column}.")
    if local := _local(model, path, word, span[0]):
        return local
    index = everywhere(model, word, path)
    found = index.places.get((path, span[0]))
    if (
        found
        and found.role != "key"
        and found.symbols
        and (found.role != "attribute" or index.is_defined(found))
    ):
        return Selection(index, [found])
    if found and found.role == "attribute":
        members = [each for each in _definitions(index) if not each.symbols[0].is_local]
        if members:
            return _only(index, members, f"The type behind `.{word}` at {path}:{line} is unknown.")
    if found and found.is_code:
        raise Refusal(
            f"No definition of `{word}` at {path}:{line} is found in the project. "
            "Start the rename from its definition."
        )
    raise Refusal(f"`{word}` at {path}:{line} is text, not a name that the code refers to.")


def _local(model: SemanticModel, path: str, word: str, offset: int) -> Selection | None:
    """A local variable needs no other file, however common its name."""
    if is_python(path):
        index = collect(model, word, [path], is_partial=True)
        found = index.places.get((path, offset))
        if found and found.symbols and (selection := Selection(index, [found])).is_local:
            return selection
    return None


def everywhere(model: SemanticModel, word: str, path: str | None = None) -> WordIndex:
    """Index the word in the whole project. The target's file counts even if git ignores it."""
    model.control.progress(f"Finding the uses of `{word}`")
    return collect(model, word, dict.fromkeys(filter(None, [*model.texts.mentioning(word), path])))


def _definitions(index: WordIndex) -> list[Occurrence]:
    return [each for each in index.occurrences if each.defines and each.symbols]


def _named(model: SemanticModel, path: str | None, name: str) -> Selection:
    if path:
        model.snapshot.read(path)
    index = everywhere(model, name.rpartition(".")[2], path)

    def label(each: Occurrence) -> str:
        return each.symbols[0]._replace(name=index.word).label

    def rank(each: Occurrence) -> tuple[bool, ...]:
        """The project's own code hides its tests, and an exact name hides a member or a local."""
        symbol = each.symbols[0]
        is_inner = not symbol.is_global and not symbol.owner
        is_example = isinstance(symbol.module, Examples)
        return is_example, is_inner, is_test_file(each.path), label(each) != name

    matches = [
        each
        for each in _definitions(index)
        if path in (None, each.path) and f".{label(each)}".endswith(f".{name}")
    ]
    if not matches:
        imported = (each for each in index.occurrences if each.path == path and each.role == "name")
        matches = [each for each in imported if name == index.word and each.symbols][:1]
    if not matches:
        raise Refusal(f"There is no definition of `{name}` in {path or 'the project'}.")
    best = min(map(rank, matches))
    selection = _only(index, [each for each in matches if rank(each) == best], "")
    found = selection.definition
    return (selection.is_local and _local(model, found.path, index.word, found.start)) or selection


def _only(index: WordIndex, definitions: list[Occurrence], preamble: str) -> Selection:
    groups: dict[object, Occurrence] = {}
    for each in definitions:
        groups.setdefault(index.groups.root(each), each)
    if len(groups) == 1:
        return Selection(index, groups.values())
    choices = []
    for each in groups.values():
        document = index.model.snapshot.read(each.path)
        line, column = document.position(each.start)
        target = f"{each.path}:{line}:{column}"
        reason = f"{each.symbols[0].label}: {document.line(line).strip()}"
        choices.append(Choice(target, reason, {"target": target}))
    question = f"`{index.word}` is defined in {len(groups)} places. Which one do you mean?"
    raise Question(f"{preamble} {question}".strip(), choices=choices)
