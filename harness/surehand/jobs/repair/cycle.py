"""Diagnose, replace, verify: three deterministic calls, none of which sees another's messages."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, StrictBool, ValidationError

from surehand.jobs.repair import guards, kinds, prompts, prose
from surehand.jobs.repair.change import Change, listing
from surehand.jobs.repair.cleaning import clean
from surehand.jobs.repair.defects import Defect, Diagnosis, Draft
from surehand.jobs.repair.layout import settle
from surehand.model.client import Model, system, user
from surehand.model.errors import BadReply, CutOff
from surehand.workspace.outcome import Check

VERIFIED = "the model's second look"
_MOST_CHOICES = 600  # sentences in a schema's enum
_SPARE_TOKENS = 96

# `broken`: a reply that is no replacement or no verdict at all. `guarded`: code refused it.
# `doubted`: it passed both, but changes words in a way that only a person can judge.
Result = Literal["verified", "doubted", "vetoed", "guarded", "broken"]
Shape = TypeVar("Shape", bound=BaseModel)


class _Finding(BaseModel):
    defect: str
    evidence: str | None = None


class _Verdict(BaseModel):
    fixed: StrictBool
    regression: StrictBool


@dataclass(frozen=True)
class Attempt:
    result: Result
    text: str
    checks: tuple[Check, ...]
    doubt: str = ""


@dataclass(frozen=True)
class Cycle:
    model: Model
    draft: Draft
    deadline: float = math.inf
    coarse: tuple[str, ...] = ()  # words that code has seen, and that a small model overlooks

    def diagnose(self) -> Diagnosis:
        """Raises BadReply unless the model names a known defect and quotes the text."""
        if self.coarse:  # the model only has to pick the sentence
            finding = self._find(prompts.LOCATE.format(defect=Defect.TONE), [Defect.TONE])
        else:
            finding = self._find(prompts.DIAGNOSE, self.draft.possible_defects)
        defect = Defect.parse(finding.defect)
        if defect is None:
            raise BadReply(f"The model named an unknown defect, {listing([finding.defect])}.")
        if defect in (Defect.NONE, Defect.OMISSION):
            return Diagnosis(defect, finding.evidence or "")
        if not (evidence := self._quoted(finding)):
            raise BadReply(f"The model's evidence for {defect} is not in the text.")
        is_seen = defect == Defect.TONE and self._coarse_in(evidence)
        return Diagnosis(defect, evidence, "code" if is_seen else "model")

    def locate(self, defect: Defect) -> Diagnosis:
        """The user has named the kind. The model only says where it is."""
        text = self.draft.text
        if defect != Defect.OMISSION and len(prose.sentences(text, self.draft.is_code)) == 1:
            return Diagnosis(defect, text, "user")
        finding = self._find(prompts.LOCATE.format(defect=defect), [defect])
        if defect == Defect.OMISSION:
            return Diagnosis(defect, finding.evidence or "", "user")
        return Diagnosis(defect, self._quoted(finding) or text, "user")

    def attempt(self, diagnosis: Diagnosis) -> Attempt:
        """Replace, guard, and verify. The verdict can veto a repair, but never pass one alone."""
        try:
            text = self._replace(diagnosis)
        except CutOff as error:
            return Attempt("broken", "", (Check(guards.WHOLE, False, str(error)),))
        change = Change(self.draft, diagnosis, text)
        checks = tuple(guards.checks(change))
        if not checks[-1].passed:
            return Attempt("broken" if checks[-1].name == guards.WHOLE else "guarded", text, checks)
        question = prompts.VERIFY.format(
            after=text, defect=diagnosis.defect, evidence=diagnosis.evidence
        )
        try:
            verdict = self._ask(question, _Verdict, _Verdict.model_json_schema(), _SPARE_TOKENS)
        except BadReply as error:
            return Attempt("broken", text, (*checks, Check(VERIFIED, False, str(error))))
        if verdict.fixed and not verdict.regression:
            checks = (*checks, Check(VERIFIED, True, "it saw no fault"))
            if self.draft.is_code:
                return Attempt("verified", text, checks)
            if doubt := kinds.doubt(change):
                return Attempt("doubted", text, checks, doubt)
            return Attempt("verified", text, (*checks, Check(guards.FITS, True)))
        doubt = "It saw a regression." if verdict.fixed else "It says that the defect remains."
        return Attempt("vetoed", text, (*checks, Check(VERIFIED, False, doubt)))

    def _find(self, question: str, defects: list[Defect]) -> _Finding:
        # With the sentences as an enum, even a weak model can only quote exactly.
        choices = prose.sentences(self.draft.text, self.draft.is_code)
        if self.coarse and Defect.TONE in defects:
            choices = [each for each in choices if self._coarse_in(each)] or choices
        if Defect.OMISSION in defects:
            choices += prose.sentences(self.draft.source or self.draft.instruction)
        evidence: dict[str, Any] = {"type": "string"}
        if len(choices) <= _MOST_CHOICES:
            evidence["enum"] = list(dict.fromkeys(choices + [""] * (Defect.NONE in defects)))
        schema = {
            "type": "object",
            "properties": {"defect": {"type": "string", "enum": defects}, "evidence": evidence},
            "required": ["defect", "evidence"],
        }
        return self._ask(question, _Finding, schema, _tokens_for(max(choices, key=len)))

    def _coarse_in(self, text: str) -> list[str]:
        return [word for word in self.coarse if word in prose.words(text)]

    def _quoted(self, finding: _Finding) -> str | None:
        """The evidence as the text has it, where a line may break in the place of a space."""
        words = (finding.evidence or "").split()
        match = re.search(r"\s+".join(map(re.escape, words)), self.draft.text)
        return match[0] if match else None

    def _replace(self, diagnosis: Diagnosis) -> str:
        before = self.draft.text
        question = prompts.REPLACE.format(
            defect=diagnosis.defect,
            evidence=diagnosis.evidence,
            remedy=prompts.REMEDIES[diagnosis.defect],
        )
        if diagnosis.defect == Defect.TONE and (words := self._coarse_in(diagnosis.evidence)):
            question = prompts.TAKE_OUT.format(words=listing(words))
        text = clean(self._chat(question, None, _tokens_for(before + diagnosis.evidence)), before)
        return text if self.draft.is_code else settle(before, text.strip())

    def _ask(self, question: str, shape: type[Shape], schema: dict[str, Any], tokens: int) -> Shape:
        try:
            return shape.model_validate_json(clean(self._chat(question, schema, tokens), ""))
        except ValidationError as error:
            wanted = " and ".join(f"`{name}`" for name in shape.model_fields)
            raise BadReply(f"The model's reply is not JSON with {wanted}.") from error

    def _chat(self, question: str, schema: dict[str, Any] | None, tokens: int) -> str:
        draft = self.draft
        parts = {"Instruction": draft.instruction, "Source": draft.source, "Text": draft.text}
        opening = "".join(f"{label}:\n{part}\n\n" for label, part in parts.items() if part)
        return self.model.chat(
            [system(prompts.SYSTEM), user(opening + question)],
            schema=schema,
            max_tokens=tokens,
            deadline=self.deadline,
        )


def _tokens_for(text: str) -> int:
    """Room to write `text` once more. A model that rambles is stopped there."""
    return len(text.encode(errors="replace")) // 2 + _SPARE_TOKENS
