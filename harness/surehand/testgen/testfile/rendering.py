"""One test as source: arrange, act, assert."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from surehand.runner.calls import Call, Fact, Observation, names_in
from surehand.syntax.imports import Import
from surehand.testgen.input_mutation import literal
from surehand.testgen.stand_ins import is_stand_in
from surehand.testgen.testfile.spelling import Speller

_PLAIN_WORDS = re.compile(r"[A-Za-z][\w ,:'`-]*\w")
_HELPERS = {"islice": Import("itertools", "islice"), "asyncio": Import("asyncio")}
_COLLECT = "async def collect(stream):\n    return [item async for item in stream]"
_TINY = re.compile(r"\de-\d")
_LIBRARY_HELPERS = {
    "frame": Import("pandas.testing", "assert_frame_equal"),
    "series": Import("pandas.testing", "assert_series_equal"),
    "array": Import("numpy.testing", "assert_array_equal"),
    "allclose": Import("numpy.testing", "assert_allclose"),
}
_UNITTEST = {"==": "Equal", "is": "Is", "approx": "AlmostEqual", "isinstance": "IsInstance"}


@dataclass(frozen=True)
class Example:
    """A call, with just what a test of it asserts. A fact with no `expected` must be true."""

    call: Call
    seen: Observation
    fixtures: tuple[str, ...] = ()

    @property
    def facts(self) -> tuple[Fact, ...]:
        return (*self.seen.facts, *self.seen.changes)

    @property
    def shape(self) -> object:
        """Examples of one shape can be rows of one table."""
        if len(self.facts) != 1 or self.seen.printed:
            return self
        fact, variables = self.facts[0], {variable for variable, _ in self.call.arrange}
        if fact.relation.startswith("called") or self._is_live(fact.expected, variables - {""}):
            return self
        lines = tuple(
            source if not variable or self._is_live(source, ()) else variable
            for variable, source in self.call.arrange
        )
        return self.call.act, lines, self.seen.wrapper, fact.subject, fact.relation

    def _is_live(self, source: str, variables: Iterable[str]) -> bool:
        """Whether a value must be made inside the test, and so cannot be in a table."""
        has_set_up = self.fixtures or any(s.startswith("with ") for _, s in self.call.arrange)
        if has_set_up and literal(source) is ...:
            return True
        return is_stand_in(source) or not names_in(source).isdisjoint(variables)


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
        self._is_tiny = False  # Whether the story being written expects a tiny float.

    def render(self, story: Story) -> str:
        first = story.examples[0]
        self._is_tiny = any(_TINY.search(f.expected) for e in story.examples for f in e.facts)
        variables = {variable for variable, _ in first.call.arrange}
        self._speller.locals = {*variables, *first.fixtures}
        rows = [self._cells(example) for example in story.examples]
        columns = [key for key in rows[0] if len({row[key] for row in rows}) > 1]
        contexts, arrange = [], []
        if has_folder := self._unittest and "tmp_path" in first.fixtures:
            folder = self._speller.spell(Import("tempfile", "TemporaryDirectory"))
            contexts.append(f"{folder}() as folder")
            steps = [each for each in first.call.arrange if not each[1].startswith("with ")]
            if "tmp_path" in repr((steps, first.call.act, first.facts)):
                path = self._speller.spell(Import("pathlib", "Path"))
                arrange.append(f"tmp_path = {path}(folder)")
        for variable, source in first.call.arrange:
            if not variable and source.startswith("with "):
                context = self._input(f"{source}: pass")[5:].rpartition(":")[0]
                contexts.append(context.replace("=tmp_path", "=folder") if has_folder else context)
            elif variable not in columns and not (
                source in first.fixtures and variable in ("", source)
            ):
                arrange.append(
                    f"{variable} = {rows[0][variable]}" if variable else self._input(source)
                )
        arrange += [_COLLECT] if "collect(" in first.seen.wrapper else []
        sections = {"Arrange": arrange} if arrange else {}
        if columns and not arrange:
            sections["Arrange: one row of the table"] = []
        sections |= self._act_and_assert(first, is_tabled="expected" in columns)
        body = "\n\n".join("\n".join([f"# {title}", *lines]) for title, lines in sections.items())
        if contexts:
            body = f"with {', '.join(contexts)}:\n{textwrap.indent(body, '    ')}"
        taken = [*columns, *first.fixtures, *["capsys"] * bool(first.seen.printed)]
        header = f"def {story.name}({'self' if self._unittest else ', '.join(taken)}):\n"
        return self._table(columns, rows) + header + textwrap.indent(body, "    ") + "\n"

    def _cells(self, example: Example) -> dict[str, str]:
        cells = {name: self._input(source) for name, source in example.call.arrange if name}
        for fact in example.facts if len(example.facts) == 1 else ():
            if fact.expected and not fact.relation.startswith("called"):  # arguments are no value
                cells["expected"] = self._expected(fact.expected, example.seen)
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
        facts = list(example.facts)
        if seen.printed and self._unittest:
            catcher = self._speller.spell(Import("contextlib", "redirect_stdout"))
            stream = self._speller.spell(Import("io", "StringIO"))
            acting = [f"with {catcher}({stream}()) as printed:", f"    {acting[0]}"]
            facts.append(Fact("printed.getvalue()", "==", repr(seen.printed)))
        elif seen.printed:
            facts.append(Fact("capsys.readouterr().out", "==", repr(seen.printed)))
        return {"Act": acting, "Assert": [self._assertion(fact, seen, is_tabled) for fact in facts]}

    def _raises(self, seen: Observation) -> str:
        error, phrase = self._expected(seen.error, seen), phrase_of(seen.detail)
        if self._unittest:
            method = (
                f"assertRaisesRegex({error}, {phrase!r})" if phrase else f"assertRaises({error})"
            )
            return f"self.{method}"
        return f"{self._module('pytest')}.raises({error}{f', match={phrase!r}' if phrase else ''})"

    def _assertion(self, fact: Fact, seen: Observation, is_tabled: bool) -> str:
        subject, relation = self._expected(fact.subject, seen), fact.relation
        if not fact.expected:
            return f"self.assertTrue({subject})" if self._unittest else f"assert {subject}"
        if relation in ("called", "called once"):
            method = f"assert_{relation.replace(' ', '_')}_with"
            return self._expected(f"{fact.subject}.{method}{fact.expected}", seen)
        expected = "expected" if is_tabled else self._expected(fact.expected, seen)
        if relation in _LIBRARY_HELPERS:
            return f"{self._speller.spell(_LIBRARY_HELPERS[relation])}({subject}, {expected})"
        if self._unittest:
            is_nested = relation == "approx" and expected[0] in "[({"
            delta = ""
            if relation == "approx" and not is_nested and 0 < abs(float(fact.expected)) < 0.01:
                delta = f", delta={abs(float(fact.expected)) * 1e-6:.0e}"
            method = _UNITTEST["==" if is_nested else relation]
            return f"self.assert{method}({subject}, {expected}{delta})"
        if relation == "approx":
            # By default, `approx` takes any number below 1e-12 for zero.
            tolerance = ", rel=1e-6, abs=0" if self._is_tiny else ""
            return f"assert {subject} == {self._module('pytest')}.approx({expected}{tolerance})"
        if relation == "isinstance":
            return f"assert isinstance({subject}, {expected})"
        return f"assert {subject} {relation} {expected}"

    def _input(self, source: str) -> str:
        return self._speller.respelt(source, {**_HELPERS, **self._meanings})

    def _expected(self, source: str, seen: Observation) -> str:
        imports = (
            Import(module, None, name[3:])
            if name.startswith("as ")
            else Import(module, name or None)
            for module, name in seen.needs
        )
        needs = {each.binds: each for each in imports}
        return self._speller.respelt(source, {**self._meanings, **needs})

    def _module(self, name: str) -> str:
        return self._speller.spell(Import(name))
