"""What is to be repaired, and what is wrong with it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

MOST_CHARACTERS = 16_000


class Defect(StrEnum):
    NONE = "none"
    OMISSION = "omission"
    UNSUPPORTED = "unsupported addition"
    VIOLATION = "instruction violation"
    AWKWARD = "awkward structure"
    TONE = "tone mismatch"
    AMBIGUITY = "ambiguity"
    REDUNDANCY = "redundancy"

    @classmethod
    def parse(cls, written: str) -> Defect | None:
        """`tone mismatch`, `tone_mismatch`, `Tone-Mismatch` and `tone` are all the same."""
        words = re.sub(r"[\s_-]+", " ", written.lower()).strip()
        return next((kind for kind in cls if words in (kind, *kind.split())), None)


@dataclass(frozen=True)
class Draft:
    """A text with `\\n` line ends and no blank margin, and what informs its diagnosis."""

    text: str
    instruction: str = ""
    source: str = ""
    is_code: bool = False

    @property
    def possible_defects(self) -> list[Defect]:
        """Some defects exist only against an instruction or a source."""
        needs = {
            Defect.OMISSION: self.source or self.instruction,
            Defect.UNSUPPORTED: self.source or self.instruction,
            Defect.VIOLATION: self.instruction,
        }
        return [kind for kind in Defect if needs.get(kind, True)]


@dataclass(frozen=True)
class Diagnosis:
    defect: Defect
    evidence: str  # an exact part of the text, unless the defect is an omission
    by: Literal["code", "model", "user"] = "model"
