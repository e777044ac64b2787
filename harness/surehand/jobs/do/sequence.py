"""The steps of a request, each said once, and each on the project as the earlier ones leave it."""

from __future__ import annotations

import posixpath
import re

from surehand.jobs.do.memory import Memory
from surehand.jobs.do.names import name_of
from surehand.jobs.do.routing import Route
from surehand.workspace.document import is_python


def targets_of(step: Route) -> list[str]:
    return [*(step.arguments.get("targets") or [step.arguments["target"]])]


class Sequence:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.steps: list[Route] = []  # with every target as the project has it today
        self.docs = self.verify = False

    @property
    def has_edit(self) -> bool:
        return any(each.job != "references" for each in self.steps)

    def add(self, step: Route) -> None:
        if not self._absorbs(step):
            self.steps.append(step)
        given, memory, targets = step.arguments, self._memory, targets_of(step)
        if step.job == "extract":
            targets = [f"{given['target'].partition(':')[0]}::{given['name']}"]
        if name := given.get("newName") or given.get("name"):
            memory.made[name] = targets[0]
        if step.job == "move":
            memory.created = ()
            if not memory.names.snapshot.exists(given["to"]):
                memory.made[name_of(given["to"])] = given["to"]
        memory.topic = targets
        memory.seen += targets

    def _absorbs(self, step: Route) -> bool:
        """Fold a step into the earlier ones. Return False if it is still to be added."""
        given, last = step.arguments, self.steps[-1] if self.steps else Route("")
        taken_away = [
            t for e in self.steps if e.job in ("move", "inline", "rename") for t in targets_of(e)
        ]
        if step in self.steps or (step.job == "delete" and given["target"] in taken_away):
            return True
        if not last.job or targets_of(step) != targets_of(last):
            return False
        # As in "get rid of it and use its value", or "is it used? If not, delete it".
        if (last.job, step.job) in (
            ("delete", "inline"),
            ("move", "move"),
        ) or last.job == "references":
            self.steps.pop()
        elif step.job == last.job == "signature":
            shared = given.keys() & last.arguments.keys()
            if all(last.arguments[key] == given[key] for key in shared):
                last.arguments.update(given)
                return True
        return False

    def in_turn(self) -> list[Route]:
        found: list[Route] = []
        for step in self.steps:
            given = dict(step.arguments)
            given |= {key: after(found, given[key]) for key in ("target", "to") if key in given}
            if step.job == "move":
                given["targets"] = [after(found, each) for each in given["targets"]]
            if self.docs and step.job in ("rename", "move"):
                given["docs"] = True
            # Every step, or a test that an early one breaks would count as failing all along.
            if self.verify and step.job != "references":
                given["verify"] = True
            found.append(Route(step.job, given))
        return found


def after(steps: list[Route], target: str) -> str:
    """Return a target as these steps leave it."""
    for step in (each for each in steps if each.job in ("move", "rename")):
        for old in targets_of(step):
            if re.match(rf"{re.escape(old)}(?:$|[:./])", target):
                to, name = step.arguments.get("to"), step.arguments.get("newName", "")
                target = (_moved(old, to) if to else _renamed(old, name)) + target[len(old) :]
                break
    return target


def _moved(target: str, to: str) -> str:
    if "::" in target:
        return f"{to}::{name_of(target)}"
    return to if is_python(to) else posixpath.join(to, posixpath.basename(target))


def _renamed(target: str, name: str) -> str:
    end = ".py" * is_python(target)
    return target.removesuffix(name_of(target) + end) + name + end
