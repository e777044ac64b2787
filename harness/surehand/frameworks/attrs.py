"""attrs, whose classes are like dataclasses, but take a private field `_code` as `code`."""

from __future__ import annotations

from collections.abc import Iterator

from surehand.frameworks.reading import argument, calls_in, class_value, keywords, words
from surehand.semantic.framework import Companion, Consequence, Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Symbol
from surehand.semantic.values import Class, class_of
from surehand.syntax.nodes import last_name
from surehand.workspace.outcome import Refusal


def _keyword(owner: Class, name: str) -> Symbol:
    return Symbol(owner.module, None, f"{owner.name}({name})")


class Attrs(Framework):
    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        for site, call in calls_in(top) if inference.heuristics else ():
            is_copy = last_name(call) == "evolve" and call.args
            # A search for each new word reads the whole project, so the words are always the same.
            private = (f"_{each.arg}" for each in call.keywords)
            may_be_private = any(inference.search(w, p) for p in private for w in ("attr", "attrs"))
            callee = site.at(call.args[0] if is_copy else call.func)
            made = inference.at(callee) if may_be_private else ()
            for cls in (
                c for v in made if (is_copy or isinstance(v, Class)) and (c := class_of(v))
            ):
                for each in (m for k in keywords(site) for m in words(k)):
                    if self in inference.libraries.of_class(cls) and (
                        owner := self._private(inference, cls, each.name)
                    ):
                        yield each.meaning(symbols=(_keyword(owner, each.name),))

    def _private(self, inference: Inference, cls: Class, keyword: str) -> Class | None:
        """Return the class whose private field a keyword fills."""
        found, value = (
            inference.hierarchy.member(cls, f"_{keyword}"),
            class_value(inference, cls, f"_{keyword}"),
        )
        if (
            not found
            or found.bindings[0].kind == "function"
            or (value and argument(value, -1, "alias"))
        ):
            return None
        return Class(found.module, found.scope)

    def _owners(self, selection: Selection) -> list[Class]:
        of_class = selection.model.inference.libraries.of_class
        return [
            each for each in selection.owners if selection.has_fields and self in of_class(each)
        ]

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        return None  # it does what dataclasses do, and those are modelled

    def require_renamable(self, selection: Selection, new: str) -> None:
        is_keyword = any(each.role == "keyword" for each in selection.occurrences)
        if new.startswith("_") and is_keyword and self._owners(selection):
            raise Refusal(f"attrs would take the keyword of `{new}` without its underscore.")

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        keyword, owners = selection.word.lstrip("_"), self._owners(selection)
        if owners and keyword != selection.word and keyword != new.lstrip("_"):
            yield Companion(keyword, new.lstrip("_"), tuple(_keyword(c, keyword) for c in owners))


FRAMEWORK = Attrs()
