"""Read a request as a list of refactorings, and keep the clauses that are not understood.

A clause is a step, a detail of the last step, or an aside that only explains. One that asks for
anything else is left unread, and then nothing is done.
"""

from __future__ import annotations

import re

from surehand.jobs.do import following
from surehand.jobs.do.asides import is_aside, leads_to
from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.clauses import Clause, clauses
from surehand.jobs.do.english.tokens import Tokens, cut, outline, says, tokens
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.names import name_of
from surehand.jobs.do.routing import Route
from surehand.jobs.do.sequence import Sequence
from surehand.jobs.do.steps import steps_of
from surehand.jobs.do.steps.signature import read_default
from surehand.jobs.do.steps.simple import references
from surehand.jobs.do.steps.values import passing
from surehand.jobs.do.subjects import find
from surehand.workspace.document import is_python

_TEST_NAMES = re.compile(
    r"(?:update|change) .*\btests? (?:'s )?(?:\w+ )?names?|rename .*\btests?\b"
)


class Reading:
    def __init__(self, memory: Memory, request: str) -> None:
        self.memory = memory
        self._sequence = Sequence(memory)
        self._unread: list[Clause] = []
        self._asides: list[Clause] = []  # those that were taken to explain, and not to ask
        self._wishes: list[Clause] = []  # the asides that must turn out to motivate the first step
        self._creating: list[Clause] = []  # one that makes a file, which a move must then fill
        self._last: Clause | None = None
        for clause in clauses(request, memory.is_name):
            if not (self._completes(clause) or self._detail(clause) or self._step(clause)):
                self._other(clause)
            self._last = clause
        self.steps = self._sequence.in_turn()
        self.unread = [each.text for each in self._unread + self._creating * bool(memory.created)]
        self.asides = [each.text for each in self._asides]

    def _completes(self, clause: Clause) -> bool:
        """Read a clause together with the last, if that lacked something such as a name."""
        last = self._last
        kept = next((e for e in (self._unread, self._wishes) if last and e[-1:] == [last]), None)
        is_part = clause.mood in ("fragment", "reason") or says(clause.words[:1], {"call", "name"})
        if not (last and kept and clause.link and is_part):
            return False
        kept.pop()
        if not self._step(last.joined(clause)):
            kept.append(last)
            return False
        self._asides = [each for each in self._asides if each is not last]
        return True

    def _step(self, clause: Clause) -> bool:
        words, memory, mood = clause.words, self.memory, clause.mood
        if mood == "reason" and self._wishes and words[1:] and words[0].word == "that":
            words, mood = words[1:], "wish"  # "refactor this so that a is called b"
        goes_on = clause.link and words[0].word in v.FINITE and mood != "question"
        found = [] if goes_on else references(memory, words)
        if re.search(r"\bat some point|\blater\b", outline(words)) and not found:
            return False
        if not found and mood in ("order", "wish", "fragment"):
            is_verb = words[0].word in v.VERBS and not memory.is_name(words[0])
            found = steps_of(memory, words, is_order=mood == "order" or is_verb)
        last = self._unread[-1:] if self._unread[-1:] == [self._last] else []
        if found and last and following.announces(memory, found[0], last[0].words):
            self._unread.pop()
        for wish in self._wishes if found else ():
            # "Also" and "then" show that the wish was a request too.
            is_followed = wish is self._last and clause.starts_with("also|then|and|additionally")
            if (is_followed and not says(wish.words, v.NEGATIONS)) or not leads_to(
                memory, wish, found[0]
            ):
                self._unread.append(wish)
        for step in found:
            self._sequence.add(step)
            self._wishes = []
            self._note_options(words)
        return bool(found)

    def _detail(self, clause: Clause) -> bool:
        """Take in a default, a value to pass, an option, or one more thing to move."""
        if not self._sequence.steps:
            return False
        last, words, memory = self._sequence.steps[-1], clause.words, self.memory
        if following.repeats(memory, last, words):
            self._note_options(words)
            return True
        if last.job == "signature":
            if "add" in last.arguments and read_default(last.arguments, words):
                return True
            found = passing(memory, last.arguments, words) if clause.mood != "statement" else []
            for each in found:
                self._sequence.add(Route("signature", each))
            return bool(found)
        named, along, _ = cut(words[1:], r" (?:along|with (?:it|them))\b")
        more = (
            find(memory, named) if last.job == "move" and along and words[0].word in v.MOVES else []
        )
        if more:
            last.arguments["targets"] += more
        return bool(more)

    def _follows(self, clause: Clause) -> bool:
        """Take in a clause that asks for what the steps do anyway, or for one of their options."""
        words, memory = clause.words, self.memory
        if not self._sequence.steps or clause.mood in ("statement", "question"):
            return False
        if _TEST_NAMES.match(outline(words)):
            return self._rename_tests(is_file=says(words, v.FILES))
        is_option = following.asks_to_verify(words) or following.asks_for_alias(memory, words)
        is_option = is_option and not says(
            cut(words, r" (?:that|who) ")[0], v.NEGATIONS | v.BEHAVIOURS
        )
        if not is_option and following.leaves_alone(self._sequence.steps, words):
            return True
        if is_option or following.only_follows(memory, words):
            self._note_options(words)
            return True
        return False

    def _note_options(self, words: Tokens) -> None:
        sequence = self._sequence
        sequence.docs |= says(words, v.DOCUMENTS)
        sequence.verify |= following.asks_to_verify(words)
        if following.asks_for_alias(self.memory, words):
            for step in [each for each in sequence.steps if each.job in ("rename", "move")][-1:]:
                step.arguments["keepAlias"] = True

    def _rename_tests(self, *, is_file: bool) -> bool:
        """Rename the tests that carry a name which an earlier step changes."""
        steps, count = self._sequence.steps, len(self._sequence.steps)
        for step in [each.arguments for each in steps if each.job == "rename"]:
            old, new = name_of(step["target"]).strip("_"), step["newName"].strip("_")
            for test in self.memory.names.tests_named_after(old):
                if is_python(test) == is_file:
                    name = name_of(test).replace(f"_{old}", f"_{new}", 1)
                    self._sequence.add(Route("rename", {"target": test, "newName": name}))
        return len(steps) > count

    def _other(self, clause: Clause) -> None:
        if self._follows(clause):
            return
        words, memory, is_late = clause.words, self.memory, self._sequence.has_edit
        has_new_path = any(each.kind == "path" and not memory.places(each) for each in words)
        if has_new_path and says(words[:1], v.CREATES) and not memory.created:
            self._creating, memory.created = [clause], [*tokens("new"), *words[1:]]
        elif is_aside(clause, self._last, is_late=is_late):
            self._asides.append(clause)
            self._wishes += [clause] * (clause.mood in ("order", "wish") and not is_late)
        else:
            self._unread.append(clause)
        is_tail = bool(clause.link) and (clause.mood == "reason" or words[-1].word == "it")
        is_vague = is_late and not any(each.is_code for each in words[:3])
        memory.note(words, keeps_topic=is_tail or is_vague)
