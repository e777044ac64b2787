"""What a template's variables are, from its own tags and the context that its views give."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from surehand.semantic.contexts import stored_around, stored_by
from surehand.semantic.model import SemanticModel
from surehand.semantic.site import Site
from surehand.semantic.values import UNKNOWN, Class, Function, Instance, Values, union
from surehand.syntax.nodes import last_name, string_value
from surehand.syntax.templates import may_be_template, tags

_EXPRESSION = r"(\w+(?:\.\w+|\(\))*)(\S*)"  # a chain of attributes, and whatever follows it
_EXTENDS = r"""\{%-?\s*extends\s+['"](.+?)['"]"""
_BLOCK = r"\{%-?\s*(?:block\s+([\w-]+)|endblock\b).*?%\}"
_PICKS = {"": "", "|first": ".0", "|last": ".0", "|random": ".0"}  # a filter, as a chain's end
_DEEPEST = 6  # templates that include templates, and variables that name variables


@dataclass(frozen=True)
class TemplateTypes:
    model: SemanticModel
    path: str
    text: str
    depth: int = 0

    def value(self, chain: str, offset: int) -> Values:
        """Return what `a.b.c` is at an offset. A template calls a method with no parentheses."""
        inference, (first, *rest) = self.model.inference, re.sub(r"\(.*?\)", "", chain).split(".")
        if not first.isidentifier() or "[" in chain or self.depth > _DEEPEST:
            return UNKNOWN
        if rest[:1] == ["list"] and (rows := self._regrouped(first, offset)):
            return self._deeper.value(".".join([rows[1], *rest[1:]]), rows.start())
        values = self._local(first, offset) or self._around_block(first, offset)
        values = values or union(self._given(first)) or UNKNOWN
        if rest and not any(values):
            values = inference.guess(self._by_noun(first, rest[0])) or UNKNOWN
        for name in rest:
            found = union(
                inference.step(v, "each") if name.isdigit() else inference.attribute(v, name)
                for v in values
            )
            values = union(inference.called(v) if isinstance(v, Function) else (v,) for v in found)
        return values or UNKNOWN

    def _by_noun(self, noun: str, relation: str) -> Values:
        """Take the unknown `book` of `book.reviews` for a `Book`, if that has such a relation."""
        inference, noun = self.model.inference, noun.replace("_", "")
        owners = (c for each in self.model.frameworks for c in each.having(inference, relation))
        return tuple(Instance(each) for each in owners if each.name.lower() == noun)

    @property
    def _deeper(self) -> TemplateTypes:
        return replace(self, depth=self.depth + 1)

    def _regrouped(self, group: str, offset: int) -> re.Match[str] | None:
        """Find the `rows` of `regroup rows by x as groups`, if the name loops over `groups`."""
        above = self.text[:offset]
        loops = re.findall(rf"\bfor\s+{group}\s+in\s+(\w+)", above)
        pattern = rf"regroup\s+([\w.]+)\S*\s+by\s+\S+\s+as\s+{loops[-1]}\b" if loops else None
        return [None, *re.finditer(pattern, above)][-1] if pattern else None

    def _local(self, name: str, offset: int) -> Values:
        """Return the value from the nearest tag above that binds the name and is still open."""
        deeper, closed = self._deeper, 0
        for tag in reversed([each for each in tags(self.text) if each.start() < offset]):
            opener = re.match(r"\{%-?\s*(\w*)", tag[0])
            kind, is_inside = opener[1] if opener else "", offset < tag.end()
            if kind in ("endfor", "endwith", "endmacro"):
                closed += 1
            elif kind in ("for", "with", "macro") and closed:
                closed -= 1
            elif kind and not is_inside and (kind != "include" or offset == tag.end()):
                if loop := re.search(rf"\bfor\s+{name}\s+in\s+{_EXPRESSION}", tag[0]):
                    is_whole = not loop[2] or re.match(
                        r"-?%|\|(?:dict)?(?:sort|slice|rev)", loop[2]
                    )
                    items = deeper.value(loop[1], tag.start()) if is_whole else UNKNOWN
                    return union(self.model.inference.step(v, "each") for v in items) or UNKNOWN
                bound = rf"\b{name}\s*=\s*{_EXPRESSION}|with\s+{_EXPRESSION}\s+as\s+{name}\b"
                if kind in ("with", "set", "include") and (alias := re.search(bound, tag[0])):
                    chain = alias[1] or alias[3]
                    picked = _PICKS.get((alias[2] or alias[4] or "").strip("-%},"))
                    return UNKNOWN if picked is None else deeper.value(chain + picked, tag.start())
                targets = re.split(r" in |=", tag[0])[0] if kind in ("for", "set") else tag[0]
                prefix = r"\b" if kind in ("for", "set", "macro", "call") else r"\bas\s+"
                if re.search(rf"{prefix}{name}\b", targets):  # bound in a way that we do not follow
                    return UNKNOWN
        return ()

    def _around_block(self, name: str, offset: int) -> Values:
        """Return the value from a tag that stands around this block in an extended template."""
        extended = re.search(_EXTENDS, self.text)
        opened: list[str] = []
        for match in re.finditer(_BLOCK, self.text[:offset]) if extended else ():
            opened = [*opened, match[1]] if match[1] else opened[:-1]
        if not extended or not opened or self.depth > _DEEPEST:
            return ()
        block, found = opened[0], []
        for path in self.model.texts.containing(block):
            if path != self.path and f"/{path}".endswith(f"/{extended[1]}"):
                outer = replace(self._deeper, path=path, text=self.model.texts.files[path].content)
                for at in (m.end() for m in re.finditer(_BLOCK, outer.text) if m[1] == block):
                    found.append(outer._local(name, at) or outer._around_block(name, at))
        return union(found)

    def _given(self, name: str) -> Iterator[Values]:
        """Yield the variable's value in each view that renders, or template that includes, this."""
        model, file = self.model, self.path.rpartition("/")[2]
        views = [v for each in model.frameworks for v in each.views(model.inference, self.path)]
        families = {
            view.cls: [each for each in model.ancestors(view.cls) if not each.module.is_library]
            for view in views
        }
        for view in views:
            stored = (stored_by(model.inference, each, name) for each in families[view.cls])
            yield union([view.context.get(name, ()), *stored]) or UNKNOWN
        known = {each for family in families.values() for each in family}
        for path in model.texts.containing(file) if may_be_template(self.path) else ():
            text = model.texts.files[path].content
            if may_be_template(path) and path != self.path:
                outer = replace(self._deeper, path=path, text=text)
                quoted = ((t, re.search(r"""['"](.+?)['"]""", t[0])) for t in tags(text))
                naming = (tag for tag, string in quoted if string and self._is_named(string[1]))
                yield from (outer.value(name, tag.end()) for tag in naming)
            for module in model.modules([path] if path in model.texts.sources else ()):
                for block in module.blocks_holding(file):
                    nodes = (node for each in block.nodes for node in ast.walk(each))
                    for node in (n for n in nodes if self._is_named(string_value(n))):
                        site = Site.find(module, block, node)
                        if last_name(site.argument_of).startswith("assert"):
                            continue  # A test that expects the template does not render it.
                        if site.scope.kind != "class":
                            yield stored_around(model.inference, site, name) or UNKNOWN
                        elif (cls := Class(module, module.whole(site.scope))) not in known:
                            yield stored_by(model.inference, cls, name) or UNKNOWN

    def _is_named(self, name: str | None) -> bool:
        return bool(name) and f"/{self.path}".endswith(f"/{name}")
