"""From acts to the jobs that do them, each on the project as the earlier ones leave it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import Any

from surehand.jobs.do.acts import TESTS, Act
from surehand.jobs.do.names import name_of
from surehand.jobs.do.request import Request
from surehand.jobs.do.routing import Route
from surehand.jobs.do.tokens import says
from surehand.syntax.nodes import parameters_of
from surehand.workspace.document import is_python

_TESTS = ["tests", "test", "test_*.py", "*_test.py", "tests.py", "conftest.py"]
_TYPES = {"boolean": "bool", "integer": "int", "string": "str", "flag": "bool", "switch": "bool"}
_TYPES |= {each: each for each in ("bool", "int", "str", "float")}


def steps_of(request: Request, acts: Sequence[Act]) -> list[tuple[int, Route]]:
    """Return the steps in the order in which they are said, each after its place in the request."""
    steps: list[tuple[int, Route]] = []
    last_named = {each.targets: each.at for each in sorted(request.links) if each.way == "code"}
    for act in sorted(acts, key=lambda e: (e.at, last_named.get(e.subject.targets, e.subject.at))):
        for step in _steps(request, act, acts):
            if not any(_absorbs(earlier, step) for _, earlier in reversed(steps)):
                steps.append((act.at, step))
    done: list[Route] = []
    for _, step in steps:
        given = step.arguments
        given |= {key: after(done, given[key]) for key in ("target", "to") if key in given}
        if step.job == "move":
            given["targets"] = [after(done, each) for each in given["targets"]]
        done.append(_simplest(request, step))
    return [(at, step) for (at, _), step in zip(steps, done, strict=True)]


def _steps(request: Request, act: Act, acts: Sequence[Act]) -> list[Route]:
    verb, targets, given = act.meaning
    targets = tuple(each.removeprefix("::") for each in targets)
    function, _, name = targets[0].rpartition(".")
    changes: dict[str, Any]
    match verb:
        case "move":
            return [Route("move", {"targets": [*targets], "to": given[0]})]
        case "rename" | "extract":
            key = "newName" if verb == "rename" else "name"
            return [Route(verb, {"target": targets[0], key: given[0]})]
        case "delete" if request.names.is_parameter(targets[0]):
            return [Route("signature", {"target": function, "remove": [name]})]
        case "add":
            changes = {"add": [_declared(request, act)]}
        case "order":
            changes = {"order": ",".join(given)}
        case "pass":
            added = [each for each in acts if each.meaning[:2] == ("add", targets)]
            name = given[0] or min(added, key=lambda each: abs(each.at - act.at)).meaning[2][0]
            changes = {"pass": [f"{name}={given[1]}"]} | _limited(given[2])
        case _:
            return [Route(verb, {"target": each}) for each in targets]
    return [Route("signature", {"target": targets[0], **changes})]


def _limited(place: str) -> dict[str, list[str]]:
    sign, path = "!" * place.startswith("!"), place.removeprefix("!")
    patterns = _TESTS if path == TESTS else [path if "/" in path else f"/{path}"]
    return {"passIn": [sign + each for each in patterns]} if place else {}


def _declared(request: Request, act: Act) -> str:
    """Return a new parameter as it is to be written. It has a type if the others do."""
    (name, default), token = act.meaning[2], request.words[act.at]
    phrase, node = request.phrase_at[act.at], request.names.function(act.meaning[1][0])
    words = request.words[phrase.start : phrase.end]
    head = token.text.partition("=")[0].strip() if token.kind == "assignment" else name
    kind = next((_TYPES[each.word] for each in words if each.word in _TYPES), "")
    is_typed = node and (node.returns or any(e.annotation for e in parameters_of(node.args)))
    if kind and is_typed and default != "None" and ":" not in head:
        head += f": {kind}"
    head = "*, " * says(request.words, {"keyword-only"}) + head
    return head + (f" = {default}" if ":" in head else f"={default}") * bool(default)


def _absorbs(earlier: Route, step: Route) -> bool:
    """Fold a step into an earlier one, if one job can do both."""
    old, new = earlier.arguments, step.arguments
    if earlier.job == step.job == "move" and old["to"] == new["to"]:
        old["targets"] += new["targets"]
        return True
    if earlier.job != "signature" or step.job != "signature" or old["target"] != new["target"]:
        return False
    if "pass" in old and "pass" in new and old.get("passIn") != new.get("passIn"):
        return False
    old |= {
        k: [*old.get(k, ()), *e] if k in ("add", "remove", "pass") else e for k, e in new.items()
    }
    if "order" in old:
        kept = [each for each in old["order"].split(",") if each not in old.get("remove", ())]
        added = (re.findall(r"\w+", each)[0] for each in old.get("add", ()))
        old["order"] = ",".join(dict.fromkeys([*kept, *added]))
    return True


def _simplest(request: Request, step: Route) -> Route:
    """Say the move of one module as a rename, or as a move into a folder, where it is one."""
    if step.job != "move" or "::" in (old := step.arguments["targets"][0]):
        return step
    to, is_alone = step.arguments["to"], len(step.arguments["targets"]) == 1
    folder, name = posixpath.split(to)
    if is_alone and folder == posixpath.dirname(old) and not request.names.snapshot.exists(to):
        return Route("rename", {"target": old, "newName": name_of(to)})
    if is_alone and name == posixpath.basename(old) and request.names.places(f"{folder}/"):
        return Route("move", {"targets": [old], "to": folder})
    return step


def targets_of(step: Route) -> list[str]:
    return [*(step.arguments.get("targets") or [step.arguments["target"]])]


def after(steps: Sequence[Route], target: str) -> str:
    """Return a target as these steps leave it."""
    for step in (each for each in steps if each.job in ("move", "rename")):
        for old in targets_of(step):
            if re.match(rf"{re.escape(old)}(?:$|[:./])", target):
                to, name = step.arguments.get("to"), step.arguments.get("newName", "")
                target = (moved(old, to) if to else renamed(old, name)) + target[len(old) :]
                break
    return target


def moved(target: str, to: str) -> str:
    if "::" in target:
        return f"{to}::{name_of(target)}"
    return to if is_python(to) else posixpath.join(to, posixpath.basename(target))


def renamed(target: str, name: str) -> str:
    end = ".py" * is_python(target)
    return target.removesuffix(name_of(target) + end) + name + end
