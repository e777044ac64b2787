"""The usual words for each refactoring, and for the options that go with one."""

from __future__ import annotations

import re

from surehand.jobs.do.following import WIDE

_NEW = r"(?:(?:an?|the) (?:new |more \w+ )?name,? (?:like |such as )?)?(?P<new>[\w./]+)"
RENAMING = (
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
MOVING = (
    r"(?:move|relocate|put|place|pull|split|extract|break|separate|transfer|migrate|take) "
    rf"(?P<what>.+) {_INTO} (?P<to>.+)",
    r"(?:move|relocate|put|place|pull|split|extract|break|separate|transfer|migrate|take) "
    rf"(?P<what>.+?) {_INTO} (?P<to>.+)",
    r"(?P<what>.+?) (?:really )?(?:belongs?|(?:should|must|ought to|needs? to)(?: really)? "
    r"(?:live|go|be|sit|move))(?: directly| right)? "
    r"(?:(?:with [\w ]+ )?(?:in|into|to|under) |(?=next to|beside|with))"
    r"(?P<to>.+)",
    r"(?:move|put|place) (?P<what>.+?) (?P<to>(?:next to|beside|alongside) .+)",
    r"(?P<merges>merge|combine|fold|consolidate|join) (?P<what>.+?) (?:into|in|with|as) (?P<to>.+)",
    r"create (?P<to>.+?) (?:for|containing|to hold|with|that holds|that contains) (?P<what>.+)",
)
_LINES = (
    r"(?:lines? (?P<first>\d+)(?:(?: ?- ?| to | through | and )(?P<last>\d+))?"
    r"(?: (?:of|in|from) (?P<file>\S+))?|(?P<range>\S+:\d+-\d+))"
)
_HELPER = (
    r"(?:an? |its own |their own )?(?:new |separate |private )?(?:helper ?)?(?:function|method)?"
    r"[,:]? ?(?:called |named )?(?P<name>\w+)"
)
EXTRACTING = (
    rf"(?:extract|turn|pull|move|factor|put|make) {_LINES}(?: out)? (?:into|as|to|in) {_HELPER}",
    rf"(?:make|extract|create) {_HELPER} (?:out of|from) {_LINES}",
)
_USES = r"(?:call|use|import|reference|depend)"
SIMPLE = (
    ("inline", r"inline (?P<what>.+)"),
    ("inline", r"replace (?:the |all )*(?:calls?|uses?) (?:to|of) (?P<what>\S+) with its \w+"),
    ("delete", r"(?:delete|remove|drop|get rid of) (?P<what>.+)"),
    ("delete", r"we (?:don't|do not|no longer) need (?P<what>.+?)(?: any ?more)?"),
    ("references", rf"(?:who|what|which \w+) (?:still )?{_USES}s?(?: on)? (?P<what>.+?)\??"),
    ("references", r"(?:is|does) any\w+(?: still)? (?:us|call)\w* (?P<what>.+?)\??"),
    ("references", rf"(?:where )?(?:is|are) (?P<what>.+?) (?:still |ever )?{_USES}e?d\b[\w ]*\??"),
)
ALIAS = re.compile(
    r",? (?:but |and |while )?(?:keep|leav|retain|maintain|preserv|with)\w* "
    r"(?:\w+ ){0,4}(?:alias|re-?export|old (?:name|import|path)|shim|backwards?[- ]compat\w*|"
    r"importing|importable).*|"
    r" (?:the )?(?:old|existing) (?:name|import|path)s?\b.* (?:keep working|still work|"
    r"continue to work|stay valid)\b.*",
    re.IGNORECASE,
)
REACH = re.compile(
    r",? \(?(?:(?:across|throughout|in|including(?: in)?|(?:along|together) with|as well as|"
    r"and(?: in| from)?) (?:(?:the|all|its|their|whole|entire|of|our|any|other|every|rest) )*"
    rf"(?:{WIDE}|usages|uses|imports|call(?:er)?s|files|definition|tests(?=\)))"
    r"(?: (?:to|of) (?:it|them))?|including(?: in)?(?: the)? tests|(?<=\()[\w ,]+ included|"
    r"(?:and )?(?:everywhere|wherever|anywhere|in (?:all|every)(?: the)? places?)(?: else)?"
    r"(?: (?:that |where )?(?:it|they)"
    r"(?:'s| is| are)? (?:used|referenced|called|imported|appears?|occurs?|mentioned))?|"
    rf"(?:(?:{WIDE})(?:,| and) )*(?:{WIDE}) (?:included|too|as well)|"
    r"accordingly|too|as well|"
    r"as a (?:plain|normal|regular|standalone) function)\)?"
    r"(?=,|$| (?:\(|and|in|across|throughout))",
    re.IGNORECASE,
)
SCOPE = re.compile(
    r"(?:in|inside|within) (?:the )?(?:file |module |class )?(\S+?)(?: file|"
    r" module| class)?[,:]? (?:please )?",
    re.IGNORECASE,
)
VERIFY = re.compile(
    r"(?:make sure|ensure|verify|check)(?: that| all| the| existing)* tests(?: still)? pass|"
    r"keep (?:all |the |existing )*tests (?:passing|green)|run the tests(?: afterwards?)?",
    re.IGNORECASE,
)
NO_CALLS = re.compile(
    r"(?:don't|do not|leave|there is no need to|no need to)(?: \w+){0,4} call(?:er)?s"
    r"(?: alone| as they are| unchanged)?|"
    r"(?:\w+ ){0,2}call(?:er)?s (?:should|must|can) (?:keep|stay|remain)(?: the| their| current)*"
    r" (?:behaviou?r|same|unchanged|working|as they are)",
    re.IGNORECASE,
)
LEFTOVER = re.compile(
    r"(?:delete|remove|get rid of|drop) (?:the |both )*(?:(?:old|original|now|empty|two) )*(.*?)"
    r"(?: afterwards?| after.*| once.*)?",
    re.IGNORECASE,
)
TEST_NAMES = re.compile(
    r"(?:(?:update|change) the (?:\w+ )?tests?'?s? (?:\w+ )?names?|rename (?:the|its|their|any|"
    r"all)(?: \w+)? tests?(?: functions| files?| cases)?)(?: to match)?",
    re.IGNORECASE,
)
