"""What a pydantic model's source says, and where its data comes from or goes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.semantic.inference import Inference
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.written_keys import is_written_out
from surehand.semantic.site import Site, keyword_value
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class, class_of
from surehand.syntax.nodes import last_name

MODEL, SETTINGS = "pydantic.BaseModel", "pydantic_settings.BaseSettings"
LOADS = ("model_validate", "model_validate_json", "parse_obj", "parse_raw", "model_construct")
_ADAPTERS = ("TypeAdapter", "parse_obj_as", "parse_raw_as")
_IS_OPEN = re.compile(r"""extra\s*=\s*\S*allow|['"]extra['"]\s*:\s*['"]allow""")


def source_of(inference: Inference, cls: Class) -> str:
    """Return the text of the project's classes among a model's ancestors."""
    own = (each for each in inference.hierarchy.mro(cls).classes if not each.module.is_library)
    parts = ((each, part) for each in own for part in each.module.parts(each.scope))
    return "\n".join(
        part.block.text if part.block.member_of else Site(c.module, part, c.node).source
        for c, part in parts
    )


def is_as_written(inference: Inference, cls: Class) -> bool:
    """Return whether only pydantic and the project say what a model takes, and it takes no more."""
    mro, source = inference.hierarchy.mro(cls), source_of(inference, cls)
    packages = {inference.libraries.package_of(each.module) for each in mro.classes}
    is_shared = re.search(r"model_config\s*=\s*(?!\s|\w*ConfigDict\(|\{)|\*\*", source)
    is_plain = (
        packages <= {"", "pydantic", "pydantic_settings", "abc"} and not cls.module.is_library
    )
    return mro.complete and is_plain and not is_shared and not _IS_OPEN.search(source)


def family_of(selection: Selection) -> list[Class]:
    own = models_of(selection)
    return list(dict.fromkeys([*own, *(e for cls in own for e in selection.model.subclasses(cls))]))


def models_of(selection: Selection) -> list[Class]:
    ancestor, model = selection.model.inference.libraries.ancestor, selection.model
    owners = selection.owners if selection.has_fields else []
    return [c for c in owners if any(ancestor(e, MODEL) for e in (c, *model.subclasses(c)))]


def outer_data(selection: Selection, family: list[Class]) -> Iterator[Doubt]:
    """Yield each place where the model meets data, or objects, that we cannot see into."""
    model, word = selection.model, selection.word
    for use in (site for cls in family for site in model.uses(cls.name)):
        method = use.at(use.parent) if isinstance(use.parent, ast.Attribute) else use
        call = method.call
        is_loaded = (
            call
            and last_name(call) in LOADS
            and call.args
            and not isinstance(call.args[0], ast.Dict)
        )
        is_splatted = (
            call
            and (method is use or "construct" in last_name(call))
            and any(k.arg is None and not isinstance(k.value, ast.Dict) for k in call.keywords)
        )
        if call and (is_loaded or is_splatted):
            yield Doubt.of_node(
                use.at(call), f"The data that this reads may have the key `{word}`."
            )
        elif any(last_name(parent) in _ADAPTERS for _, parent in use.ancestry()):
            yield Doubt.of_node(use, f"The data that this reads may have the key `{word}`.")
        elif not call and _is_nested(use):
            yield Doubt.of_node(
                use, f"Another model holds this one, and its data may have the key `{word}`."
            )
    for use in _calls_on(selection, family, "model_dump", "model_dump_json", "dict"):
        dump, has_namesake = use.at(use.call or use.node), any(e.defines for e in selection.others)
        if (has_namesake or isinstance(dump.parent, ast.keyword)) and _is_passed_on(dump):
            reason = f"This hands on `{word}` as a key, which other code may expect."
            yield Doubt.of_node(use, reason)
    for use in _calls_on(selection, family, "model_copy"):
        changes = keyword_value(use.call, "update")
        if changes and not is_written_out(model, use.at(changes)):
            yield Doubt.of_node(use.at(changes), f"This may have the key `{word}`.")


def _calls_on(selection: Selection, family: list[Class], *methods: str) -> Iterator[Site]:
    """Yield each of these methods where it is called on one of the models."""
    model = selection.model
    kin = {each for cls in family for each in model.ancestors(cls)}
    for use in (each for name in methods for each in model.uses(name) if each.call):
        if isinstance(use.node, ast.Attribute):
            classes = map(class_of, model.type_of(use.at(use.node.value)))
            yield from [use] * any(cls.itself in kin for cls in classes if cls)


def _is_nested(use: Site) -> bool:
    return use.scope.kind == "class" and any(
        isinstance(p, ast.AnnAssign) for _, p in use.ancestry()
    )


def _is_passed_on(dump: Site) -> bool:
    return (
        not isinstance(dump.parent, ast.Compare | ast.Subscript)
        and last_name(dump.parent) != "print"
    )
