"""Read a pasted traceback: the error, and the frames that are the project's own."""

from __future__ import annotations

import re
from dataclasses import dataclass

from surehand.syntax.nodes import last_line
from surehand.syntax.targets import Definition, definitions
from surehand.testgen.subject import is_callable_form
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Failure, Refusal
from surehand.workspace.snapshot import Snapshot

# Python's own form, and pytest's short and long ones.
_FRAME = re.compile(
    r'File "([^"\n]+\.py)", line (\d{1,9})(?:, in (\S+))?|^(\S+\.py):(\d{1,9}):(?: in (\S+))?', re.M
)
_ERROR = re.compile(r"^(?:E +|[ |]*)(?:\w+\.)*([A-Z]\w*)(?:: (.*)|[ \t\r]*$)", re.M)
_CHAINED = re.compile(r"During handling of the above|The above exception was the direct cause")


@dataclass(frozen=True)
class Traceback:
    error: str  # the class, without its module
    message: str
    functions: tuple[Definition, ...]  # the project's, innermost first and without the tests
    line: int  # where the first of them failed
    test: str | None  # the id of the test that it came from

    def __str__(self) -> str:
        return f"{self.error}: {self.message}".rstrip(": ")

    @classmethod
    def read(cls, snapshot: Snapshot, text: str) -> Traceback:
        text = _CHAINED.split(text)[-1]
        errors, matches = _ERROR.findall(text), list(_FRAME.finditer(text))
        if not errors or not matches:
            raise Failure("That is no traceback. Paste it whole, down to the line with the error.")
        # A message of several lines can hold more such lines.
        error, message = next(
            (e for e in errors if e[0].endswith(("Error", "Exception"))), errors[0]
        )
        frames = []
        for match in reversed(matches):
            file, line, name = (match[n] or match[n + 3] for n in (1, 2, 3))
            if frame := _frame(snapshot, file, int(line), name):
                frames.append(frame)
        own = [(each, line) for each, line in frames if not is_test_file(each.document.path)]
        tests = [
            f"{each.document.path}::{each.name.replace('.', '::')}"
            for each, _ in frames
            if is_test_file(each.document.path) and each.node.name.startswith("test")
        ]
        if not own and not tests:
            raise Refusal("No frame of that traceback is in a function of this project.")
        functions = tuple({each.target: each for each, _ in own}.values())
        return cls(
            error, message.strip(), functions, own[0][1] if own else 0, next(iter(tests), None)
        )


def _frame(
    snapshot: Snapshot, file: str, line: int, name: str | None
) -> tuple[Definition, int] | None:
    """The traceback may come from another machine, or from before lines moved."""
    file = "/" + file.replace("\\", "/")
    installed = re.split(r"/(?:site|dist)-packages(?=/)", file)
    if re.search(r"/lib/python[\d.]*/", file, re.I) and not installed[1:]:
        return None
    fitting = [
        path
        for path in snapshot.python_files()
        if (f"/{path}".endswith(installed[-1]) if installed[1:] else _share_an_end(file, path))
    ]
    for document in snapshot.readable(
        sorted(fitting, key=lambda p: (not file.endswith(p), -len(p)))
    ):
        functions = list(filter(is_callable_form, definitions(document)))
        around = [each for each in functions if each.first_line <= line <= last_line(each.node)]
        if around and (
            not name or name[0] == "<" or f"def {name}(" in document.source(around[-1].node)
        ):
            return around[-1], line
        if len(named := [each for each in functions if each.node.name == name]) == 1:
            return named[0], 0
    return None


def _share_an_end(file: str, path: str) -> bool:
    return file.endswith(f"/{path.removeprefix('src/')}") or f"/{path}".endswith(file)
