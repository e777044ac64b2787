"""Doubts about code that picks names by their start, end or case, and may pick the new one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from surehand.semantic.references.hooks import base_that_finds
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.unseen import library_wanting
from surehand.semantic.symbols import Doubt
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file, module_name

_LISTS = ("dir", "vars", "getmembers")
_FILTER = re.compile(
    r"""(?:\.(?P<case>lower|upper)\(\))?\.(?P<side>starts|ends)with\(\(?(?P<parts>['"]\w+['"][^()]*)\)"""
    r"""|\[(?:0|:1)\] *[=!]= *(?P<first>['"]_['"])|\.isupper\(\)"""
)
_FILTER_WORDS = ("swith(", "isupper(", '= "_"', "= '_'")


def doubts(selection: Selection, new: str) -> Iterator[Doubt]:
    """Yield each filter that takes only one of the two names."""
    if not selection.owners and not selection.globals:
        return
    model, word = selection.model, selection.word
    for cls in selection.owners if selection.functions else ():
        if (base := base_that_finds(model, cls, new)) and not base_that_finds(model, cls, word):
            yield Doubt.at(selection.definition, f"`{base.name}` may call a method named `{new}`.")
    if package := library_wanting(selection, new):
        yield Doubt.at(selection.definition, f"`{package}` would read `{new}` as its own setting.")
    homes = [each.module for each in selection.globals if each.module]
    kin = [c for each in (*selection.owners, *selection.classes) for c in model.ancestors(each)]
    kin = [each for each in kin if not each.module.is_library]
    names = [module_name(model.snapshot, each.path).rpartition(".")[2] for each in homes]
    # Code that serves any object takes the names that are not private.
    is_hidden = bool(selection.owners) and word.startswith("_") != new.startswith("_")
    receiver = r"\w+" if is_hidden else "(?:self|cls)"
    subjects = [*map(re.escape, names), *(each.name for each in kin)]
    subjects += [receiver] * bool(selection.owners)
    lists = rf"(?:{'|'.join(_LISTS)})\((?:\w+\.)*(?:{'|'.join(subjects)})(?:\(\))?[,)]"
    lists += rf"|\b{receiver}\.__dict__" * bool(selection.owners)
    lists += r"|\.__subclasses__\(" * bool(selection.classes)
    near = {each.module.path for each in kin} | {each.path for each in homes}
    texts = model.texts
    filtering = {p for part in _FILTER_WORDS for p in texts.containing(part) if is_python(p)}
    paths = near & filtering
    if homes or is_hidden:
        parts = (*(f"{each}(" for each in _LISTS), "__dict__")
        afar = {path for part in parts for path in texts.containing(part)}
        paths |= {path for path in afar & filtering if re.search(lists, texts.files[path].content)}
    for module in model.modules(sorted(each for each in paths if not is_test_file(each))):
        own = r"|\b(?:globals|dir)\(\)" * (module in homes)
        own += r"|def __(?:get|set|del)attr" * (bool(selection.owners) and module.path in near)
        for block in (b for b in module.blocks if any(part in b.text for part in _FILTER_WORDS)):
            for function in re.finditer(r"(?s)(?:\A|def ).*?(?=\bdef |\Z)", block.text):
                found = _FILTER.finditer(function[0]) if re.search(lists + own, function[0]) else ()
                for each in (e for e in found if _takes(e, word) != _takes(e, new)):
                    start = module.starts[block][0] + function.start()
                    reason = f"This picks names, and would take only one of `{word}` and `{new}`."
                    yield Doubt(module.path, start + each.start(), start + each.end(), reason)


def _takes(test: re.Match[str], name: str) -> bool:
    if not (written := test["parts"] or test["first"]):
        return name.isupper()
    name = {"lower": name.lower(), "upper": name.upper()}.get(test["case"], name)
    parts = tuple(re.findall(r"""['"](\w+)['"]""", written))
    return name.endswith(parts) if test["side"] == "ends" else name.startswith(parts)
