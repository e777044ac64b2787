"""`unittest.mock` and pytest-mock, which name what they replace in strings and keywords."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.semantic.callers import called_as
from surehand.semantic.framework import Framework
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.read_code import standing_in_for
from surehand.semantic.references.read_strings import follow
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.scopes import Binding
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Occurrence
from surehand.semantic.values import UNKNOWN, Values, union
from surehand.syntax.nodes import FunctionNode, dotted, last_name, string_value
from surehand.syntax.words import Span
from surehand.workspace.layout import is_test_file

_MAKE_MOCKS = ("Mock", "configure_mock", "create_autospec")
_CHECK_CALLS = (
    "assert_called_with", "assert_called_once_with", "assert_any_call", "assert_awaited_with",
    "assert_awaited_once_with", "assert_any_await",
)  # fmt: skip

# A mock takes a path of attributes as a key, as in `"load.return_value"`.
_SETS_UP = re.compile(r"[\w.]+\.(?:return_value|side_effect)[\w.]*")


class Mock(Framework):
    takes_attribute_name = ("object", "spy")
    takes_dotted_path = ("patch", "dict", "multiple")

    def read_keyword(self, index: WordIndex, call: Site, span: Span) -> bool:
        assert isinstance(call.node, ast.Call)
        callee = dotted(call.node.func)
        site = call.at(next(each for each in call.node.keywords if each.arg == index.word))
        if callee.endswith("patch.multiple") and call.node.args:
            path = string_value(call.node.args[0])
            owners = follow(index.model.inference, call.module, f"{path}.") if path else None
            return bool(index.add_attribute(site, span, call.node.args[0], owners))
        if not callee.endswith(_MAKE_MOCKS) or index.word == "name":
            return False
        if not index.keywords.of_call(call).is_taken:
            index.add_attribute(site, span, None, standing_in_for(index, call) or None)
        return True

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        return None  # a mock uses only the names that a test gives it

    def decisions(self, selection: Selection) -> Iterator[tuple[Occurrence, Decision]]:
        yield from _asserted_keywords(selection)
        for each in selection.others if selection.owners or selection.globals else ():
            text = string_value(each.site.node) if each.site else None
            options = {getattr(p, "arg", "") for _, p in each.site.ancestry()} if each.site else ()
            is_in_spec = text == selection.word and ("spec" in options or "spec_set" in options)
            if selection.owners and (is_in_spec or _SETS_UP.fullmatch(text or "")):
                yield each, f"This may set up a mock's `{selection.word}`."
            elif each.site and each.role == "key" and "patch.multiple" in each.site.block.text:
                yield each, f"This may be the mock that replaces `{selection.word}`."

    def forwards(self, inference: Inference, call: Site) -> Values:
        """An assertion repeats the keywords of the function that its mock replaces."""
        match call.node:
            case ast.Call(ast.Attribute(mock, method)) if method in _CHECK_CALLS:
                return _replaced(inference, call.at(mock))
            case ast.Call(ast.Name("call") | ast.Attribute(ast.Name("mock" | "mocker"), "call")):
                return UNKNOWN
        return ()


def _asserted_keywords(selection: Selection) -> Iterator[tuple[Occurrence, Decision]]:
    """Yield the keywords in the assertions on a mock of we know not what."""
    uses = (each for each in selection.occurrences if each.role != "name" or each.is_mention)
    if not (selection.takers or selection.has_fields) or not any(uses):
        return
    ours = {*map(called_as, selection.takers), *(each.name for each in selection.owners)}
    for each in selection.others:
        site, is_taken = each.site, any(s.is_parameter or s.owner for s in each.symbols)
        if site and each.role == "keyword" and not is_taken:
            *mock, method = dotted(getattr(site.node, "func", site.node)).split(".")
            # In `mailer.send.assert_called_with(...)`, the mock may be named for another function.
            is_other = mock and mock[-1] not in ours and _is_function(selection, mock[-1])
            if (last_name(site.node) in _CHECK_CALLS and not is_other) or method == "call":
                yield each, f"This may assert a call that passes `{selection.word}`."


def _is_function(selection: Selection, name: str) -> bool:
    paths = selection.model.texts.containing(f"def {name}(")
    return not all(map(is_test_file, paths))


def _replaced(inference: Inference, mock: Site) -> Values:
    """Return what a mock stands for. A patched attribute is still inferred as the original."""
    if isinstance(mock.node, ast.Name):
        found = inference.namespaces.lookup(mock.module, mock.scope, mock.node.id)
        if found and (patches := [p for b in found.bindings if (p := _patch_behind(b))]):
            return union(_target(inference, mock.at(each)) for each in patches)
    if isinstance(mock.node, ast.Attribute):
        owners = _replaced(inference, mock.at(mock.node.value))
        if mock.node.attr == "return_value":
            return union(map(inference.called, owners))
        return union(inference.attribute(each, mock.node.attr) for each in owners) or UNKNOWN
    return inference.at(mock)


def _is_patch(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and dotted(node.func).endswith(
        ("patch", "patch.object", "spy")
    )


def _patch_behind(binding: Binding) -> ast.expr | None:
    function = binding.scope.node
    if binding.kind != "parameter" or not isinstance(function, FunctionNode):
        return binding.value if _is_patch(binding.value) else None
    # The lowest decorator fills the first parameter. One that is given its replacement fills none.
    patches = [
        each
        for each in reversed(function.decorator_list)
        if isinstance(each, ast.Call) and _is_patch(each)
        if len(each.args) == 1 + (last_name(each) == "object")
        if all(keyword.arg != "new" for keyword in each.keywords)
    ]
    names = [each.arg for each in function.args.args][bool(binding.scope.owner) :]
    return dict(zip(names, patches, strict=False)).get(binding.name)


def _target(inference: Inference, patch: Site) -> Values:
    match patch.node:
        case ast.Call(args=[ast.Constant(str(path)), *_]):
            return follow(inference, patch.module, f"{path}.") or UNKNOWN
        case ast.Call(args=[owner, name, *_]) if attribute := string_value(name):
            owners = inference.at(patch.at(owner))
            return union(inference.attribute(each, attribute) for each in owners) or UNKNOWN
    return UNKNOWN


FRAMEWORK = Mock()
