"""One test as source: arrange, act, assert."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from surehand.runner.calls import Call, Fact, Observation
from surehand.syntax.imports import Import
from surehand.testgen.testfile.spelling import Speller

_PLAIN_WORDS = re.compile(r"[A-Za-z][\w ,:'`-]*\w")
_HELPERS = {"islice": Import("itertools", "islice"), "asyncio": Import("asyncio")}
_COLLECT = "async def collect(stream):\n    return [item async for item in stream]"
_UNITTEST = {"==": "Equal", "is": "Is", "approx": "AlmostEqual", "isinstance": "IsInstance"}


@dataclass(frozen=True)
class Example:
    """A call, with just what a test of it asserts. A fact with no `expected` must be true."""

    call: Call
    seen: Observation

    @property
    def facts(self) -> tuple[Fact, ...]:
        return (*self.seen.facts, *self.seen.changes)

    @property
    def shape(self) -> object:
        """Examples of one shape can be rows of one table."""
        if len(self.facts) != 1 or self.seen.printed:
            return self
        variables = tuple(variable or source for variable, source in self.call.arrange)
        fact = self.facts[0]
        return self.call.act, variables, self.seen.wrapper, fact.subject, fact.relation


@dataclass(frozen=True)
class Story:
    """One test. With several examples, it is parametrized."""

    name: str
    examples: tuple[Example, ...]


def phrase_of(message: str) -> str:
    """The part of an error's message to match: words that need no escaping."""
    phrase: str = max(_PLAIN_WORDS.findall(message.partition(" at 0x")[0]), key=len, default="")
    return textwrap.shorten(phrase, 45, placeholder="") if " " in phrase else ""


class Renderer:
    def __init__(self, speller: Speller, meanings: Mapping[str, Import], *, unittest: bool) -> None:
        self._speller, self._meanings, self._unittest = speller, meanings, unittest

    def render(self, story: Story) -> str:
        first = story.examples[0]
        self._speller.locals = {variable for variable, _ in first.call.arrange}
        rows = [self._cells(example) for example in story.examples]
        columns = [key for key in rows[0] if len({row[key] for row in rows}) > 1]
        arrange = [
            f"{variable} = {rows[0][variable]}" if variable else self._input(source)
            for variable, source in first.call.arrange
            if variable not in columns
        ]
        arrange += [_COLLECT] if "collect(" in first.seen.wrapper else []
        sections = {"Arrange": arrange} if arrange else {}
        if columns and not arrange:
            sections["Arrange: one row of the table"] = []
        sections |= self._act_and_assert(first, is_tabled="expected" in columns)
        body = "\n\n".join("\n".join([f"# {title}", *lines]) for title, lines in sections.items())
        taken = ["self"] if self._unittest else [*columns, *["capsys"] * bool(first.seen.printed)]
        header = f"def {story.name}({', '.join(taken)}):\n"
        return self._table(columns, rows) + header + textwrap.indent(body, "    ") + "\n"

    def _cells(self, example: Example) -> dict[str, str]:
        cells = {name: self._input(source) for name, source in example.call.arrange if name}
        if len(example.facts) == 1 and example.facts[0].expected:
            cells["expected"] = self._expected(example.facts[0].expected, example.seen)
        return cells

    def _table(self, columns: list[str], rows: list[dict[str, str]]) -> str:
        if not columns:
            return ""
        form = "({})" if columns[1:] else "{}"
        cells = (form.format(", ".join(row[column] for column in columns)) for row in rows)
        names = repr(tuple(columns) if columns[1:] else columns[0])
        return f"@{self._module('pytest')}.mark.parametrize({names}, [{', '.join(cells)}])\n"

    def _act_and_assert(self, example: Example, *, is_tabled: bool) -> dict[str, list[str]]:
        seen = example.seen
        act = self._input(seen.wrapper.replace("{}", example.call.act))
        if seen.kind == "raised":
            return {"Act and Assert": [f"with {self._raises(seen)}:", f"    {act}"]}
        acting = [f"result = {act}" if seen.facts else act]
        facts = [
            Fact(
                f.subject, f.relation, "expected" if is_tabled else self._expected(f.expected, seen)
            )
            for f in example.facts
        ]
        if seen.printed and self._unittest:
            catcher = self._speller.spell(Import("contextlib", "redirect_stdout"))
            stream = self._speller.spell(Import("io", "StringIO"))
            acting = [f"with {catcher}({stream}()) as printed:", f"    {acting[0]}"]
            facts.append(Fact("printed.getvalue()", "==", repr(seen.printed)))
        elif seen.printed:
            facts.append(Fact("capsys.readouterr().out", "==", repr(seen.printed)))
        return {"Act": acting, "Assert": [line for fact in facts for line in self._assertion(fact)]}

    def _raises(self, seen: Observation) -> str:
        error, phrase = self._expected(seen.error, seen), phrase_of(seen.detail)
        if self._unittest:
            method = (
                f"assertRaisesRegex({error}, {phrase!r})" if phrase else f"assertRaises({error})"
            )
            return f"self.{method}"
        return f"{self._module('pytest')}.raises({error}{f', match={phrase!r}' if phrase else ''})"

    def _assertion(self, fact: Fact) -> Iterator[str]:
        subject, relation, expected = self._input(fact.subject), fact.relation, fact.expected
        if not expected:
            yield f"self.assertTrue({subject})" if self._unittest else f"assert {subject}"
        elif self._unittest:
            is_nested = relation == "approx" and expected[0] in "[({"
            yield f"self.assert{_UNITTEST['==' if is_nested else relation]}({subject}, {expected})"
        elif relation == "approx":
            yield f"assert {subject} == {self._module('pytest')}.approx({expected})"
        elif relation == "isinstance":
            yield f"assert isinstance({subject}, {expected})"
        else:
            yield f"assert {subject} {relation} {expected}"

    def _input(self, source: str) -> str:
        return self._speller.respelt(source, {**_HELPERS, **self._meanings})

    def _expected(self, source: str, seen: Observation) -> str:
        needs = {name: Import(module, name) for module, name in seen.needs}
        return self._speller.respelt(source, {**self._meanings, **needs})

    def _module(self, name: str) -> str:
        return self._speller.spell(Import(name))
