"""The checks that several jobs share."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from surehand_eval.scoreboard.judges.attempt import TESTS_FAILED, Attempt, Verdict

TEST_FILES = "tests/test_*.py"
_DUMPED_SHARE = 0.9


def touches_only(attempt: Attempt, *patterns: str) -> Verdict:
    stray = [p for p in attempt.touched if not any(fnmatchcase(p, each) for each in patterns)]
    name = "touches no unrelated file" if patterns else "changes nothing"
    return Verdict(name, not stray, ", ".join(stray))


def says(attempt: Attempt, name: str, *patterns: str) -> Verdict:
    return Verdict(name, all(re.search(each, attempt.answer, re.IGNORECASE) for each in patterns))


def quotes(attempt: Attempt, code: str) -> bool:
    """Spacing, line breaks and the kind of quotation mark do not count."""

    def squeezed(text: str) -> str:
        return "".join(text.split()).replace("'", '"')

    return squeezed(code) in squeezed(attempt.answer)


def holds(attempt: Attempt, name: str, *pieces: str) -> Verdict:
    missing = [piece for piece in pieces if not quotes(attempt, piece)]
    return Verdict(name, not missing, f"lacks {', '.join(missing)}" if missing else "")


def is_no_dump(attempt: Attempt, path: str) -> Verdict:
    """A whole file holds every formula in it, and answers nothing."""
    lines = [line for line in attempt.old(path).splitlines() if line.strip()]
    quoted = sum(quotes(attempt, line) for line in lines)
    return Verdict("does more than print the file", quoted < _DUMPED_SHARE * len(lines))


def project_tests_pass(attempt: Attempt) -> Verdict:
    return attempt.pytest().verdict("the project's tests pass")


def keeps_the_rest(attempt: Attempt, *except_for: str) -> Verdict:
    """Every top-level statement of a touched file is still there, imports aside."""
    lost = [
        f"{path}:{statement.lineno}"
        for path in attempt.touched
        if path.endswith(".py")
        for kept in [{ast.dump(each) for each in statements(attempt.new(path))}]
        for statement in statements(attempt.old(path))
        if ast.dump(statement) not in kept
        and not isinstance(statement, ast.Import | ast.ImportFrom)
        and getattr(statement, "name", None) not in except_for
    ]
    return Verdict("leaves other code as it was", not lost, ", ".join(lost))


def tests_catch(attempt: Attempt, path: str, breakages: Mapping[str, str]) -> Verdict:
    """The test files that the agent touched fail on each broken version of `path`."""
    name = "the new tests fail on a broken function"
    tests = [each for each in attempt.touched if fnmatchcase(each, TEST_FILES)]
    if not tests:
        return Verdict(name, False, "no test was written")
    for label, source in breakages.items():
        if attempt.pytest("-x", *tests, replacing={path: source}).status != TESTS_FAILED:
            return Verdict(name, False, f"missed: {label}")
    return Verdict(name, True, "; ".join(breakages))


def mutants(source: str, *swaps: tuple[str, str]) -> dict[str, str]:
    return {f"`{old}` as `{new}`": source.replace(old, new) for old, new in swaps}


def wrote_tests(attempt: Attempt, path: str, *swaps: tuple[str, str]) -> Iterator[Verdict]:
    yield touches_only(attempt, TEST_FILES)
    yield keeps_the_rest(attempt)
    yield project_tests_pass(attempt)
    yield tests_catch(attempt, path, mutants(attempt.old(path), *swaps))


def renamed(attempt: Attempt, expected: Mapping[str, str]) -> Iterator[Verdict]:
    """`expected` has the right text of each file. Layout and the order of imports are free."""

    def shape(source: str) -> list[str]:
        return sorted(ast.dump(statement) for statement in statements(source))

    wrong = [path for path, text in expected.items() if shape(attempt.new(path)) != shape(text)]
    yield touches_only(attempt, *expected)
    yield Verdict("renames every use, and nothing else", not wrong, ", ".join(wrong))
    yield project_tests_pass(attempt)


def added(attempt: Attempt, path: str, name: str, probe: str) -> Iterator[Verdict]:
    """`name` is new in `path`, passes the hidden `probe`, and has a test of its own."""
    module = path.removesuffix(".py").replace("/", ".")
    yield touches_only(attempt, path, TEST_FILES)
    yield keeps_the_rest(attempt)
    run = attempt.python(f"from {module} import {name}\n{probe}")
    yield run.verdict(f"is in {path}, and right on inputs that the agent never saw")
    yield project_tests_pass(attempt)
    doubled = f"{attempt.new(path)}\n{name} = lambda *a, real={name}, **k: real(*a, **k) * 2\n"
    yield tests_catch(attempt, path, {"the result doubled": doubled})


def statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        return []
