"""Run the examples in a function's docstring, which say what its author meant."""

from __future__ import annotations

import doctest

from surehand.runner.calls import Call, Caller, Observation
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.parsing import expression
from surehand.testgen.call_examples import examples_in
from surehand.testgen.input_mutation import literal

_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def doctest_calls(function: FunctionNode) -> dict[doctest.Example, Call]:
    """Return a call for each example that expects something, with the steps that lead up to it."""
    calls, steps = {}, list[tuple[str, str]]()
    for each in examples_in(function):
        source = each.source.strip()
        if not each.want:
            steps.append(("", source))
        elif expression(source) and not each.options.get(doctest.SKIP):
            calls[each] = Call(f"(lambda v: '' if v is None else repr(v))(\n{source}\n)", (*steps,))
    return calls


def doctest_faults(caller: Caller, function: FunctionNode) -> dict[str, str]:
    """Return the fault of each example that can run by itself, or "" if it holds."""
    calls = doctest_calls(function)
    return {
        each.source.strip(): _fault(each, seen)
        for each, seen in zip(calls, caller.observe(list(calls.values())), strict=True)
        if seen.kind in ("returned", "raised") and seen.error != "NameError"
    }


def _fault(example: doctest.Example, seen: Observation) -> str:
    want = (example.exc_msg or example.want).strip()
    result = seen.printed + str(literal(seen.facts[0].expected)) if seen.facts else ""
    if example.exc_msg or seen.error:
        holds = bool(example.exc_msg and seen.error) and seen.error.rpartition(".")[2] in want
    else:
        # A doctest that nobody runs often spells the right value in another way.
        is_equal = literal(want) is not ... and literal(want) == literal(result or "None")
        holds = is_equal or doctest.OutputChecker().check_output(example.want, result, _FLAGS)
    got = f"raises {seen.error}" if seen.error else f"gives {result[:200] or None}"
    return "" if holds else f"`{example.source.strip()}` must give {want}, but it {got}."
