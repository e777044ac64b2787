"""The wording of the cycle's three calls. They open alike, so the server reads that part once."""

from __future__ import annotations

from surehand.jobs.repair.defects import Defect

SYSTEM = """\
You are a careful copy editor. A text has at most one of these defects:
omission: a fact of the source is missing
unsupported addition: a claim is not in the source
instruction violation: it breaks the instruction
awkward structure: a sentence is hard to follow
tone mismatch: rude, slangy or hyped wording
ambiguity: a word could mean several things
redundancy: something is said twice
none: the text is fine"""

DIAGNOSE = "Give the text's defect, and the sentence that shows it as evidence, in JSON."
LOCATE = "The text's defect is {defect}. Give the sentence that shows it as evidence, in JSON."
TAKE_OUT = "Copy the whole text without the word {words}. Reply with the corrected text only."
REPLACE = """\
Defect: {defect}
Evidence: {evidence}

{remedy} Keep every other sentence as it is. Reply with the whole corrected text only."""
VERIFY = """\
Edited text:
{after}

The edit was to fix this {defect}: {evidence}
Is that fixed? Is there a regression: a fact lost or changed, or a new fault? Reply in JSON."""

REMEDIES = {
    Defect.OMISSION: "Add the missing fact to the text.",
    Defect.UNSUPPORTED: "Delete that claim from the text.",
    Defect.VIOLATION: "Change that sentence so that it follows the instruction.",
    Defect.AWKWARD: "Rewrite that sentence in plain word order.",
    Defect.TONE: "Rewrite that sentence in a polite, neutral tone.",
    Defect.AMBIGUITY: "Replace the vague word in that sentence with what it stands for.",
    Defect.REDUNDANCY: "Delete the repetition from the text.",
}

# Code repair. The request comes last, so that a further try reads only that again.
CODE_SYSTEM = "You are a Python expert. You fix bugs with the smallest change that is correct."
CODE = """\
{evidence}

{others}The bug is in this function:
```python
{function}
```
"""
FAILING_TEST = "This test fails:\n```python\n{test}\n```\n{error}"
CRASH = "The call `{call}` must work, but it raises {error}"
CODE_OTHERS = "It works with:\n```python\n{}\n```\n\n"
CODE_REQUESTS = (
    "Fix the bug for every input. Reply with the corrected function `{}` only.",
    "Say in one sentence which line is wrong and why. Then give the corrected function `{}`.",
)
