"""pydantic: a model's fields are its constructor's keywords, and the keys of its data."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.frameworks.pydantic.alias import alias_for
from surehand.frameworks.pydantic.models import (
    LOADS,
    MODEL,
    SETTINGS,
    family_of,
    is_as_written,
    models_of,
    outer_data,
    source_of,
)
from surehand.frameworks.reading import (
    argument,
    attributes,
    calls_in,
    class_at,
    derives_from,
    doubts_at,
    instance,
    keywords,
    strings,
)
from surehand.semantic.framework import Consequence, Framework, Members, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class, Function, Instance, Values, class_of
from surehand.syntax.nodes import last_name
from surehand.syntax.unparsing import unparse
from surehand.workspace.outcome import Refusal

_NAME_FIELDS = ("field_validator", "field_serializer", "validator")
_DUMPS = ("model_dump", "model_dump_json", "dict", "json", "model_copy", "copy")


def _keywords(inference: Inference, cls: Class) -> set[str] | None:
    source = source_of(inference, cls)
    is_rewritten = re.search("alias_generator|def __init__|model_validator|root_validator", source)
    if (
        is_rewritten
        or not is_as_written(inference, cls)
        or inference.libraries.ancestor(cls, SETTINGS, "pydantic.RootModel")
    ):
        return None
    own = (each for each in inference.hierarchy.mro(cls).classes if not each.module.is_library)
    fields = {
        n for c in own for n, bindings in c.module.names(c.scope).items() if bindings[0].annotation
    }
    return fields | set(
        re.findall(r"""['"](\w+)['"]""", source) if "alias" in source.lower() else ()
    )


class Pydantic(Framework):
    lists_fields = ("model_dump", "model_dump_json", "dict", "json", "model_fields")

    def call(
        self, inference: Inference, callee: Function | Class, at: Site | None
    ) -> Values | None:
        if (
            isinstance(callee, Function)
            and callee.module.is_library
            and callee.node.name in (*LOADS, "model_copy", "copy")
        ):
            return instance(class_of(callee.receiver))
        return None

    def members(self, inference: Inference, cls: Class) -> Members | None:
        is_model = inference.libraries.ancestor(cls, MODEL) and is_as_written(inference, cls)
        return Members(frozenset(), is_complete=True) if is_model else None

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        for site, call in calls_in(top):
            name = last_name(call.func)
            if name in _NAME_FIELDS and site.scope.kind == "class":
                cls = Class(site.module, site.module.whole(site.scope))
                is_checked = not argument(
                    site, -1, "check_fields"
                ) and inference.libraries.ancestor(cls, MODEL)
                accepted = (
                    inference.hierarchy.member_names(cls)
                    if is_checked and is_as_written(inference, cls)
                    else None
                )
                yield from attributes(
                    (s for a in call.args for s in strings(site.at(a))), (Instance(cls),), accepted
                )
            elif (
                name in (*_DUMPS, *LOADS)
                and isinstance(call.func, ast.Attribute)
                and (call.args or call.keywords)
            ):
                for cls in derives_from(inference, inference.at(site.at(call.func.value)), MODEL)[
                    :1
                ]:
                    given = [argument(site, -1, key) for key in ("include", "exclude", "update")]
                    given += (
                        [argument(site, 0, "obj")]
                        if name in ("model_validate", "parse_obj")
                        else []
                    )
                    named = [
                        *(s for each in given for s in strings(each)),
                        *(keywords(site) if "construct" in name else ()),
                    ]
                    yield from attributes(named, instance(cls))
            elif (
                call.keywords
                and name[:1].isupper()
                and (made := class_at(inference, site.at(call.func)))
            ):
                if inference.libraries.ancestor(made, MODEL) and (
                    accepted := _keywords(inference, made)
                ):
                    yield from attributes(keywords(site), (Instance(made),), accepted)

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        inference, subject = selection.model.inference, exposure.subject
        if isinstance(subject, Function):
            is_public = last_name(exposure.site.node) in ("computed_field", "validate_call")
            is_by_name = selection.word in ("values", "field", "config")  # in an older validator
            is_public |= is_by_name and subject in selection.takers
            return exposure if is_public else None
        if subject in selection.classes:
            return None
        if exposure.kind == "handed" and subject in family_of(selection) and alias_for(selection):
            return None
        if exposure.kind == "base" and inference.libraries.ancestor(subject, MODEL):
            cls = class_of(subject)
            is_option = selection.word.startswith("model_") or selection.word == "Config"
            is_key = selection.has_fields and not alias_for(selection)
            return (
                exposure if is_option or not cls else exposure.only("keys" if is_key else "strings")
            )
        return exposure

    def copies_attributes(self, inference: Inference, cls: Class) -> bool:
        """FastAPI reads a response model from attributes whatever its settings say."""
        if re.search("from_attributes|orm_mode", source_of(inference, cls)):
            return True
        return bool(
            inference.search(cls.name, "fastapi") or inference.search(cls.name, "from_attributes")
        )

    def keeps_keys(self, selection: Selection) -> bool:
        return bool(family_of(selection) and alias_for(selection))

    def require_renamable(self, selection: Selection, new: str) -> None:
        if models_of(selection) and new.startswith("_") != selection.word.startswith("_"):
            raise Refusal("pydantic takes a name with a leading underscore for no field.")

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        word, model = selection.word, selection.model
        family = family_of(selection)
        if not family or word.startswith("_"):
            return
        sources = "\n".join(source_of(model.inference, each) for each in family)
        has_alias = any(b.value and "alias" in unparse(b.value) for _, b in selection.bindings)
        if (
            any(model.inference.libraries.ancestor(each, SETTINGS) for each in family)
            and not has_alias
        ):
            variable = rf"""(?im)(?:^[ \t-]*(?:export |ENV )?|['"])\w*{word}(?=\s*[=:]|['"])"""
            reason = f"This variable may fill `{word}`, and would be ignored afterwards."
            found = (
                d
                for form in {word.upper(), word}
                for d in doubts_at(selection, variable, form, reason)
            )
            renamed = {(each.path, each.end) for each in selection.occurrences}
            yield from (each for each in found if (each.path, each.end) not in renamed)
            yield f"`{word}` also names an environment variable, which is now {new.upper()}."
        elif "alias_generator" in sources and not has_alias:
            yield Doubt.at(
                selection.definition, f"The alias generator makes a key of the data from `{word}`."
            )
        elif alias := alias_for(selection):
            yield from alias
        else:
            yield from outer_data(selection, family) if not has_alias else ()
            yield f"`{word}` is also a key in the data of `{family[0].name}`."


FRAMEWORK = Pydantic()
