"""Add tests to a module's test file, after what is there."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from posixpath import dirname

from surehand.context import Context
from surehand.runner.launch import Launcher, collected_files
from surehand.runner.location import file_for
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Run, run_tests
from surehand.syntax.imports import Import, with_imports
from surehand.syntax.nodes import first_line, is_main_guard
from surehand.syntax.parsing import parse
from surehand.testgen.testfile.formatting import formatted
from surehand.testgen.testfile.rendering import Renderer, Story
from surehand.testgen.testfile.spelling import Speller
from surehand.testgen.vocabulary import Namespace
from surehand.workspace.document import Document
from surehand.workspace.edits import FileChange
from surehand.workspace.interpreter import find_interpreter
from surehand.workspace.outcome import Check, counted
from surehand.workspace.snapshot import Snapshot

_SECONDS = 180
_HASH_SEEDS: dict[int, dict[str, str]] = {1: {"TZ": "XXX-13:47"}, 2: {}}
_BARE_IMPORT = re.compile(r"^from [\w.]+ import \w+,[\w, ]+(?=\r?$)", re.MULTILINE)
_TEST_CASE = re.compile(r"^class \w+\(.*TestCase\)", re.MULTILINE)
_TEST_FUNCTION = re.compile(r"^(?:async )?def test|^class Test\w*(?:\(\))?:", re.MULTILINE)


@dataclass(frozen=True)
class NewTests:
    """Tests that a proposal adds. `passing` is a check for the gate."""

    path: str
    names: tuple[str, ...]
    source: str

    def passing(self, context: Context, after: Snapshot) -> Iterator[Check]:
        context.control.progress("Running the new tests twice")
        with Scratch(after, context.settings, context.control) as scratch:
            # Two runs at once could both want the project's one test database.
            at_once = 1 if scratch.launcher.has_set_up(self.path) else 2
            with ThreadPoolExecutor(at_once) as pool:
                runs = list(pool.map(partial(self.run_alone, scratch), _HASH_SEEDS))
        yield self.verdict(runs)

    def run_alone(self, scratch: Scratch, seed: int) -> Run:
        """Run only these tests, under guard. Each seed has a time zone of its own."""
        return run_tests(
            scratch, [self.path], seconds=_SECONDS, names=self.names, sources=[self.source],
            hash_seed=seed, guarded=True, variables=_HASH_SEEDS[seed],
        )  # fmt: skip

    def verdict(self, runs: Sequence[Run]) -> Check:
        fault = next(filter(None, map(self._fault, runs)), "")
        detail = f"{counted(len(runs[0].passed), 'case')}, under two hash seeds and time zones"
        return Check("the new tests pass", not fault, fault or detail)

    def _fault(self, run: Run) -> str:
        if failed := sorted(run.failed):
            return f"{', '.join(failed)} failed: {run.results[failed[0]].error}{run.advice}"
        passed = {word for test in run.passed for word in re.findall(r"\w+", test)}
        missing = next((name for name in self.names if name not in passed), None)
        return run.problem or (f"{missing} did not run." if missing else "")


class Destination:
    """The test file of one module, whether it exists or not."""

    def __init__(self, context: Context, home: Namespace) -> None:
        self._context, self._home = context, home
        snapshot = context.snapshot
        launcher = Launcher(snapshot, find_interpreter(snapshot.root, context.settings.python))
        self.path = file_for(snapshot, launcher, home.document.path)
        self._runner = launcher.launch_for(self.path).runner
        self._is_new = not snapshot.exists(self.path)
        self._document = Document(self.path, "") if self._is_new else snapshot.read(self.path)
        self._tree = parse(self._document)
        others = [] if self._document.text.strip() else collected_files(snapshot)
        others = sorted(others, key=lambda path: dirname(path) != dirname(self.path))[:5]
        self._models = [d for d in (self._document, *snapshot.readable(others)) if d.text.strip()]

    @cached_property
    def uses_unittest(self) -> bool:
        text = "\n".join(each.text for each in self._models)
        if self._runner != "pytest":
            return True
        return len(_TEST_CASE.findall(text)) > len(_TEST_FUNCTION.findall(text))

    def has(self, name: str) -> bool:
        return bool(re.search(rf"(?:def|class) {name}\b", self._document.text))

    def adding(
        self, title: str, stories: Sequence[Story], variables: Mapping[str, str] | None = None
    ) -> tuple[FileChange, NewTests]:
        """`title` names the class, where tests need one. The module's import needs `variables`."""
        vocabulary, snapshot = self._home.vocabulary, self._context.snapshot
        speller = Speller(vocabulary, None if self._is_new else vocabulary.namespace(self.path))
        fixtures = {name for story in stories for name in story.examples[0].fixtures}
        is_unittest = self.uses_unittest and fixtures <= {"db", "tmp_path"}
        renderer = Renderer(speller, vocabulary.imports, unittest=is_unittest)
        code = "\n".join(map(renderer.render, stories))
        speller.locals = ()
        if is_unittest:
            base = speller.spell(self._base(needs_database="db" in fixtures))
            code = f"class {self._class_name(title)}({base}):\n{textwrap.indent(code, '    ')}"
        own = {self._home.module.partition(".")[0], "tests"}
        if variables:
            speller.import_under(variables, own)
        like = self._models[0] if self._models else self._home.document
        text = self._with_code(formatted("\n\n".join([*speller.preamble, code]), snapshot, like))
        imported = with_imports(replace(self._document, text=text), speller.added, own)
        text = self._with_wrapped_imports(imported, like)
        if self._is_new:
            change = FileChange.create(self.path, like.styled(text))
        else:
            change = FileChange.rewrite(self._document, text)
        names = tuple(story.name for story in stories)
        return change, NewTests(self.path, names, self._home.document.path)

    def _base(self, *, needs_database: bool) -> Import:
        """Return the `TestCase` that the file has, if that will do."""
        django, plain = Import("django.test", "TestCase"), Import("unittest", "TestCase")
        tests = None if self._is_new else self._home.vocabulary.namespace(self.path)
        own = tests.bound.get("TestCase") if tests else None
        if not (needs_database or self._runner == "django" or own == django):
            return plain
        return replace(django, alias="DjangoTestCase") if own == plain else django

    def _with_wrapped_imports(self, document: Document, like: Document) -> str:
        """Of the lines that we have made longer. The user's own stay as they are."""
        text = document.text
        for line in _BARE_IMPORT.findall(text):
            if line not in self._document.text:
                wrapped = formatted(line, self._context.snapshot, like).rstrip()
                text = text.replace(line, document.styled(wrapped), 1)
        return text

    def _class_name(self, title: str) -> str:
        name = "Test" + "".join(
            word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", title)
        )
        while self.has(name):
            name += "Further"
        return name

    def _with_code(self, code: str) -> str:
        document, last = self._document, self._tree.body[-1] if self._tree.body else None
        if last and is_main_guard(last):
            at = document.line_start(first_line(last))
            return document.text[:at] + document.styled(code + "\n\n") + document.text[at:]
        ends = document.text[len(document.text.rstrip()) :].count(document.newline)
        gap = "\n" * max(3 - ends, 0) if document.text else ""
        return document.text + document.styled(gap + code)
