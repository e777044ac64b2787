"""Read a request as a list of refactorings, and keep the clauses that are not understood."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from surehand.jobs.do import cues
from surehand.jobs.do.clauses import clauses, is_remark, without_reason
from surehand.jobs.do.following import WIDE, only_follows
from surehand.jobs.do.parameters import read_default, read_passing, read_signature
from surehand.jobs.do.rewording import HEADING, reworded
from surehand.jobs.do.subjects import Subjects, renamed
from surehand.workspace.document import is_python


@dataclass(frozen=True)
class Route:
    job: str
    arguments: dict[str, Any] = field(default_factory=dict)


_NEW = r"(?:(?:an?|the) (?:new |more \w+ )?name,? (?:like |such as )?)?(?P<new>[\w./]+)"
_RENAMING = (
    r"(?:rename|renaming|(?:change|update) the name (?:of|for)) (?P<old>.+?),? "
    rf"(?:to|as|into|->|=>|→) {_NEW}(?P<scope> (?:in|inside|within) .+)?",
    r"(?:i(?:'d| would) like |i want )?(?P<old>.+?) (?:should|must|ought to|needs? to|could|to) "
    rf"be (?:called|named|renamed(?: to)?) {_NEW}",
    rf"(?:call|name) (?P<old>it|this) {_NEW}(?: instead)?",
    rf"use {_NEW} instead(?P<old>)",
    rf"(?:go with|use) {_NEW} (?:instead of|rather than) (?P<old>\S+)",
    rf"change (?P<old>.+?)(?:'s)? name (?:to|from \S+ to) {_NEW}",
    rf"change the \w+ name (?:from )?(?P<old>.+?) to {_NEW}(?P<scope> in .+)?",
)
_INTO = r"(?:out |off |over |up |down )?(?:to|into|in|under)"
_MOVING = (
    r"(?:move|relocate|put|place|pull|split|extract|break|separate|transfer|migrate|take) "
    rf"(?P<what>.+) {_INTO} (?P<to>.+)",
    r"(?:move|relocate|put|place|pull|split|extract|break|separate|transfer|migrate|take) "
    rf"(?P<what>.+?) {_INTO} (?P<to>.+)",
    r"(?P<what>.+?) (?:belongs?|(?:should|must|ought to|needs? to) "
    r"(?:live|go|be|sit|move)) (?:in|into|to) (?P<to>.+)",
    r"(?P<merges>merge|combine|fold|consolidate|join) (?P<what>.+?) (?:into|in|with|as) (?P<to>.+)",
    r"create (?P<to>.+?) (?:for|containing|to hold|with|that holds|that contains) (?P<what>.+)",
)
_LINES = (
    r"(?:lines? (?P<first>\d+)(?:(?: ?- ?| to | through | and )(?P<last>\d+))? (?:of|in|from) "
    r"(?P<file>\S+)|(?P<range>\S+:\d+-\d+))"
)
_HELPER = (
    r"(?:an? |its own )?(?:new |separate )?(?:helper ?)?(?:function|method)?,? ?(?:called |named "
    r")?(?P<name>\w+)"
)
_EXTRACTING = (
    rf"(?:extract|turn|pull|move|factor|put|make) {_LINES}(?: out)? (?:into|as|to|in) {_HELPER}",
    rf"(?:make|extract|create) {_HELPER} (?:out of|from) {_LINES}",
)
_USES = r"(?:call|use|import|reference|depend)"
_USAGES = r"(?:caller|usage|use|reference|call|call site)s?"
_SIMPLE = (
    ("inline", r"inline (?P<what>.+)"),
    ("inline", r"replace (?:the |all )*(?:calls?|uses?) (?:to|of) (?P<what>\S+) with its \w+"),
    ("delete", r"(?:delete|remove|drop|get rid of) (?P<what>.+)"),
    ("delete", r"we (?:don't|do not|no longer) need (?P<what>.+?)(?: any ?more)?"),
    ("references", rf"(?:who|what|which \w+) (?:still )?{_USES}s?(?: on)? (?P<what>.+?)\??"),
    ("references", r"(?:is|does) any\w+(?: still)? (?:us|call)\w* (?P<what>.+?)\??"),
    ("references", rf"(?:find|show|list)(?: me| all| every| the)* {_USAGES} \w+ (?P<what>.+?)\??"),
    ("references", rf"(?:where )?(?:is|are) (?P<what>.+?) (?:still |ever )?{_USES}e?d\b[\w ]*\??"),
)
_ALIAS = re.compile(
    r",? (?:but |and |while )?(?:keep|leav|retain|maintain|preserv|with)\w* "
    r"(?:\w+ ){0,3}(?:alias|re-?export|old (?:name|import|path)|shim|backwards?[- ]compat\w*|"
    r"importing|importable).*",
    re.IGNORECASE,
)
_REACH = re.compile(
    r",? \(?(?:(?:across|throughout|in|including(?: in)?|(?:along|together) with|as well as|"
    r"and(?: in| from)?) (?:(?:the|all|its|their|whole|entire|of|our|any|other|every|rest) )*"
    rf"(?:{WIDE}|usages|uses|imports|call(?:er)?s|files|definition|tests(?=\)))"
    r"(?: (?:to|of) (?:it|them))?|including(?: in)?(?: the)? tests|(?<=\()[\w ,]+ included|"
    r"(?:and )?(?:everywhere|wherever|anywhere|in (?:all|every)(?: the)? places?)(?: else)?"
    r"(?: (?:that |where )?(?:it|they)"
    r"(?:'s| is| are)? (?:used|referenced|called|imported|appears?|occurs?|mentioned))?|"
    r"(?:comments|docs) included|accordingly|too|as well|"
    r"as a (?:plain|normal|regular|standalone) function)\)?"
    r"(?=,|$| (?:\(|and|in|across|throughout))",
    re.IGNORECASE,
)
_SCOPE = re.compile(
    r"(?:in|inside|within) (?:the )?(?:file |module )?(\S+?)(?: file| module)?[,:]? (?:please )?",
    re.IGNORECASE,
)
_VERIFY = re.compile(
    r"(?:make sure|ensure|verify|check)(?: that| all| the| existing)* tests(?: still)? pass|"
    r"run the tests(?: afterwards?)?",
    re.IGNORECASE,
)
_NO_CALLS = re.compile(
    r"(?:don't|do not|leave|there is no need to|no need to)(?: \w+){0,3} call(?:er)?s(?: alone)?|"
    r"(?:\w+ ){0,2}call(?:er)?s (?:should|must|can) (?:keep|stay|remain)(?: the| their| current)*"
    r" (?:behaviou?r|same|unchanged|working|as they are)",
    re.IGNORECASE,
)
_LEFTOVER = re.compile(
    r"(?:delete|remove|get rid of|drop) (?:the |both )*(?:(?:old|original|now|empty|two) )*(.*?)"
    r"(?: afterwards?| after.*| once.*)?",
    re.IGNORECASE,
)
_TEST_NAMES = re.compile(
    r"(?:(?:update|change) the (?:\w+ )?tests?'?s? (?:\w+ )?names?|rename (?:the|its|their|any|"
    r"all)(?: \w+)? tests?(?: functions| files?| cases)?)(?: to match)?",
    re.IGNORECASE,
)


class Reading:
    def __init__(self, subjects: Subjects, request: str) -> None:
        self.subjects = subjects
        self.steps: list[Route] = []
        self.unread: list[str] = []
        self.asides: list[str] = []  # the words that were taken to explain, and not to ask
        self._created: str | None = None  # the phrase for a new file that is yet to be filled
        self._options: dict[str, bool] = {}
        self._words: set[str] = set()  # those of the clauses that were steps
        for clause in clauses(request):
            if self._read(clause):
                continue
            if not self.steps and HEADING.fullmatch(clause):
                self.asides.append(clause)
                subjects.note(clause)
            else:
                self.unread.append(clause)
        self.unread += [f"create {self._created}"] if self._created else []
        for step in (each for each in self.steps if each.job in ("rename", "move")):
            step.arguments.update(self._options)

    def _read(self, whole: str) -> bool:
        subjects, (clause, reason) = self.subjects, without_reason(whole)
        self.asides += [reason] * bool(reason)
        if not clause:
            subjects.note(reason)
        clause = self._unscoped(reworded(self._unscoped(clause)))
        if self.steps and _VERIFY.fullmatch(clause):
            self.steps[-1].arguments["verify"] = True
            return True
        options = {"keepAlias": True} if _ALIAS.search(f" {clause}") else {}
        kept = _ALIAS.sub("", f" {clause}").strip()
        if any(re.search(WIDE, each, re.I) for each in _REACH.findall(kept)):
            options["docs"] = True
        core = reworded(_REACH.sub("", kept))
        if (
            self._about_parameters(kept)
            or not core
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
        if is_remark(clause, is_late=bool(self.steps)):
            self.asides.append(clause)
            subjects.note(clause)
            return True
        return False

    def _unscoped(self, clause: str) -> str:
        """Take "in utils.py," off the front, and look for names there first."""
        scope = _SCOPE.match(clause)
        if scope and len(found := self.subjects.places(scope[1])) == 1:
            self.subjects.file = found[0]
            return clause[scope.end() :]
        return clause

    def _only_follows(self, clause: str) -> bool:
        if not self.steps:
            return False
        last = self.steps[-1]
        if (leftover := _LEFTOVER.fullmatch(clause)) and last.job in ("move", "inline", "rename"):
            return self._is_gone(last, re.findall(r"[\w./]*\w", leftover[1]))
        if stays := re.fullmatch(r"(?:keep|leave) (.+) (?:where (?:it is|they are)|alone)", clause):
            if targets := self.subjects.find(stays[1]):
                return last.job == "move" and not {*targets} & {*last.arguments["targets"]}
        if _NO_CALLS.fullmatch(clause):
            added = last.arguments.get("add", [""])
            return last.arguments.keys() == {"target", "add"} and all("=" in e for e in added)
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
        if not renames or not _TEST_NAMES.fullmatch(clause):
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
        passes = read_passing(self.subjects, last, clause) if is_passing else None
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
        found = next((routes for each in readers if (routes := list(each(clause)))), [])
        for route in found:
            self._add(route.job, route.arguments)
        return bool(found)

    def _add(self, job: str, arguments: dict[str, Any]) -> None:
        """Later steps see each name where this one leaves it."""
        subjects, targets = self.subjects, arguments.get("targets") or [arguments["target"]]
        self.steps.append(Route(job, arguments))
        if job == "rename":
            targets = [renamed(targets[0], arguments["newName"])]
        elif job == "move":
            names = (
                each.rpartition("::")[2].rpartition(".")[2] for each in targets if "::" in each
            )
            targets = [f"{arguments['to']}::{name}" for name in names] or [arguments["to"]]
        for each in targets if job in ("rename", "move") else ():
            subjects.made[
                re.split(r"::|/", each)[-1] if is_python(each) else re.split(r"\W", each)[-1]
            ] = each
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
        for pattern in (*_RENAMING, *cues.RENAMES):
            if match := re.fullmatch(rf"(?:{pattern})\W*", clause, re.I):
                old, new = (
                    (match["old"] or "it") + (match.groupdict().get("scope") or ""),
                    match["new"],
                )
                if subjects.closest(new) == new and not re.search("name|call", clause, re.I):
                    return  # "replace a with b" means the `b` that there is
                found = subjects.find(old, prefers_files=is_python(new))
                if not found and re.fullmatch(r"(?i)rename (?!it |this )\w+ (?:to|as) \w+", clause):
                    found = [old]  # perhaps a local name, which only the job can find
                if found and len(found) == 1:
                    name = posixpath.basename(new).removesuffix(".py").rpartition(".")[2]
                    if "/" in new and not renamed(found[0], name).endswith(new):
                        yield from self._moving(f"move {old} to {new}")
                    else:
                        yield Route("rename", {"target": found[0], "newName": name})
                    return

    def _moving(self, clause: str) -> Iterator[Route]:
        clause = re.sub(r"(?: in| into| over)? there$", " into it", clause)
        if match := re.fullmatch(r"move (.+) to the top[- ]level", clause, re.I):
            methods = self.subjects.find(match[1]) or []
            if len(homes := {each.partition("::")[0] for each in methods if "::" in each}) == 1:
                yield Route("move", {"targets": methods, "to": homes.pop()})
            return
        for match in filter(None, (re.fullmatch(each, clause, re.I) for each in reversed(_MOVING))):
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
            if targets and (to := self.subjects.destination(phrase, targets)):
                self._created = None if is_created else self._created
                yield Route("move", {"targets": [each for each in targets if each != to], "to": to})
                return

    def _extracting(self, clause: str) -> Iterator[Route]:
        for match in filter(None, (re.fullmatch(each, clause, re.I) for each in _EXTRACTING)):
            file, _, lines = (match["range"] or match["file"]).partition(":")
            if len(found := self.subjects.places(file)) == 1 and match["name"] not in (
                "function",
                "method",
                "helper",
            ):
                lines = lines or f"{match['first']}-{match['last'] or match['first']}"
                yield Route("extract", {"target": f"{found[0]}:{lines}", "name": match["name"]})
                return

    def _simple(self, clause: str) -> Iterator[Route]:
        for job, pattern in _SIMPLE:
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
