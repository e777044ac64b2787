"""Read a request as a list of refactorings, and keep the clauses that are not understood."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from surehand.jobs.do import cues, phrases
from surehand.jobs.do.clauses import clauses, is_remark, without_reason
from surehand.jobs.do.destinations import destination
from surehand.jobs.do.following import WIDE, only_follows
from surehand.jobs.do.gist import restated
from surehand.jobs.do.parameters import read_default, read_passing, read_signature
from surehand.jobs.do.rewording import HEADING, reworded
from surehand.jobs.do.subjects import Subjects, renamed
from surehand.workspace.document import is_python


@dataclass(frozen=True)
class Route:
    job: str
    arguments: dict[str, Any] = field(default_factory=dict)


class Reading:
    def __init__(self, subjects: Subjects, request: str) -> None:
        self.subjects = subjects
        self.steps: list[Route] = []
        self.unread: list[str] = []
        self.asides: list[str] = []  # the words that were taken to explain, and not to ask
        self._created: str | None = None  # the phrase for a new file that is yet to be filled
        self._renamed: dict[str, str] = {}
        self._scope = ""  # where this clause applies, if it began by saying so
        self._options: dict[str, bool] = {}
        self._verifies = False
        self._words: set[str] = set()  # those of the clauses that were steps
        subjects.quoted = set(re.findall(r"""[`'"](\w+)(?:\(\))?[`'"]""", request))
        follows_unread = False
        for clause in clauses(request):
            if follows_unread and self._restated(f"{self.unread[-1]}, {clause}"):
                self.unread.pop()  # as in "make these lines a function, and call it tally"
                follows_unread = False
                continue
            if not (follows_unread := not self._read(clause)):
                continue
            if not self.steps and HEADING.fullmatch(clause):
                self.asides.append(clause)
                subjects.note(clause)
                follows_unread = False
            else:
                self.unread.append(clause)
        self.unread += [f"create {self._created}"] if self._created else []
        for step in (each for each in self.steps if each.job in ("rename", "move")):
            step.arguments.update(self._options)
        # Every step, or a test that an early one breaks would count as failing all along.
        for step in (each for each in self.steps if self._verifies and each.job != "references"):
            step.arguments["verify"] = True

    def _read(self, whole: str) -> bool:
        subjects, (clause, reason) = self.subjects, without_reason(whole)
        self.asides += [reason] * bool(reason)
        if not clause or (reason and not self.steps and whole.startswith(reason)):
            subjects.note(reason)
        self._scope = ""
        clause = self._unscoped(reworded(self._unscoped(clause)))
        if self.steps and phrases.VERIFY.fullmatch(clause):
            self._verifies = True
            return True
        options = {"keepAlias": True} if phrases.ALIAS.search(f" {clause}") else {}
        kept = phrases.ALIAS.sub("", f" {clause}").strip()
        if any(re.search(WIDE, each, re.I) for each in phrases.REACH.findall(f" {kept}")):
            options["docs"] = True
        core = reworded(phrases.REACH.sub("", f" {kept}").strip())
        if (
            self._about_parameters(kept)
            or not core.strip(" ,")
            or self._renames_tests(core)
            or self._steps(core)
            or self._about_parameters(core)
        ):
            self._options |= options
            self._words |= set(re.findall(r"[\w./]+", core))
            return True
        if self._only_follows(clause):
            self._options |= {"docs": True} if re.search(rf"\b(?:{WIDE})\b", clause, re.I) else {}
            return True
        if created := re.fullmatch(
            r"(?:create|make|add) (?!it )(an? (?:new )?(?:file|module|(?:sub)?package|folder)\b.*|"
            r"(?:\w+ ){0,3}?\S+(?:\.py\b|/ ).*)",
            core,
            re.I,
        ):
            self._created = created[1]
            return True
        if self._restated(core):
            self._options |= options
            return True
        if is_remark(clause, is_late=bool(self.steps)):
            self.asides.append(clause)
            subjects.note(clause)
            return True
        return False

    def _restated(self, clause: str) -> bool:
        orders = restated(self.subjects, clause)
        return any(self._about_parameters(each) or self._step(each) for each in orders)

    def _unscoped(self, clause: str) -> str:
        """Take "in utils.py," off the front, and look for names there first."""
        scope = phrases.SCOPE.match(clause)
        if scope and len(found := self.subjects.places(scope[1])) == 1:
            self.subjects.file, self._scope = found[0], f" in {scope[1]}"
        elif scope and len(found := self.subjects.find(scope[1]) or []) == 1:
            self.subjects.owner, self.subjects.last = found[0], found
        else:
            return clause
        return clause[scope.end() :]

    def _only_follows(self, clause: str) -> bool:
        if not self.steps:
            return False
        last = self.steps[-1]
        if (leftover := phrases.LEFTOVER.fullmatch(clause)) and last.job in (
            "move",
            "inline",
            "rename",
        ):
            return self._is_gone(last, re.findall(r"[\w./]*\w", leftover[1]))
        if stays := re.fullmatch(r"(?:keep|leave) (.+) (?:where (?:it is|they are)|alone)", clause):
            if targets := self.subjects.find(stays[1]):
                return last.job == "move" and not {*targets} & {*last.arguments["targets"]}
        if phrases.NO_CALLS.fullmatch(clause):
            added = last.arguments.get("add", [""])
            given = last.arguments.keys() - ({"pass", "passIn"} if "other" in clause else set())
            return given == {"target", "add"} and all("=" in each for each in added)
        return only_follows(clause, lambda w: w in self._words or bool(self.subjects.places(w)))

    def _is_gone(self, step: Route, words: list[str]) -> bool:
        """Tell whether the words name only what the step itself takes away."""
        targets = step.arguments.get("targets") or [step.arguments["target"]]
        paths = {each.partition("::")[0] for each in targets}
        spare = {"it", "them", "and", "one", "ones", "originals", "from", "the", "original", "old"}
        if "::" in targets[0]:
            spare |= {"definition", "definitions", "function", "class", "constant", "copy", "there"}
            spare |= {re.split(r"\W", each)[-1] for each in targets}
            if "from" not in words and "in" not in words:
                paths = set()
                spare -= {"it", "them"} if step.job != "inline" else set()
        spare |= {"file", "files", "module", "modules", "in"} if paths else set()
        return all(each in spare or paths & {*self.subjects.places(each)} for each in words)

    def _renames_tests(self, clause: str) -> bool:
        """Rename the tests that carry a name which an earlier step changes."""
        renames = [each.arguments for each in self.steps if each.job == "rename"]
        if not renames or not phrases.TEST_NAMES.fullmatch(clause):
            return False
        count = len(self.steps)
        for each in renames:
            old = re.split(r"\W", each["target"].removesuffix(".py"))[-1].strip("_")
            for target, name in self.subjects.tests_named_after(old):
                new = name.replace(f"_{old}", f"_{each['newName'].strip('_')}", 1)
                if is_python(target) == ("file" in clause):
                    self._add("rename", {"target": target, "newName": new})
        return len(self.steps) > count

    def _about_parameters(self, clause: str) -> bool:
        last = (
            self.steps[-1].arguments if self.steps and self.steps[-1].job == "signature" else None
        )
        if last and "add" in last and read_default(last, clause):
            return True
        if found := read_signature(self.subjects, clause):
            self._add("signature", found)
            return True
        is_passing = re.search(
            r"\b(?:pass|set|turn|switch|enable|disable|call|caller|us)\w*|=", clause, re.I
        )
        passes = read_passing(self.subjects, last, clause + self._scope) if is_passing else None
        for each in passes or ():
            if last and "pass" not in last:
                last.update(each)
            else:
                self._add("signature", each)
        return bool(passes)

    def _steps(self, clause: str) -> bool:
        """Read one step, or several that share a verb, as in "rename a to b and c to d"."""
        verb, _, rest = clause.partition(" ")
        pairs = re.split(r",? and |, ", rest)
        if len(pairs) > 1 and all(re.search(r" (?:to|into|as|in) ", each) for each in pairs):
            count = len(self.steps)
            if all(self._step(f"{verb} {each}") for each in pairs):
                return True
            del self.steps[count:]
        return self._step(clause)

    def _step(self, clause: str) -> bool:
        readers = (self._extracting, self._renaming, self._moving, self._simple)
        last = self.steps[-1].arguments if self.steps else {}
        if clause == "move it to the top level" and f"{last.get('to')}::" in str(
            last.get("targets")
        ):
            return True  # "take it out of the class and make it a function" is one step
        if last and (again := re.fullmatch(r"(?i)(move|rename) (?:it|them)(?: there)?", clause)):
            return self.steps[-1].job == again[1].lower()
        if last and clause == "inline it" and self.steps[-1].job == "delete":
            self.steps[-1] = Route("inline", last)  # "get rid of it and use its value"
            return True
        found = next((routes for each in readers if (routes := list(each(clause)))), [])
        for route in found:
            self._add(route.job, route.arguments)
        return bool(found)

    def _add(self, job: str, arguments: dict[str, Any]) -> None:
        """Later steps see each name where this one leaves it."""
        subjects, given = self.subjects, arguments.get("targets") or [arguments["target"]]
        parts = (each.partition("::") for each in given)
        targets = [self._renamed.get(path, path) + "".join(rest) for path, *rest in parts]
        arguments |= {"targets": targets} if job == "move" else {"target": targets[0]}
        self.steps.append(Route(job, arguments))
        if job == "rename":
            self._renamed[targets[0]] = renamed(targets[0], arguments["newName"])
            targets = [self._renamed[targets[0]]]
        elif job == "move":
            names = (
                each.rpartition("::")[2].rpartition(".")[2] for each in targets if "::" in each
            )
            targets = [f"{arguments['to']}::{name}" for name in names] or [arguments["to"]]
        for each in targets if job in ("rename", "move") else ():
            subjects.made[
                re.split(r"::|/", each)[-1] if is_python(each) else re.split(r"\W", each)[-1]
            ] = each
        if job in ("rename", "move") and len(given) == len(targets):
            subjects.origins |= {
                new: subjects.origins.get(old, old) for new, old in zip(targets, given, strict=True)
            }
        subjects.last = targets

    def _renaming(self, clause: str) -> Iterator[Route]:
        subjects = self.subjects
        if match := re.fullmatch(r"make (.+) (private|public)", clause, re.I):
            for target in (each for each in subjects.find(match[1]) or () if "::" in each):
                name = re.split(r"\W", target)[-1].lstrip("_")
                yield Route(
                    "rename", {"target": target, "newName": "_" * (match[2] == "private") + name}
                )
            return
        for pattern in (*phrases.RENAMING, *cues.RENAMES):
            if match := re.fullmatch(rf"(?:{pattern})\W*", clause, re.I):
                old, new = (
                    (match["old"] or "it") + (match.groupdict().get("scope") or ""),
                    match["new"],
                )
                if subjects.closest(new) == new and not re.search("name|call", clause, re.I):
                    return  # "replace a with b" means the `b` that there is
                found = subjects.find(old, prefers_files=is_python(new))
                if not found and re.fullmatch(r"(?i)rename (?!it |this )\w+ (?:to|as) \w+", clause):
                    found = [old] * subjects.is_written(old)  # perhaps a local name
                if found and len(found) == 1:
                    name = posixpath.basename(new).removesuffix(".py").rpartition(".")[2]
                    if "/" in new and not renamed(found[0], name).endswith(new):
                        yield from self._moving(f"move {old} to {new}")
                    else:
                        yield Route("rename", {"target": found[0], "newName": name})
                    return

    def _moving(self, clause: str) -> Iterator[Route]:
        there = "it" if self._created else self.subjects.there or "it"
        clause = re.sub(r"(?: in| into| over)? there$", lambda _: f" into {there}", clause)
        if match := re.fullmatch(r"move (.+) to the top[- ]level", clause, re.I):
            methods = self.subjects.find(match[1]) or []
            if len(homes := {each.partition("::")[0] for each in methods if "::" in each}) == 1:
                yield Route("move", {"targets": methods, "to": homes.pop()})
            return
        if (match := re.fullmatch(r"(move .+ to \S+),? as (\w+)", clause, re.I)) and (
            moves := list(self._moving(match[1]))
        ):
            (target, *more), to = moves[0].arguments.values()
            if "::" in target and not more:
                moved = f"{to}::{re.split(r'[:.]', target)[-1]}"
                yield from (*moves, Route("rename", {"target": moved, "newName": match[2]}))
            return
        for match in filter(
            None, (re.fullmatch(each, clause, re.I) for each in reversed(phrases.MOVING))
        ):
            targets = self.subjects.find(match["what"], prefers_files="merges" in match.groupdict())
            is_created = self._created is not None and (
                match["to"] in self._created
                or bool(
                    re.fullmatch(
                        r"it|th(?:is|at|e) (?:new )?(?:file|module|package|folder)", match["to"]
                    )
                )
            )
            phrase = f"new {self._created}" if is_created else match["to"]
            if targets and (to := destination(self.subjects, phrase, targets)):
                self._created = None if is_created else self._created
                yield Route("move", {"targets": [each for each in targets if each != to], "to": to})
                return

    def _extracting(self, clause: str) -> Iterator[Route]:
        for match in filter(
            None, (re.fullmatch(each, clause, re.I) for each in phrases.EXTRACTING)
        ):
            file, _, lines = (
                match["range"] or match["file"] or self.subjects.file or ""
            ).partition(":")
            is_named = match["name"] not in ("function", "method", "helper")
            if file and is_named and len(found := self.subjects.places(file)) == 1:
                lines = lines or f"{match['first']}-{match['last'] or match['first']}"
                yield Route("extract", {"target": f"{found[0]}:{lines}", "name": match["name"]})
                return

    def _simple(self, clause: str) -> Iterator[Route]:
        for job, pattern in phrases.SIMPLE:
            match = re.fullmatch(pattern, clause, re.I)
            if not match or (job == "delete" and self._only_follows(clause)):
                continue
            phrase = match["what"]
            if job == "delete" and re.search(r"\b(?:tests?|everything|all|code|ci)\b", phrase):
                continue
            for target in self.subjects.find(phrase) or ():
                if job == "delete" and target in self.subjects.made.values():
                    return  # "it" cannot be what was only just moved or renamed
                owner, _, name = target.rpartition(".")
                if job == "delete" and name in self.subjects.parameters(owner):
                    yield Route("signature", {"target": owner, "remove": [name]})
                else:
                    yield Route(job, {"target": target})
