"""click: an option fills the parameter of its name, and a command is named after its function."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.frameworks.reading import (
    argument,
    calls_in,
    decorated_by,
    doubts_at,
    parameters,
    strings,
    text_of,
    with_argument,
    words,
)
from surehand.semantic.callers import is_passed_around
from surehand.semantic.framework import Consequence, Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.references.exposure import Exposure, exposures
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import last_name

_COMMANDS = ("command", "group")
_KEEP_OBJECT = ("find_object", "ensure_object", "make_pass_decorator")


def _declarations(option: Site) -> list[Site]:
    given = option.node.args if isinstance(option.node, ast.Call) else []
    return [each for node in given for each in strings(option.at(node))]


def _filled_by(option: Site) -> str:
    """Return the parameter that an option's flags name: the first of the longest prefix."""
    flags = [re.split("[/;]", text_of(each) or "")[0].strip() for each in _declarations(option)]
    first = max(flags, key=lambda flag: len(flag) - len(flag.lstrip("-")), default="")
    return "" if any(map(str.isidentifier, flags)) else first.lstrip("-").replace("-", "_").lower()


def _is_clicks(decorator: Exposure) -> bool:
    package, name = decorator.library.package, last_name(decorator.site.node)
    return package == "click" or (package == "flask" and name in _COMMANDS)


def _passed_from_elsewhere(selection: Selection) -> Iterator[Doubt]:
    """Yield what may pass a command's parameter by name, besides the command's own decorators."""
    word = selection.word
    reason = f"This may pass `{word}` to the command by its name."
    for use in (use for name in ("option", "argument") for use in selection.model.uses(name)):
        if use.call and not decorated_by(shared := use.at(use.call)):
            if word in (_filled_by(shared), *map(text_of, _declarations(shared))):
                yield Doubt.of_node(shared, reason)
    names = "|".join(each.node.name for each in selection.takers)
    pattern = rf"\.forward\((?:\w+\.)*(?:{names})\b|@(?:{names})\.result_callback"
    yield from doubts_at(selection, pattern, "click", reason)
    yield from doubts_at(selection, r"\bdefault_map\b", "default_map", reason)
    if any(each.site and text_of(each.site) == word for each in selection.others):
        pattern = r"(?:\bctx|context(?:\(\))?|\.parent)\.params\b|\b(?:param|option)\.name\b"
        yield from doubts_at(selection, pattern, "click", f"This may take `{word}` by its name.")
    reason = f"This makes an environment variable's name from `{word}`."
    yield from doubts_at(selection, "auto_envvar_prefix", "auto_envvar_prefix", reason)


class Click(Framework):
    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        for site, _ in calls_in(top, ("option", "argument")) if inference.heuristics else ():
            if (function := decorated_by(site)) and imported_name(site).startswith("click."):
                for each in _declarations(site):
                    is_name = (text_of(each) or "").isidentifier()
                    yield from parameters(words(each), [function]) if is_name else words(each)

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        if exposure.kind == "handed" and isinstance(cls := exposure.subject, Class):
            # It reads no annotation, and only keeps a context's object. `Choice` lists an enum.
            is_enum = selection.model.inference.hierarchy.mro(cls).has("Enum")
            is_kept = last_name(exposure.site.argument_of) in _KEEP_OBJECT
            if not is_enum and (is_kept or not is_passed_around(exposure.site)):
                return None
        is_function = isinstance(exposure.subject, Function) and exposure.kind != "named"
        return exposure.only("strings") if is_function else exposure

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        word = selection.word
        met = [
            each for each in exposures(selection) if each.kind == "decorator" and _is_clicks(each)
        ]
        for each in exposures(selection) if selection.functions else ():
            is_option = isinstance(each.site.parent, ast.keyword)
            is_given = each.kind == "handed" and last_name(each.site.argument_of) in _COMMANDS
            if is_given and not is_option:
                yield Doubt.of_node(each.site, f"This makes a command's name from `{word}`.")
        if any(each.subject in selection.takers for each in met):
            yield from _passed_from_elsewhere(selection)
        for each in met:
            site, name = each.site, last_name(each.site.node)
            if each.subject in selection.takers and name == "option" and _filled_by(site) == word:
                yield with_argument(site, f'"{new}"', is_keyword=False)
                yield "The option keeps its flag."
            elif each.subject in selection.takers and name != "option" and _filled_by(site) == word:
                yield Doubt.of_node(site, f"This fills `{word}` by its name.")
            elif (
                each.subject in selection.functions
                and name in _COMMANDS
                and not argument(site, 0, "name")
            ):
                if re.search("_(?:command|cmd|group|grp)$", word):  # click 8.2 drops such an ending
                    yield Doubt.of_node(site, f"This makes a command's name from `{word}`.")
                else:
                    command = word.lower().replace("_", "-")
                    yield with_argument(site, f'name="{command}"')
                    yield "The command keeps its name."


FRAMEWORK = Click()
