"""Put the many ways of asking for a refactoring into the few that are read."""

from __future__ import annotations

import re
from collections.abc import Callable

_STEMS = "renam|mov|relocat|merg|combin|consolidat|inlin|delet|remov|chang|replac|updat|creat|mak"
_STEMS += "|introduc|ensur|giv|leav"
_OUGHT = r"(?:should|must|ought to|needs? to|has to|have to|can|could|is to|are to)"
_THEN = r"(?: (?:then|now|also|just|really|all|both|probably))*"
_ALONE = r"(?:standalone|stand-alone|plain|free|top[- ]level|module[- ]level|regular|normal)"
_GAIN = r"(?:takes?|accepts?|has|supports?|receives?)"
_TIDYING = (
    r"refactor|reorgani[sz]e|organi[sz]e|restructure|standardi[sz]e|improve|simplify|clean up|"
    r"tidy(?: up)?|split(?: up)?|break up|modulari[sz]e|clarify|enhance|streamline|slim down"
)
HEADING = re.compile(rf"(?:{_TIDYING})\b(?: (?!to\b|into\b|so\b|and\b)\S+){{0,6}}", re.IGNORECASE)

_RULES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (rf"^(?:{_TIDYING}) (?:the )?(\S+\.py)(?: file)? by (?=\w+ing )", r"in \1: "),
    (rf"^(?:{_TIDYING})\b.{{0,60}}?(?: by|:) (?=\w+ing )", ""),
    (rf"^(in \S+ )?({_STEMS})ing ", r"\1\2e "),
    (r"^(in \S+ )?(add|extract|pull|adjust|fix|keep|pass|set|put|split)t?ing ", r"\1\2 "),
    (r"^(?:i|we)(?:'d| would)? (?:need|want|like) (\S+(?: \S+){0,5}?) to (be|take|accept|have|"
     r"live|sit|go|get) ", r"\1 should \2 "),
    (r"^(?:there(?:'s| is) )?no need for ", "delete "),
    (r"\bours\b", "it"),
    (r"^(?:(?:i|we)(?:'d| would)? (?:need|want|like)|have) (.+?) (moved|renamed|in an? (?:new|"
     r"separate)|in (?:its|their) own) ", r"\1 should be \2 "),
    (rf"^(.+?) {_OUGHT}{_THEN} be{_THEN} ((?:{_STEMS})e)d\b", r"\2 \1"),
    (rf"^(.+?) {_OUGHT}{_THEN} be{_THEN} (extract|add|adjust|pull)ed\b", r"\2 \1"),
    (r"^(.+?) (?:would|will) (?:be better(?: off| placed)?|fit better|make more sense) in ",
     r"move \1 to "),
    (rf"^(?:change|update|modify|refactor) (.+?) so(?: that)? it (no longer {_GAIN}) ", r"\1 \2 "),
    (rf"^(?:change|update|modify|refactor) (.+?) so(?: that)? it(?: also| can)? {_GAIN} ",
     r"\1 should take "),
    (r"^(?:change|update|modify|refactor) (.+?) to (?:no longer|not) (?:take|accept) ",
     r"\1 no longer takes "),
    (rf"^(.+?) {_OUGHT}{_THEN} (?:go(?: away)?|be (?:dropped|gone))$", r"delete \1"),
    (rf"^(.+?) {_OUGHT}{_THEN} (?:become|be) ((?-i:[A-Z]\w*[a-z][A-Z]\w*|\w+_\w+|\w+\.py))$",
     r"rename \1 to \2"),
    (r"^(\S+|(?!rename|move)[\w. ]+?) ?(?:->|=>|→) ?([\w./]+)$", r"rename \1 to \2"),
    (r"^it should be (\w+),? (?:and )?not (\w+)$", r"rename \2 to \1"),
    (r"^(?:prefix (.+) with (?:an underscore|_)|mark (.+?)(?: as)? private)$",
     r"make \1\2 private"),
    (r"^(?:move|pull|take) (.+?)(?: out| up)? to (?:the )?module[- ]level$",
     r"move \1 to the top level"),
    (r"^without breaking (?:\w+ ){0,3}(?:who|that) (?:still )?imports? \S+$", "keep an alias"),
    (r"^(\S+) should take (\(.*\))$", r"change \1 to \2"),
    (r"^(\w+)\(.*\) ?(?:->|=>|→) ?\1(\(.*\))$", r"change \1 to \2"),
    (r"^tell me (?=wh)", ""),
    (r"^take (it|them|\S+) out$", r"delete \1"),
    (r"^(?:get|take|pull|move) (.+?) out of (.+?) and (in)?to ", r"move \1 from \2 to "),
    (r"^(move .+?)(?: in| into| over)? there( (?:from|out of) .+)$", r"\1\2 there"),
    (r" from there\b", ""),
    (r"^(?:refactor|update) (it|this) (?:in)?to (\w+_\w+)$", r"rename \1 to \2"),
    (r"^(?:show|tell|list)(?: me)? (?:everywhere|every place|all the places)(?: that| where)? "
     r"(.+) is \w+ed$", r"who uses \1"),
    (r"^(?:don't|do not) forget (?=the |its |about )", "update "),
    (r"^(?:go with|how about|what about) (\w+)\??$", r"rename it to \1"),
    (r"^rename (it|this|\w+_\w+) (?!(?:everywhere|too|now|accordingly)$)(\w+)$",
     r"rename \1 to \2"),
    (r"\bL(\d+)(?:-L?(\d+))?(?= (?:of|in|from) )", lambda m: f"lines {m[1]}-{m[2] or m[1]}"),
    (r"^take (lines? \d.+?) and (?:turn|make|put) (?:it|them) (?:in(?:to)? )?",
     r"extract \1 into "),
    (r"^(?:use|put|substitute) (?:its|the) (?:value|body|expression) (?:directly|instead|in "
     r"place)\b.*", "inline it"),
    (r"^make (\S+) (?:private|public) by renaming it ", r"rename \1 "),
    (r"^(make \S+ private) by (?:prefixing it with|adding) an underscore$", r"\1"),
    (r"^make (\S+) an? (?:plain|standalone|free) function in (\S+\.py)$", r"move \1 to \2"),
    (r"^(?:i think )?(.+?) would (?:read|be) better (?:as|named|called) ", r"rename \1 to "),
    (r"^refactor the \w+ so that (\S+) is (?:called|named) ", r"rename \1 to "),
    (r"^change (the (?:function|method|class) \w+) to (\w+_\w+|(?-i:[A-Z])\w+)( in \S+)?$",
     r"rename \1 to \2\3"),
    (r"^(?:put|move) (.+) (?:in|to) (\S+) instead of (?:in )?(\S+)$", r"move \1 from \3 to \2"),
    (r"^give (.+?) (?:an?|the) (?:\w+ ){0,2}name[,:]? (?:like |such as |of )?(\w+)$",
     r"rename \1 to \2"),
    (r"^(?:replace|change) (?:all |every |the )*(?:use|usage|occurrence|instance)s? of (.+?) "
     r"(?:with|to) the (?:new )?name (\w+)", r"rename \1 to \2"),
    (r"^(?:replace|change) (?:all |every |the )*(?:occurrence|instance)s? of ", "change "),
    (r"^by default,? (?:it|this) (?:should be|is|will be)(?: set to)? ", "default to "),
    (r"^((?:update|change) the signature of \S+ to) (?:take|be) (\w+(?:, \w+)+)$", r"\1 (\2)"),
    (r"^(add .+ to) the (?:parameter|argument)(?:s| list) of ", r"\1 "),
    (r"\bthat's ", "that is "),
    (r"^(?:refactor|change|update) (.+?) to (?:be (?:called|named)|have the name|use the name) ",
     r"rename \1 to "),
    (r"^(rename .+|(?:change|update) the name .+) to be (?:called |named )?(\S+)$", r"\1 to \2"),
    (r"^rename (\S+) and (\S+) to (\S+) and (\S+?),?(?: respectively)?$",
     r"rename \1 to \3 and \2 to \4"),
    (r"^(rename (?:\S+ ){0,3}?)from (\S+ to )", r"\1\2"),
    (rf"^(?:make|turn|convert|change) (.+?) (?:in)?(?:to )?an? {_ALONE} function\b"
     r"(?: in the same \w+)?$", r"move \1 to the top level"),
    (r"^(?:take|move|pull|extract) (.+?) out(?:side)? of (?:the )?(?:class )?([A-Z]\w+)"
     r"(?: class)?$", r"move \1 of \2 to the top level"),
    (r" (?:->|=>|→) ", " to "),
)  # fmt: skip


def reworded(clause: str) -> str:
    for pattern, plain in _RULES:
        if plain != " to " or clause.lower().startswith(("rename", "move")):
            clause = re.sub(pattern, plain, clause, flags=re.IGNORECASE)
    return clause
