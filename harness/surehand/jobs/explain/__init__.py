"""Explain: what a function returns and raises, in its own code, with examples that were run."""

from __future__ import annotations

import ast
import textwrap
import time
from collections.abc import Iterator

from surehand.context import Context
from surehand.jobs.explain.exits import Exit, always_leaves, exits
from surehand.jobs.explain.remarks import remarks
from surehand.runner.calls import Caller, Fact
from surehand.runner.scratch import Scratch
from surehand.syntax.nodes import FunctionNode, decorator_names, own_nodes
from surehand.syntax.targets import Definition, find_definition
from surehand.testgen.search import Case, Search, why_no_result
from surehand.testgen.subject import Subject
from surehand.testgen.vocabulary import Namespace, Vocabulary, free_names
from surehand.workspace.document import Document
from surehand.workspace.outcome import Outcome, Refusal

_SEARCH_SECONDS = 3
_MOST_STEPS = 6
_VERBS = {ast.Return: "Returns", ast.Raise: "Raises", ast.Assert: "Raises AssertionError"}


def run(context: Context, target: str) -> Outcome:
    definition = find_definition(context.snapshot, target)
    document, node = definition.document, definition.node
    purpose = " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())
    sections = [[f"{document.path}:{node.lineno}", _header(document, node), purpose]]
    if isinstance(node, ast.ClassDef):
        members = (each for each in node.body if isinstance(each, FunctionNode | ast.AnnAssign))
        sections.append(["It has:", *(_header(document, each) for each in members)])
    else:
        subject = Subject(definition)
        sections += [
            list(_ways_out(document, node)),
            _titled("Where:", list(_steps(definition))),
            _titled("Easily missed:", [f"  - {remark}" for remark in remarks(subject)]),
            _examples(context, subject),
        ]
    return Outcome("answered", "\n\n".join("\n".join(filter(None, s)) for s in sections if s))


def _titled(title: str, lines: list[str]) -> list[str]:
    return [title, *lines] if lines else []


def _quoted(document: Document, node: ast.stmt | ast.expr) -> str:
    return textwrap.indent(textwrap.dedent(" " * node.col_offset + document.source(node)), "    ")


def _header(document: Document, node: FunctionNode | ast.ClassDef | ast.AnnAssign) -> str:
    if isinstance(node, ast.AnnAssign):
        return _quoted(document, node)
    lines = [
        document.line(n) for n in range(node.lineno, max(node.body[0].lineno, node.lineno + 1))
    ]
    while lines[1:] and not lines[-1].partition("#")[0].strip():
        lines.pop()
    return textwrap.indent(textwrap.dedent("\n".join(lines)), "    ")


def _ways_out(document: Document, function: FunctionNode) -> Iterator[str]:
    ways = list(exits(document, function.body))
    for index, way in enumerate(ways):
        yield f"{_VERBS.get(type(way.node), 'Yields')}{_when(way, ways[:index])}:"
        value = getattr(way.node, "value", None) or getattr(way.node, "exc", None)
        is_bare = isinstance(way.node, ast.Return) and value is None
        yield "    None" if is_bare else _quoted(document, value or way.node)
    is_generator = any(isinstance(way.node, ast.Yield | ast.YieldFrom) for way in ways)
    if not always_leaves(function.body) and not is_generator:
        yield "Otherwise it returns None." if ways else "It has no `return`, so it returns None."
    if not any(isinstance(way.node, ast.Raise | ast.Assert) for way in ways):
        yield "It raises nothing of its own."


def _when(way: Exit, earlier: list[Exit]) -> str:
    if way.conditions:
        return f", {', '.join(way.conditions)}"
    return ", otherwise" if earlier and isinstance(way.node, ast.Return | ast.Raise) else ""


def _steps(definition: Definition) -> Iterator[str]:
    """The assignments behind the names in what is returned."""
    nodes = list(own_nodes(definition.node))
    wanted = {n for each in nodes if isinstance(each, ast.Return) for n in free_names(each)}
    steps: list[ast.stmt] = []
    for node in reversed(nodes):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if wanted & {each.id for each in ast.walk(target) if isinstance(each, ast.Name)}:
                steps.insert(0, node)
                wanted |= free_names(node.value)
    for step in steps[-_MOST_STEPS:]:
        yield f"{_quoted(definition.document, step)}  # line {step.lineno}"


def _examples(context: Context, subject: Subject) -> list[str]:
    path = subject.definition.document.path
    home = Namespace(Vocabulary(context.analyzer.resolver(context.snapshot)), path)
    try:
        if "abstractmethod" in decorator_names(subject.node):
            return []
        with (
            Scratch(context.snapshot, context.settings, context.control) as scratch,
            Caller(scratch, path) as caller,
        ):
            caller.load()
            cases = Search(subject, home, caller, time.monotonic() + _SEARCH_SECONDS).run(rounds=0)
    except Refusal as refusal:
        return [f"No example was run: {str(refusal).rstrip('.')}."]
    usable = sorted((case for case in cases if case.is_usable), key=lambda case: case.is_dull)
    if not usable:
        return [f"There is no example, because {why_no_result(cases)}."]
    first, *rest = usable
    rest.sort(key=lambda case: case.path == first.path)
    second = [case for case in rest if case.seen.behaviour != first.seen.behaviour][:1]
    return ["Examples, as run just now:", *(_shown(subject, case) for case in (first, *second))]


def _said(fact: Fact) -> str:
    if fact.relation.startswith("called"):
        return f"calls {fact.subject}{fact.expected}"
    return f"{fact.subject} is {'a ' * (fact.relation == 'isinstance')}{fact.expected}"


def _shown(subject: Subject, case: Case) -> str:
    call, seen = subject.call(case.inputs, inline=True), case.seen
    setup = "".join(f"{name} = {value}; " if name else f"{value}; " for name, value in call.arrange)
    results = [
        fact.expected if fact.subject == "result" else _said(fact)
        for fact in (*seen.facts, *seen.changes)[:4]
    ]
    results += [f"prints {seen.printed!r}"] if seen.printed else []
    outcome = f"raises {seen.error}: {seen.detail}" if seen.error else f"-> {', '.join(results)}"
    return f"    {setup}{seen.wrapper.replace('{}', call.act)} {outcome}"
