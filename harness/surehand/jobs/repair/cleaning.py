"""Take the text out of a reply. What the author's own text holds is never taken for chatter."""

from __future__ import annotations

import re

from surehand.jobs.repair import prose
from surehand.workspace.document import LINE_END

_ABOUT_THE_TEXT = r"(?:text|version|buffer|repair|rewrite|sentence|docstring|comment|message|code)"
_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay|ok)[,!.]\s*)?"
    rf"(?:(?:here(?:'s|\u2019s| is| are| you go)|below is)\b[^\n:]{{0,80}}:"
    rf"|[*#\s]*(?:the )?(?:(?:whole|corrected|repaired|revised|rewritten|fixed|edited|updated) )*"
    rf"{_ABOUT_THE_TEXT}(?: is)?\**:\**|(?<=[!.\n])(?<=\n))[ \t]*\n*",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"\n\s*\n\(?(?:let me know|i hope|hope th|i(?:'ve| have)? (?:removed|changed|fixed|corrected)"
    r"|(?:note|explanation|changes(?: made)?):).*\Z",
    re.IGNORECASE | re.DOTALL,
)
_WRAPPERS = (
    re.compile(r"\A(`{3,}|~{3,})[\w+-]*[ \t]*\n(?P<text>.*?)\n?[ \t]*\1\Z", re.DOTALL),
    re.compile(r"\A<(text)>\n?(?P<text>.*?)\n?</\1>\Z", re.DOTALL),
    re.compile(r"\A(\"\"\"|''')\n?(?P<text>.*?)\n?\1\Z", re.DOTALL),
    re.compile(r"\A[\"“](?P<text>[^\"“”]*)[\"”]\Z"),
)
_LEFT_OVER = re.compile(
    r"</?(?:think|thinking|text)>|<\|\w+\|>|```|~~~|\bas an ai\b|\bi(?:'m| am) sorry\b"
    rf"|\b(?:corrected|repaired|revised|rewritten) {_ABOUT_THE_TEXT}\b|\bhere(?:'s| is) the\b"
    r"|^(?:sure|certainly)\b|^(?:instruction|source|defect|evidence|text):",
    re.IGNORECASE | re.MULTILINE,
)


def clean(reply: str, original: str) -> str:
    text = trimmed(LINE_END.sub("\n", reply))
    if "</think>" in text and "</think>" not in original:  # some templates open the tag themselves
        text = trimmed(text.rpartition("</think>")[2])
    for chatter in (_PREAMBLE, _SIGN_OFF):
        if not chatter.search(original):
            text = trimmed(chatter.sub("", text))
    for wrapper in _WRAPPERS:
        if (match := wrapper.match(text.strip())) and not wrapper.match(original):
            text = trimmed(match["text"])
    return text


def chatter_in(text: str, original: str) -> list[str]:
    """What `clean` could not take off safely."""
    known = [prose.squeezed(each).lower() for each in _LEFT_OVER.findall(original)]
    found = [prose.squeezed(each).lower() for each in _LEFT_OVER.findall(text)]
    return [each for each in found if found.count(each) > known.count(each)]


def trimmed(text: str) -> str:
    """Without blank lines around it. The first line's indentation may matter, and stays."""
    return re.sub(r"\A\s*\n", "", text).rstrip()
