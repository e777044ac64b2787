"""pydantic: a model's fields are its constructor's keywords, and the keys of its data."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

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
from surehand.workspace.outcome import Refusal

MODEL, SETTINGS = "pydantic.BaseModel", "pydantic_settings.BaseSettings"
_NAME_FIELDS = ("field_validator", "field_serializer", "validator")
_DUMPS = ("model_dump", "model_dump_json", "dict", "json", "model_copy", "copy")
_LOADS = ("model_validate", "model_validate_json", "parse_obj", "parse_raw", "model_construct")
_IS_OPEN = re.compile(r"""extra\s*=\s*\S*allow|['"]extra['"]\s*:\s*['"]allow""")


def _source(inference: Inference, cls: Class) -> str:
    """Return the text of the project's classes among a model's ancestors."""
    own = (each for each in inference.hierarchy.mro(cls).classes if not each.module.is_library)
    parts = ((each, part) for each in own for part in each.module.parts(each.scope))
    return "\n".join(
        part.block.text if part.block.member_of else Site(c.module, part, c.node).source
        for c, part in parts
    )


def _is_as_written(inference: Inference, cls: Class) -> bool:
    """Return whether only pydantic and the project say what a model takes, and it takes no more."""
    mro, source = inference.hierarchy.mro(cls), _source(inference, cls)
    packages = {inference.libraries.package_of(each.module) for each in mro.classes}
    is_shared = re.search(r"model_config\s*=\s*(?!\s|\w*ConfigDict\(|\{)|\*\*", source)
    is_plain = (
        packages <= {"", "pydantic", "pydantic_settings", "abc"} and not cls.module.is_library
    )
    return mro.complete and is_plain and not is_shared and not _IS_OPEN.search(source)


def _keywords(inference: Inference, cls: Class) -> set[str] | None:
    source = _source(inference, cls)
    is_rewritten = re.search("alias_generator|def __init__|model_validator|root_validator", source)
    if (
        is_rewritten
        or not _is_as_written(inference, cls)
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
    def call(
        self, inference: Inference, callee: Function | Class, at: Site | None
    ) -> Values | None:
        if (
            isinstance(callee, Function)
            and callee.module.is_library
            and callee.node.name in (*_LOADS, "model_copy", "copy")
        ):
            return instance(class_of(callee.receiver))
        return None

    def members(self, inference: Inference, cls: Class) -> Members | None:
        is_model = inference.libraries.ancestor(cls, MODEL) and _is_as_written(inference, cls)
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
                    if is_checked and _is_as_written(inference, cls)
                    else None
                )
                yield from attributes(
                    (s for a in call.args for s in strings(site.at(a))), (Instance(cls),), accepted
                )
            elif (
                name in (*_DUMPS, *_LOADS)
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
            return exposure if is_public else None
        if subject in selection.classes:
            return None
        if exposure.kind == "base" and inference.libraries.ancestor(subject, MODEL):
            cls = class_of(subject)
            is_option = selection.word.startswith("model_") or selection.word == "Config"
            return (
                exposure
                if is_option or not cls
                else exposure.only("keys" if selection.has_fields else "strings")
            )
        return exposure

    def copies_attributes(self, inference: Inference, cls: Class) -> bool:
        """FastAPI reads a response model from attributes whatever its settings say."""
        if re.search("from_attributes|orm_mode", _source(inference, cls)):
            return True
        return bool(
            inference.search(cls.name, "fastapi") or inference.search(cls.name, "from_attributes")
        )

    def require_renamable(self, selection: Selection, new: str) -> None:
        if self._models(selection) and new.startswith("_") != selection.word.startswith("_"):
            raise Refusal("pydantic takes a name with a leading underscore for no field.")

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        word, model = selection.word, selection.model
        own = self._models(selection)
        family = list(
            dict.fromkeys([*own, *(each for cls in own for each in model.subclasses(cls))])
        )
        if not family or word.startswith("_"):
            return
        sources = "\n".join(_source(model.inference, each) for each in family)
        has_alias = any(b.value and "alias" in ast.unparse(b.value) for _, b in selection.bindings)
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
        else:
            yield from self._of_outer_data(selection, family) if not has_alias else ()
            yield f"`{word}` is also a key in the data of `{own[0].name}`."

    def _models(self, selection: Selection) -> list[Class]:
        ancestor, model = selection.model.inference.libraries.ancestor, selection.model
        owners = selection.owners if selection.has_fields else []
        return [c for c in owners if any(ancestor(e, MODEL) for e in (c, *model.subclasses(c)))]

    def _of_outer_data(self, selection: Selection, family: list[Class]) -> Iterator[Doubt]:
        """Yield each place where the model meets data, or objects, that we cannot see into."""
        model, word = selection.model, selection.word
        for use in (site for cls in family for site in model.uses(cls.name)):
            method = use.at(use.parent) if isinstance(use.parent, ast.Attribute) else use
            call = method.call
            is_loaded = (
                call
                and last_name(call) in _LOADS
                and call.args
                and not isinstance(call.args[0], ast.Dict)
            )
            is_splatted = (
                call
                and method is use
                and any(k.arg is None and not isinstance(k.value, ast.Dict) for k in call.keywords)
            )
            if call and (is_loaded or is_splatted):
                yield Doubt.of_node(
                    use.at(call), f"The data that this reads may have the key `{word}`."
                )
            elif not call and self._is_nested(use):
                yield Doubt.of_node(
                    use, f"Another model holds this one, and its data may have the key `{word}`."
                )
        for name in ("model_dump", "dict"):
            for use in (
                each
                for each in model.uses(name)
                if each.call and isinstance(each.node, ast.Attribute)
            ):
                receivers = model.type_of(use.at(getattr(use.node, "value", use.node)))
                kin = {each for cls in family for each in model.ancestors(cls)}
                is_ours = any(cls.itself in kin for cls in filter(None, map(class_of, receivers)))
                has_namesake = any(each.defines for each in selection.others)
                if (
                    is_ours
                    and use.call
                    and (has_namesake or isinstance(use.at(use.call).parent, ast.keyword))
                    and self._is_passed_on(use.at(use.call))
                ):
                    yield Doubt.of_node(
                        use, f"This hands on `{word}` as a key, which other code may expect."
                    )

    def _is_nested(self, use: Site) -> bool:
        return use.scope.kind == "class" and any(
            isinstance(p, ast.AnnAssign) for _, p in use.ancestry()
        )

    def _is_passed_on(self, dump: Site) -> bool:
        return (
            not isinstance(dump.parent, ast.Compare | ast.Subscript)
            and last_name(dump.parent) != "print"
        )


FRAMEWORK = Pydantic()
