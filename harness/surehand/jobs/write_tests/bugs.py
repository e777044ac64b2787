"""Behaviour that looks like a bug. It is reported, and never written down as a test."""

from __future__ import annotations

import ast
import doctest
from collections.abc import Iterator
from dataclasses import replace

from surehand.runner.calls import Call, Observation, names_in
from surehand.syntax.nodes import last_name
from surehand.syntax.parsing import expression
from surehand.testgen.call_examples import examples_in
from surehand.testgen.input_mutation import literal
from surehand.testgen.search import Case, Search, path_of
from surehand.testgen.stand_ins import is_stand_in
from surehand.testgen.subject import HISTORY, RECEIVER, is_pin
from surehand.workspace.outcome import Finding

_LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
_MOST_CRASHES = 3


def with_documented_errors(search: Search, case: Case) -> Case:
    """An error that the docstring names is meant, whoever raises it."""
    seen, docstring = case.seen, ast.get_docstring(search.subject.node) or ""
    if seen.kind == "raised" and seen.error in docstring and _fits(search, case):
        return replace(case, seen=replace(seen, on_purpose=True))
    return case


def crashes(search: Search, cases: list[Case]) -> list[Finding]:
    """Errors that nobody raised on purpose, on inputs that fit the annotations."""
    subject, document = search.subject, search.home.document
    first: dict[str, Case] = {}
    for case in cases:
        if case.seen.kind == "raised" and not case.seen.on_purpose and _fits(search, case):
            first.setdefault(case.seen.error, case)
    shown = list(first.values())[:_MOST_CRASHES]
    calls = [subject.call(case.inputs, inline=True) for case in shown]
    findings = []
    for call, seen in zip(calls, search.caller.observe(calls, imports=search.imports), strict=True):
        if seen.kind == "raised":
            setup = "".join(f"{name} = {value}; " for name, value in call.arrange if name)
            message = f"`{setup}{call.act}` raises {seen.error}: {seen.detail.rstrip('.')}."
            findings.append(
                document.line_finding(seen.line or subject.node.lineno, "crash", message)
            )
    return findings


def _fits(search: Search, case: Case) -> bool:
    annotations = {p.name: p.annotation for p in search.subject.signature}
    # What a stand-in, a fixture or an unsaved model lacks is no fault of the function.
    around = search.home.vocabulary.surroundings
    partial = {*search.home.vocabulary.fixtures, *(model.name for model in around.models)}
    if case.needs_pins or (around.libraries and RECEIVER in dict(case.inputs)):
        return False
    if any(is_pin(n) or is_stand_in(s) or names_in(s) & partial for n, s in case.inputs):
        return False
    return all(
        name == RECEIVER
        or (
            name != HISTORY
            and (kind := annotations[name])
            and not {"Any", "object", "Callable"} & set(map(last_name, ast.walk(kind)))
            and source in search.fitting[name]
            and not source.startswith("float(")
        )
        for name, source in case.inputs
    )


def broken_doctests(search: Search) -> Iterator[tuple[Finding, frozenset[int]]]:
    """Each example that the function disagrees with, and the way that it took through it."""
    subject, document, earlier = search.subject, search.home.document, list[tuple[str, str]]()
    for example in examples_in(subject.node):
        source = example.source.strip()
        if not expression(source) or not example.want:
            earlier.append(("", example.source))
            continue
        if f"{subject.called_as}(" in source and not example.options.get(doctest.SKIP):
            call = Call(f"repr((\n{source}\n))", tuple(earlier))
            (seen,) = search.caller.observe([call], search.variant, imports=search.imports)
            if got := _disagreement(example, seen):
                line = subject.node.body[0].lineno + example.lineno
                wanted = (example.exc_msg or example.want).strip()
                message = (
                    f"The doctest says that `{source}` gives `{wanted}`, but it gives `{got}`."
                )
                yield document.line_finding(line, "doctest", message), path_of(seen)
        earlier.append(("", example.source) if not example.exc_msg else ("", "pass"))


def _disagreement(example: doctest.Example, seen: Observation) -> str:
    """What it gave instead, if anything."""
    if seen.kind == "raised":  # a NameError means that the example needs a set-up of its own
        is_expected = seen.error in (example.exc_msg or "") or seen.error == "NameError"
        return "" if is_expected else seen.error
    shown = literal(seen.facts[0].expected) if seen.kind == "returned" and seen.facts else None
    if not isinstance(shown, str):
        return ""
    got = seen.printed + ("" if shown == "None" else shown)
    same_value = literal(got) is not ... and literal(got) == literal(example.want.strip())
    matches = doctest.OutputChecker().check_output(example.want, got + "\n", _LENIENT)
    return "" if same_value or matches else got.strip() or "None"
