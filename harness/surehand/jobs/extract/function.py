"""Write the new function, and the call that takes the place of its code."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from surehand.jobs.extract.region import Jump, Region
from surehand.refactor.draft import Draft, Plan
from surehand.refactor.expressions import substitution
from surehand.refactor.flow import Step
from surehand.refactor.source import Source, name_bound_by
from surehand.semantic.model import defines
from surehand.semantic.references.hooks import base_that_finds
from surehand.semantic.site import classes_in
from surehand.syntax.nodes import (
    FunctionNode,
    decorator_names,
    first_line,
    last_line,
    last_name,
    parameters_of,
)
from surehand.syntax.parsing import expression
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.outcome import Check

_PRIVATE = re.compile(r"__\w*(?<!__)")
_NEVER_NONE = ast.JoinedStr | ast.List | ast.Tuple | ast.Dict | ast.Set | ast.ListComp


class Extraction:
    def __init__(self, draft: Draft, source: Source, nodes: Sequence[ast.AST], name: str) -> None:
        self.draft, self.source, self.name = draft, source, name
        self.region = region = Region(draft, source, nodes)
        region.require_movable()
        self.is_async = region.has(ast.Await, ast.AsyncFor, ast.AsyncWith) or any(
            getattr(each, "is_async", 0)
            for node in region.own
            for each in ast.iter_child_nodes(node)
        )
        self.yields = region.has(ast.Yield, ast.YieldFrom)
        if self.yields and isinstance(region.scope, ast.AsyncFunctionDef):
            raise source.refusal(nodes[0], "An async generator cannot hand over its `yield`.")
        for each in source.around(nodes[0]) if self.yields else ():
            for handler in getattr(each, "handlers", ()):
                if handler.type and "StopIteration" in source.text(handler.type):
                    raise source.refusal(handler, "A generator cannot raise this to its caller.")
        self.receiver = self._receiver()
        self._require_free_name()

    def of_expression(self, node: ast.expr) -> Plan:
        source, region = self.source, self.region
        for each in region.own:
            if isinstance(each, ast.NamedExpr):
                raise source.refusal(each, "This assigns a variable. Extract whole lines instead.")
        for name in region.free:
            region.require_bound(name, region.flow.holding(node))
        text = source.reindented(
            source.text(node), node.lineno, source.margin(source.statement(node)), self._margin
        )
        text = text.lstrip()
        if expression(text) is None or isinstance(node, ast.Yield | ast.YieldFrom):
            text = f"({text})"
        self.draft.edit(source, substitution(source, node, self._call(list(region.free))))
        return self._finish(list(region.free), [], f"{self._margin}return {text}\n", is_void=False)

    def of_lines(self, first: int, last: int) -> Plan:
        source, region, flow = self.source, self.region, self.region.flow
        head, tail = source.statement(region.roots[0]), source.statement(region.roots[-1])
        starts, ends = flow.starts[head], flow.follows[tail]
        inner = (step for step in region.within("", starts) & region.steps)
        falls = any(
            not {*s.next}.isdisjoint(ends) for s in inner if s.statement not in region.jumps
        )
        exits = ends * falls + [
            to for s in region.steps for to in s.next
            if s.statement in region.jumps and not isinstance(s.statement, ast.Return)
        ]  # fmt: skip
        shared = [name for name in region.assigned if self._is_declared_global(name)]
        outputs = [n for n in region.assigned if n not in shared and self._is_needed(n, exits)]
        self._require_no_loss(outputs, shared)
        inputs = [
            name
            for name in dict.fromkeys([*region.free, *outputs])
            for reached in [region.within(name, starts)]
            if name not in region.assigned
            or any(name in step.reads for step in reached & region.steps)
            or (name in outputs and any(self._is_needed(name, [e]) for e in reached & {*exits}))
        ]
        for name in inputs:
            region.require_bound(name, starts)
        ends_function = ends == [flow.exit] and all(isinstance(j, ast.Return) for j in region.jumps)
        call = self._call(inputs)
        if region.jumps and (ends_function or not exits):
            edits, closing, calling = list[Edit](), "", [f"return {call}"]
        else:
            edits, closing, calling = self._protocol(call, outputs, ends)
        if not exits and not region.jumps:
            calling = [f"return {call}"] if region.scope is not source.tree else calling
        start, end = source.document.line_start(first), source.document.line_start(last + 1)
        changed = FileChange.edit(source.document, edits).after.text
        text = changed[start : end + len(changed) - len(source.document.text)].rstrip()
        body = source.reindented(text, first, source.margin(head), self._margin) + "\n"
        if shared:
            body = f"{self._margin}global {', '.join(shared)}\n{body}"
        if closing and falls:
            body += f"{self._margin}return {closing}\n"
        lines = "".join(f"{source.margin(head)}{each}\n" for each in calling)
        plan_edit = Edit(start, end, lines)
        self.draft.edit(source, plan_edit)
        return self._finish(
            inputs, outputs, body, is_void=not closing and not region.jumps and falls
        )

    def _protocol(
        self, call: str, outputs: list[str], ends: list[Step]
    ) -> tuple[list[Edit], str, list[str]]:
        """Return the edits to the jumps, the function's last result, and the calling lines."""
        source, jumps, indent = self.source, self.region.jumps, self.source.document.indent
        names = ", ".join(outputs)
        if not jumps:
            return [], names, [f"{names} = {call}" if names else call]
        kinds = list(dict.fromkeys(type(each).__name__.lower() for each in jumps))
        values = [each.value for each in jumps if isinstance(each, ast.Return)]
        result, flag = self._unused("result"), self._unused("done" if not kinds[1:] else "action")
        if kinds == ["return"] and not outputs and all(map(_is_never_none, values)):
            return (
                [],
                "None",
                [f"{result} = {call}", f"if {result} is not None:", f"{indent}return {result}"],
            )
        results = [result] if any(values) else []

        def handed(to: list[Step]) -> list[str]:
            """A variable that nothing reads on this way out may not have a value yet."""
            return [each if self._is_needed(each, to) else "None" for each in outputs]

        def leaving(jump: Jump) -> Edit:
            mark = f'"{type(jump).__name__.lower()}"' if kinds[1:] else "True"
            start, end = source.span(jump)
            if not isinstance(jump, ast.Return):
                to = [to for s in self.region.steps if s.statement is jump for to in s.next]
                given = [mark, *["None"] * len(results), *handed(to)]
                return Edit(start, end, "return " + ", ".join(given))
            value = source.document.text[start + len("return") : end].strip() or "None"
            if isinstance(jump.value, ast.Tuple):
                value = (
                    value
                    if value[0] + value[-1] == "()"
                    and expression(f"{value}.x")
                    and isinstance(expression(f"{value}.x"), ast.Attribute)
                    else f"({value})"
                )
            return Edit(
                start,
                end,
                "return " + ", ".join([mark, *[value] * len(results), *["None"] * len(outputs)]),
            )

        unmarked = "None" if kinds[1:] else "False"
        closing = ", ".join([unmarked, *["None"] * len(results), *handed(ends)])
        is_simple = not results and not outputs and not kinds[1:]
        calling = [] if is_simple else [f"{', '.join([flag, *results, *outputs])} = {call}"]
        for kind in kinds:
            test = call if is_simple else f'{flag} == "{kind}"' if kinds[1:] else flag
            jump = f"return {result}" if kind == "return" and results else kind
            calling += [f"if {test}:", f"{indent}{jump}"]
        return list(map(leaving, jumps)), closing, calling

    def _is_needed(self, name: str, exits: list[Step]) -> bool:
        """Tell whether a variable that the region assigns must come back to the caller."""
        source, region = self.source, self.region
        value = getattr(source.parent(region.assigned[name]), "value", None)
        text = "\n".join(map(source.text, region.roots))
        is_borrowed = re.search(rf"\b{name}\.fileno\(|\b(?:ref|proxy|finalize)\({name}\b", text)
        if exits and (is_borrowed or "Temporary" in last_name(value)):
            return True  # What is made from it stops working when the variable goes.
        if region.scope is source.tree:
            others = set(self.draft.model.texts.sources_holding(name)) - {source.path}
            if others or any(each not in region.inside for each in source.names(name, source.tree)):
                return True
        return region.flow.is_live(name, exits)

    def _require_no_loss(self, outputs: list[str], shared: list[str]) -> None:
        """An exception or a `return` hands nothing back, though a handler may read it."""
        region = self.region
        for step in region.steps:
            is_return = isinstance(step.statement, ast.Return)
            outside = [s for s in step.handlers + step.next * is_return if s not in region.steps]
            for name, node in region.assigned.items() if outside else ():
                writers = (s for s in region.steps if name in s.writes)
                later = region.within("", [to for each in writers for to in each.next])
                if name not in shared and step in later and region.flow.is_live(name, outside):
                    raise self.source.refusal(
                        node,
                        f"`{name}` is read after an exception, which would lose its new value.",
                    )
        for name in outputs:
            if isinstance(getattr(region.assigned[name], "ctx", None), ast.Del):
                raise self.source.refusal(region.assigned[name], f"`{name}` is deleted here.")

    def _is_declared_global(self, name: str) -> bool:
        bound = self.source.bindings(self.region.scope)[name]
        return any(isinstance(each, ast.Global) for each in bound)

    def _unused(self, name: str) -> str:
        taken = {getattr(n, "id", None) or name_bound_by(n) for n in ast.walk(self.region.scope)}
        while name in taken or name == self.name:
            name += "_"
        return name

    def _receiver(self) -> str | None:
        """Return `self` or `cls` if the new function must be a method."""
        source, region, scope = self.source, self.region, self.region.scope
        words = {getattr(each, "id", getattr(each, "attr", "")): each for each in region.nodes}
        bound = [
            node for word, node in words.items()
            if word in ("super", "__class__") or _PRIVATE.fullmatch(word)
            if word != "__class__" or isinstance(node, ast.Name)
        ]  # fmt: skip
        if isinstance(scope, FunctionNode) and isinstance(source.parent(scope), ast.ClassDef):
            first = [each.arg for each in (*scope.args.posonlyargs, *scope.args.args)][:1]
            is_static = "staticmethod" in decorator_names(scope) or scope.name == "__new__"
            if first and not is_static and len(source.bindings(scope)[first[0]]) == 1:
                is_used = first[0] in region.free and self._gets_receiver(scope)
                return first[0] if bound or is_used else None
        if bound and any(isinstance(each, ast.ClassDef) for each in source.around(region.roots[0])):
            raise source.refusal(bound[0], "This works only inside its class.")
        return None

    def _gets_receiver(self, method: FunctionNode) -> bool:
        """Tell whether its first argument is surely an object that has the class's methods.

        A hybrid of SQLAlchemy also gets the class, and a GraphQL resolver gets its parent's value.
        """
        names = [each.arg for each in parameters_of(method.args)]
        is_hybrid = any(each.startswith("hybrid") for each in decorator_names(method))
        is_odd = is_hybrid or names[1:2] == ["info"] or method.name == "__getattribute__"
        if self._is_on_class(method):
            return True
        return names[0] == "self" and not is_odd and not self._is_borrowed(method)

    def _is_borrowed(self, method: FunctionNode) -> bool:
        """After `show = Page.show` in another class, `self` is not a `Page`."""
        owner, model = vars(self.source.parent(method))["name"], self.draft.model
        uses = model.uses(method.name) if model.texts.containing(f"{owner}.{method.name}") else ()
        return any(last_name(getattr(e.node, "value", None)) == owner and not e.call for e in uses)

    def _require_free_name(self) -> None:
        source, name, model = self.source, self.name, self.draft.model
        here, module = self.region.roots[0], model.resolver.module(source.path)
        probe = re.compile(rf"""\b(?:has|get)attr\([^,]+,\s*['"]{name}['"]""")
        for path in model.texts.sources_holding(name):
            if probe.search(model.texts.of(path).content):
                raise source.refusal(here, f"{path} looks for a `{name}`, and might find this one.")
        if self.receiver:
            owner = vars(source.parent(self.region.scope))["name"]
            for cls in (each for each in classes_in(module, owner) if each.name == owner):
                for kin in (*model.relatives(cls), *model.subclasses(cls)):
                    if defines(kin, name):
                        raise source.refusal(here, f"`{kin.name}` has a `{name}` already.")
                if base := base_that_finds(model, cls, name):
                    raise source.refusal(here, f"`{base.name}` would call a method named `{name}`.")
        elif (
            source.home(name, here) is not source.tree
            or source.names(name, source.tree)
            or model.inference.namespaces.global_name(module, name)
        ):
            raise source.refusal(here, f"`{name}` is in use here already. Choose another name.")

    @property
    def _outer_margin(self) -> str:
        return self.source.margin(self.source.statement(self.region.scope)) if self.receiver else ""

    @property
    def _margin(self) -> str:
        return self._outer_margin + self.source.document.indent

    def _call(self, inputs: list[str]) -> str:
        callee = f"{self.receiver}.{self.name}" if self.receiver else self.name
        prefix = "await " if self.is_async else "yield from " if self.yields else ""
        return f"{prefix}{callee}({', '.join(each for each in inputs if each != self.receiver)})"

    def _declared(self, name: str) -> str:
        """A parameter keeps its annotation, if that means the same in the new place."""
        source = self.source
        first, *later = source.bindings(self.region.scope).get(name) or [ast.Pass()]
        annotation = getattr(first, "annotation", None)
        if (
            not annotation
            or later
            or first in (getattr(source.parent(first), f, None) for f in ("vararg", "kwarg"))
        ):
            return name
        names = (each for each in ast.walk(annotation) if isinstance(each, ast.Name))
        generic = {
            p.name for each in source.around(first) for p in getattr(each, "type_params", ())
        }
        is_plain = all(source.home(n.id, n) is source.tree and n.id not in generic for n in names)
        return f"{name}: {source.text(annotation)}" if is_plain else name

    def _is_on_class(self, method: FunctionNode) -> bool:
        """Tell whether a method gets its class, as under `classmethod` or `classproperty`."""
        names, decorators = [e.arg for e in method.args.args[:1]], decorator_names(method)
        is_implicit = method.name in ("__init_subclass__", "__class_getitem__")
        is_like = names == ["cls"] and any("class" in e or e == "declared_attr" for e in decorators)
        return is_implicit or is_like or "classmethod" in decorators

    def _finish(self, inputs: list[str], outputs: list[str], body: str, *, is_void: bool) -> Plan:
        source, scope, margin = self.source, self.region.scope, self._outer_margin
        given = [self._declared(each) for each in inputs if each != self.receiver]
        parameters = ", ".join([self.receiver, *given] if self.receiver else given)
        returns = (
            " -> None" if is_void and getattr(scope, "returns", None) and not self.yields else ""
        )
        text = f"{margin}{'async ' * self.is_async}def {self.name}({parameters}){returns}:\n{body}"
        if self.receiver:
            assert isinstance(scope, FunctionNode)
            if self._is_on_class(scope):
                text = f"{margin}@classmethod\n{text}"
            self.draft.insert(source, last_line(scope) + 1, f"\n{text}")
        else:
            top = source.top(self.region.roots[0])
            while (index := source.tree.body.index(top)) and hasattr(top, "name"):
                if getattr(source.tree.body[index - 1], "name", None) != vars(top)["name"]:
                    break
                top = source.tree.body[index - 1]  # overloads stay together
            line = source.extent(top)[0]
            if top in self.region.inside:
                line = min(line, first_line(top))
            gap = "\n\n" if line > 1 and source.document.line(line - 1).strip() else ""
            self.draft.insert(source, line, f"{gap}{text}\n\n")
        flows = f"in: {', '.join(inputs) or 'nothing'}; out: {', '.join(outputs) or 'nothing'}"
        return self.draft.plan(
            f"Extract the {'method' if self.receiver else 'function'} `{self.name}` from "
            f"{source.place(self.region.roots[0])}.",
            Check("hands over every variable", True, flows),
        )


def _is_never_none(node: ast.expr | None) -> bool:
    return isinstance(node, _NEVER_NONE) or (
        isinstance(node, ast.Constant) and node.value is not None
    )
