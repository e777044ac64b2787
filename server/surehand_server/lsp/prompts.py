"""`surehand/prepare`: what a job still lacks, so that every client asks the same questions.

A client puts the user's text under the prompt's key and asks again, until there is no prompt.
"""

from __future__ import annotations

import ast
import contextlib
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job, Parameter
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.parsing import parse_text
from surehand.syntax.targets import Definition, find_definition
from surehand.workspace.document import Document
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Failure, Refusal, Stop
from surehand_server.lsp.commands import BY_COMMAND, validate
from surehand_server.lsp.cursor import Cursor
from surehand_server.lsp.editor import Editor

# The question and an example of its answer, by job and key. Any other key is asked by its help.
_WORDING = {
    ("add", "request"): (
        "What should the function do?",
        "last_word(text) that returns the last word of a text",
    ),
    ("add", "examples"): (
        "An example that must hold. Without one, nothing confirms the meaning",
        "last_word('red fox') == 'fox'",
    ),
    ("do", "request"): ("What do you want done?", "write tests for parse_date"),
    ("edit", "request"): ("What should change?", "return 0 for an empty list"),
    ("edit", "examples"): ("An example that must hold afterwards", "mean([]) == 0"),
    ("extract", "name"): ("A name for it", ""),
    ("move", "to"): ("The module to move it to. It is made if need be", "shop/dates.py"),
    ("repair", "test"): ("The failing test", "tests/test_dates.py::test_leap_day"),
    ("where", "request"): ("What would the function do?", ""),
}


@dataclass(frozen=True)
class Prompt:
    key: str
    prompt: str
    placeholder: str = ""
    value: str = ""  # the text to start from
    optional: bool = False


def jobs() -> list[dict[str, Any]]:
    """Return the registry, for a client's menus."""
    return [{"name": job.name, "command": job.command, "help": job.help} for job in JOBS.values()]


def prepare(editor: Editor, params: Any) -> dict[str, Any]:
    """Return the arguments so far, and the next prompt. `ask` lists options to ask for too."""
    if not isinstance(params, dict) or (job := BY_COMMAND.get(str(params.get("command")))) is None:
        raise Failure("`surehand/prepare` needs the `command` of a job.")
    validate(job.command, given := params.get("arguments") or {})
    arguments, cursor = _typed(job, given), None
    if arguments.get("uri") and arguments.get("range"):
        cursor = Cursor.at(editor, arguments["uri"], arguments["range"])
    wanted = params["ask"] if isinstance(params.get("ask"), list) else []
    prompt = _next_prompt(editor, job, arguments, cursor, wanted)
    return {"arguments": arguments, "prompt": prompt and asdict(prompt)}


def _typed(job: Job, given: Mapping[str, Any]) -> dict[str, Any]:
    """Turn each text that the user typed into the list or number that its key takes."""
    arguments = dict(given)
    for each in job.parameters:
        if isinstance(text := given.get(each.key), str):
            if each.kind == "texts":
                arguments[each.key] = [text] if text else []
            elif each.kind == "number":
                with contextlib.suppress(ValueError):
                    arguments[each.key] = float(text)
    return arguments


def _next_prompt(
    editor: Editor, job: Job, arguments: dict[str, Any], cursor: Cursor | None, wanted: list[str]
) -> Prompt | None:
    """Fill in what the cursor tells, and return the first question that is still open."""
    if job.name == "signature" and cursor:
        return _signature_prompt(_definition_at(editor, cursor), arguments)
    if job.action and job.action.offered_on == "selection" and "target" not in arguments:
        if not (cursor and cursor.selected):
            raise Refusal("Select whole statements, or one expression, first.")
        arguments["target"] = (arguments.get("variable") and cursor.expression) or cursor.selected
    if job.name == "repair" and "test" in wanted and cursor:
        if "test" not in arguments and is_test_file(cursor.buffer.path):
            with contextlib.suppress(Stop):
                found = _definition_at(editor, cursor)
                if isinstance(found.node, FunctionNode) and found.node.name.startswith("test"):
                    arguments["test"] = f"{cursor.buffer.path}::{found.name.replace('.', '::')}"
        arguments["uri"] = editor.uri_of(cursor.buffer.root)
        del arguments["range"]
    for each in job.parameters:
        if each.key in wanted and each.kind == "flag":
            arguments[each.key] = True
        is_needed = each.key in wanted or (each.required and not (each.from_editor and cursor))
        if each.key not in arguments and (is_needed or each.key == "examples"):
            return _prompt_for(job, each, cursor, optional=not is_needed)
    return None


def _prompt_for(job: Job, parameter: Parameter, cursor: Cursor | None, optional: bool) -> Prompt:
    helpful = parameter.help[:1].upper() + parameter.help[1:], ""
    question, example = _WORDING.get((job.name, parameter.key), helpful)
    value = ""
    if cursor and job.name == "rename" and parameter.required:
        value = cursor.name
    elif cursor and parameter.key == "to":
        value = os.path.dirname(cursor.buffer.path) + "/" * ("/" in cursor.buffer.path)
    return Prompt(parameter.key, question, example, value, optional)


def _definition_at(editor: Editor, cursor: Cursor) -> Definition:
    snapshot = editor.context(cursor.buffer.root).snapshot
    return find_definition(snapshot, f"{cursor.buffer.path}:{cursor.start[0]}")


def _signature_prompt(function: Definition, arguments: dict[str, Any]) -> Prompt | None:
    """The user edits the parameter list, and the difference becomes the job's arguments."""
    if not isinstance(function.node, FunctionNode):
        raise Refusal("Put the cursor in a function first.")
    old = _parameters(function.document, function.node)
    if function.owners and next(iter(old), "") in ("self", "cls"):
        del old[next(iter(old))]
    if "target" not in arguments:
        if "parameters" not in arguments:
            question = f"Add, remove or reorder the parameters of {function.name}"
            return Prompt("parameters", question, value=", ".join(old.values()), optional=True)
        arguments |= _difference(old, str(arguments.pop("parameters")))
        arguments["target"] = function.target
    if isinstance(value := arguments.pop("value", None), str):
        arguments["pass"] = [*arguments.get("pass", ()), f"{_unpassed(arguments)[0]}={value}"]
    for name in _unpassed(arguments):
        return Prompt("value", f"What should the existing calls pass for {name}?", "None")
    return None


def _unpassed(arguments: Mapping[str, Any]) -> list[str]:
    """Return the new parameters that have neither a default nor a value for the calls."""
    passed = {each.partition("=")[0] for each in arguments.get("pass", ())}
    bare = (re.split(r"\W", each)[0] for each in arguments.get("add", ()) if "=" not in each)
    return [name for name in bare if name not in passed]


def _difference(old: Mapping[str, str], typed: str) -> dict[str, list[str] | str]:
    new: dict[str, str] = {}
    try:
        # After a `*`, a parameter with no default may follow one that has it.
        document = Document("", f"def f(*, {typed}): pass" if typed.strip() else "def f(): pass")
        (node,) = parse_text(document.text).body
        if isinstance(node, FunctionNode) and not node.args.kwarg:
            new = _parameters(document, node)
        else:
            raise ValueError(typed)
    except (SyntaxError, ValueError) as error:
        raise Refusal(
            f"`{typed}` is not a list of parameters. Leave out the starred ones."
        ) from error
    for name in old.keys() & new.keys():
        if new[name] != name and "".join(new[name].split()) != "".join(old[name].split()):
            raise Refusal(f"Change the type or default of `{name}` by hand.")
    added = [name for name in new if name not in old]
    changes: dict[str, list[str] | str] = {
        "add": [new[name] for name in added],
        "remove": [name for name in old if name not in new],
    }
    if list(new) != [*(name for name in old if name in new), *added]:
        changes["order"] = ",".join(new)
    if not any(changes.values()):
        raise Refusal("The parameters are as they were, so nothing was edited.")
    return {key: value for key, value in changes.items() if value}


def _parameters(document: Document, function: FunctionNode) -> dict[str, str]:
    """Return each parameter as it is written, by name, less the starred ones."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    missing: list[ast.expr | None] = [None] * (len(positional) - len(given.defaults))
    defaults = [*missing, *given.defaults, *given.kw_defaults]
    written = {}
    for each, default in zip([*positional, *given.kwonlyargs], defaults, strict=True):
        equals = " = " if each.annotation else "="
        text = document.source(each) + (equals + document.source(default) if default else "")
        written[each.arg] = re.sub(r"\s*\n\s*", " ", text)
    return written
