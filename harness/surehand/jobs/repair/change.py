"""A replacement beside its original, cut down to the sentences that differ."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable

from surehand.jobs.repair import prose
from surehand.jobs.repair.defects import Diagnosis, Draft
from surehand.jobs.repair.layout import common_ends


class Change:
    def __init__(self, draft: Draft, diagnosis: Diagnosis, after: str) -> None:
        self.draft, self.diagnosis, self.defect = draft, diagnosis, diagnosis.defect
        self.before, self.after = draft.text, after
        self.grounds = f"{draft.source}\n\n{draft.instruction}".strip()

        spans = prose.sentence_spans(self.before, draft.is_code)
        old = [prose.squeezed(self.before[start:end]) for start, end in spans]
        new = [prose.squeezed(each) for each in prose.sentences(after, draft.is_code)]
        head, tail = common_ends(old, new)
        self.old_sentences = old[head : len(old) - tail]
        self.new_sentences = new[head : len(new) - tail]
        self.old, self.new = "\n\n".join(self.old_sentences), "\n\n".join(self.new_sentences)

        places = [each.span() for each in re.finditer(re.escape(diagnosis.evidence), self.before)]
        # The sentences that changed, although no part of the evidence is in them.
        self.bystanders = [
            old[index]
            for index in range(head, len(old) - tail)
            if not any(start < spans[index][1] and spans[index][0] < end for start, end in places)
        ]

    def lost(self, elsewhere: str = "") -> list[str]:
        """Words of meaning that the changed sentences had, and that are not `elsewhere` either."""
        return missing(self.old, f"{self.new} {elsewhere}")

    def gained(self, elsewhere: str = "") -> list[str]:
        return missing(self.new, f"{self.old} {elsewhere}")


def missing(text: str, other: str) -> list[str]:
    """The words of meaning in `text` that `other` lacks."""
    known = prose.meaning(other)
    return [word for stem, word in prose.meaning(text).items() if stem not in known]


def nearest(sentence: str, text: str) -> str:
    """Return the sentence of `text` that has the most of this one's words."""
    return min(prose.sentences(text), key=lambda other: len(missing(sentence, other)), default="")


def listing(items: Iterable[str]) -> str:
    shown = [textwrap.shorten(item, 60, placeholder="…") for item in dict.fromkeys(items)]
    return ", ".join(f'"{item}"' for item in shown[:4]) + (" and more" if shown[4:] else "")
