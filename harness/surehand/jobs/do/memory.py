"""What a request has named so far. That decides what a name, "it" or "there" means next."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Token, Tokens, outline, says, word_at
from surehand.jobs.do.names import Names, file_of, is_under, name_of

KINDS = {
    "parameter": v.PARAMETERS,
    "local": v.LOCALS,
    "file": v.FILES,
    "folder": v.FOLDERS,
    "function": v.FUNCTIONS,
    "class": v.CLASSES,
    "constant": v.words("constant constants variable attribute field"),
}
INNER = frozenset({"parameter", "local"})


class Memory:
    """Every target here is written as the project has it today, whatever the steps will do."""

    def __init__(self, names: Names, here: str | None = None) -> None:
        self.names = names
        self.topic: list[str] = [here] if here else []
        self.seen: list[str] = list(self.topic)  # every target that was named, the latest last
        self.remarks: list[Token] = []  # the words of the clauses that were no step
        self.created: Tokens = ()  # the words for a new file, which a move is yet to fill
        self.made: dict[str, str] = {}  # the names that steps give, with their targets
        self.corrections: dict[str, str] = {}

    @property
    def functions(self) -> list[str]:
        """The functions that have been named, or whose parameters have, the likeliest first."""
        latest = dict.fromkeys([*self.topic, *reversed(self.seen)])
        owners = (each if self.names.node(each) else each.rpartition(".")[0] for each in latest)
        return [each for each in owners if self.names.function(each)]

    def is_name(self, token: Token) -> bool:
        return bool(self.meanings(token))

    def places(self, token: Token) -> list[str]:
        made = self.made.get(name_of(token.text), "")
        if made and "::" not in made:
            return [made]
        return self.names.places(token.text) if token.kind in ("word", "name", "path") else []

    def meanings(
        self,
        token: Token,
        files: Sequence[str] = (),
        owner: str | None = None,
        kinds: Set[str] = frozenset(),
    ) -> list[str]:
        """Return what a name may be within these files and this owner. `kinds` break a tie."""
        text, names = token.text.partition("(")[0], self.names
        if token.kind not in ("word", "name", "path", "signature") or not text:
            return []
        if "::" in text:
            return [text]
        if owner:
            return names.inside(owner, text, is_parameter="parameter" in kinds)
        if text in self.made:
            return [self.made[text]]
        places = [each for each in self.places(token) if not files or is_under(each, files)]
        if token.kind == "path" or (places and not kinds.isdisjoint(("file", "folder"))):
            return [each for each in places if names.kind(each) in kinds] or places
        if "." in text and not places:
            return self._dotted(token._replace(text=text), files)
        defined = names.targets(text, files)
        inner = [f"{each}.{text}" for each in self.functions if names.is_bound_in(each, text)][:1]
        if kinds & INNER:
            return inner or names.inner_targets(text, files) or defined
        near = [each for each in defined if is_under(file_of(each), [*map(file_of, self.seen)])]
        found = inner or near or defined or places
        return found if found or not token.is_code else names.inner_targets(text, files)

    def _dotted(self, token: Token, files: Sequence[str]) -> list[str]:
        outer, _, last = token.text.rpartition(".")
        name, found = token._replace(text=last), []
        for each in self.meanings(token._replace(text=outer), files):
            found += self.meanings(name, (), each) if "::" in each else self.meanings(name, [each])
        return found

    def note(self, words: Tokens, *, keeps_topic: bool = False) -> None:
        """Take in a clause that is no step. What it is mainly about becomes the topic."""
        self.remarks += words
        found = self._named_in(words)
        self.seen += [found[at] for at in sorted(found, reverse=True)]
        is_about_topic = keeps_topic or word_at(words, 0) in v.FINITE | {"it", "they"}
        # An English word that happens to be a name is no reason to change the topic.
        sure = [at for at in found if words[at].is_code or labels(words, at) or at < 3]
        sure += [at for at in found if found[at].rpartition(".")[0] in found.values()]
        if self._starts_unknown(words, found) and not is_about_topic:
            self.topic = []
            return
        if not (sure if self.topic else found) or (self.topic and is_about_topic):
            return
        at = min(sure or found, key=lambda at: self._rank(words, at, found[at]))
        # In "there is an unused constant in x.py", the file is only where the topic is.
        is_place = "::" not in found[at] and says(words[:at], v.DEFINITIONS | v.INNER)
        self.topic = [] if is_place else [found[at]]
        while word_at(words, at + 1) in (",", "and", "nor") and (at := at + 2) in found:
            self.topic.append(found[at])

    def _starts_unknown(self, words: Tokens, found: dict[int, str]) -> bool:
        """Whether it is about a name that several things have. Its file must not stand in."""
        first = next((at for at, each in enumerate(words) if each.kind == "name"), None)
        return first is not None and first not in found and first < 3 and self.is_name(words[first])

    def _named_in(self, words: Tokens) -> dict[int, str]:

        found: dict[int, str] = {}
        for at in (at for at in range(len(words)) if _stands_out(words, at)):
            kinds = labels(words, at)
            files = next(
                (self.places(each) for each in (*words[at:], *words) if each.kind == "path"), []
            )
            meant = self.meanings(words[at], files, None, kinds)
            if len(meant := meant or self.meanings(words[at], (), None, kinds)) == 1:
                found[at] = meant[0]
        # A function may come after its parameter, so these are looked for last.
        for function in [e for e in found.values() if self.names.kind(e) == "function"][:1]:
            for at, token in enumerate(words):
                is_name = token.word not in v.FILLER or labels(words, at) & INNER
                if is_name and self.names.is_bound_in(function, token.text):
                    found[at] = f"{function}.{token.text}"
        return found

    def _rank(self, words: Tokens, at: int, target: str) -> tuple[bool, bool, int]:
        """A parameter or a local comes before its function, and a mere place comes last."""
        is_last = at == len(words) - 1 and word_at(words, at - 1) not in v.DETERMINERS
        is_last = is_last and self.names.is_parameter(target)
        is_inner = self.names.kind(target) in INNER and (is_last or _stands_out(words, at))
        before = [each.word for each in words[:at] if each.word not in v.DETERMINERS]
        is_scope = before[-1:] in (["in"], ["inside"], ["from"]) or word_at(words, at + 1) == "'s"
        return not is_inner, is_scope or ("::" not in target and len(before) > 1), at

    def recalled(self, words: Tokens, kinds: Set[str]) -> list[str]:
        """Return what "it", "them" or "that parameter" means."""
        if says(words, v.PLURALS):
            alike = [each for each in self.seen if ("::" in each) == ("::" in "".join(self.topic))]
            said = [each.text for each in self.remarks]
            pair = sorted({*alike}, key=lambda each: [*said, name_of(each)].index(name_of(each)))
            return self.topic if self.topic[1:] else pair * (len(pair) == 2)
        if not kinds or says(words, v.ARTICLES):
            return [] if kinds else self.topic
        owners = [each.rpartition(".")[0] for each in self.topic if "." in each.partition("::")[2]]
        latest = [*self.topic, *reversed(self.seen), *owners, *map(file_of, self.topic)]
        found = [each for each in latest if self.names.kind(each) in kinds]
        found += [each for each in self.topic if each in self.made.values() and "function" in kinds]
        return found[:1] or self.unused_parameter * ("parameter" in kinds)

    @property
    def unused_parameter(self) -> list[str]:
        """The one parameter that a remark such as "f has an unused argument" can mean."""
        is_told = says(self.remarks, v.PARAMETERS) and says(self.remarks, {"unused"})
        unused = [f"{f}.{e}" for f in self.functions[:1] for e in self.names.unused_parameters(f)]
        return unused if is_told and len(unused) == 1 else []


def labels(words: Tokens, at: int) -> set[str]:
    """Return the kinds that the words beside a name give it, as in "the count variable"."""
    before = at - 1 - (word_at(words, at - 1) in ("called", "named"))
    after = at + 1 + (word_at(words, at + 1) in ("static", "keyword"))
    beside = {word_at(words, before), word_at(words, after)}
    is_name = words[at].word not in v.GRAMMAR
    return {kind for kind, said in KINDS.items() if is_name and beside & said}


def _stands_out(words: Tokens, at: int) -> bool:
    """In a large project most English words name something, so few of them can be trusted to."""
    token, after = words[at], word_at(words, at + 1)
    if not token.is_plain or token.word in v.FILLER:
        return token.is_code or (token.is_plain and bool(labels(words, at)))
    is_subject = (
        after in v.FINITE | {"never", "and", "'s"}
        or (after[-1:] == "s" and after not in v.FILLER)
        or len(words) == 1
    )
    is_object = word_at(words, at - 1) in v.RENAMES | v.MOVES | v.DELETES or re.search(
        r"\b(?:than|for|touch|having|passes|at|why is)$", outline(words[:at])
    )
    return bool(labels(words, at) or is_subject or is_object)
