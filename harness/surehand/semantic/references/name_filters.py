"""Doubts about code that picks names by their start or their end, and may pick the new one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from surehand.semantic.references.hooks import base_that_finds
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file, module_name

_LISTS = ("dir", "vars", "getmembers")
_FILTER = re.compile(r"""(?:\.(lower|upper)\(\))?\.(starts|ends)with\(\(?(['"]\w+['"][^()]*)\)""")


def doubts(selection: Selection, new: str) -> Iterator[Doubt]:
    """Yield each filter that takes only one of the two names."""
    if not selection.owners and not selection.globals:
        return
    model, word = selection.model, selection.word
    for cls in selection.owners if selection.functions else ():
        if (base := base_that_finds(model, cls, new)) and not base_that_finds(model, cls, word):
            yield Doubt.at(selection.definition, f"`{base.name}` may call a method named `{new}`.")
    homes = [each.module for each in selection.globals if each.module]
    kin = [c for each in (*selection.owners, *selection.classes) for c in model.ancestors(each)]
    kin = [each for each in kin if not each.module.is_library]
    names = [module_name(model.snapshot, each.path).rpartition(".")[2] for each in homes]
    subjects = [*names, *(each.name for each in kin), *["self", "cls"] * bool(selection.owners)]
    lists = rf"(?:{'|'.join(_LISTS)})\((?:\w+\.)*(?:{'|'.join(map(re.escape, subjects))})[,)]"
    lists += r"|\b(?:self|cls)\.__dict__" * bool(selection.owners)
    lists += r"|\.__subclasses__\(" * bool(selection.classes)
    paths = {each.module.path for each in kin} | {each.path for each in homes}
    filtering = set(filter(is_python, model.texts.containing("swith(")))
    if homes:
        afar = filtering & {path for part in _LISTS for path in model.texts.containing(f"{part}(")}
        paths |= {path for path in afar if re.search(lists, model.texts.files[path].content)}
    for module in model.modules(sorted(p for p in paths & filtering if not is_test_file(p))):
        own = r"|\bglobals\(\)" * (module in homes)
        for block in module.blocks_holding("swith("):
            for function in re.finditer(r"(?s)(?:\A|def ).*?(?=\bdef |\Z)", block.text):
                found = _FILTER.finditer(function[0]) if re.search(lists + own, function[0]) else ()
                for each in (e for e in found if _takes(e, word) != _takes(e, new)):
                    start = module.starts[block][0] + function.start()
                    reason = f"This picks names, and would take only one of `{word}` and `{new}`."
                    yield Doubt(module.path, start + each.start(), start + each.end(), reason)


def _takes(test: re.Match[str], name: str) -> bool:
    name = {"lower": name.lower(), "upper": name.upper()}.get(test[1], name)
    parts = tuple(re.findall(r"""['"](\w+)['"]""", test[3]))
    return name.startswith(parts) if test[2] == "starts" else name.endswith(parts)
