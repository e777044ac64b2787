"""What a test must pin or provide, so that a call is repeatable and leaves nothing changed.

A call is first made bare. The runner says what it read, changed or lacked, and each such thing
becomes one more input of the search: a *pin*, whose values are a few lines of set-up.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator

from surehand.runner.calls import Observation
from surehand.syntax.imports import Import
from surehand.syntax.nodes import dotted
from surehand.syntax.unparsing import unparse
from surehand.testgen.candidates import Candidates
from surehand.testgen.input_mutation import literal
from surehand.testgen.stand_ins import MOCK
from surehand.testgen.subject import LATE, RECEIVER, Inputs, Subject, snake_case
from surehand.testgen.vocabulary import HELPERS, Namespace

FIXTURE, CONTEXT = "<fixture>", "<context >"
_MOMENT = "datetime(2024, 3, 15, 9, 30{})"
# What stands in for a function that reads the clock or draws a token, by a pattern for its name.
_FIXED = {
    r"time_ns": ["1_710_495_000_000_000_000"],
    r"time": ["1_710_495_000.0"],
    r"strftime|ctime|asctime": ["'2024-03-15'"],
    r"today|localdate": ["date(2024, 3, 15)"],
    r"\w*now|localtime": [_MOMENT.format(""), _MOMENT.format(", tzinfo=timezone.utc")],
    r"uuid\d": ["UUID(int=1)"],
    r"urandom|\w*bytes": ["b'0123456789abcdef'"],
    r"\w*(token|string|secret|password|salt)\w*": ["'abc123'"],
    r"choice": ["'a'"],
    r"rand\w+|getrandbits": ["3"],
}
_FIXED_IMPORTS = [Import("datetime", name) for name in ("date", "datetime", "timezone")]
_CONTENTS = ("first line\nsecond line\n", '{"name": "Ada", "count": 3}', "name,count\nAda,3\n", "")
_NO_ROW = re.compile(r"No (\w+) matches the given query|(\w+) matching query does not exist")


class Pins:
    def __init__(self, subject: Subject, home: Namespace, candidates: Candidates) -> None:
        self._subject, self._home, self._candidates = subject, home, candidates
        self._project, self._learn = candidates.project(home), home.vocabulary.learn
        self._makers: dict[str, Callable[[str], list[str]]] = {
            "environment": self._environment,
            "zone": self._zone,
            "decimals": self._decimals,
            "clock": self._fixed,
            "chance": self._fixed,
            "outgoing": self._outgoing,
            "missing": self._attribute,
            "attribute": self._rebound,
            "new attribute": lambda name: self._rebound(name, "None, create=True"),
            "items": lambda name: self._rebound(name, "{}.copy()"),
            "dict": self._dict,
            "database": lambda _: self._project.fixture("db"),
            "context": self._flask_context,
        }

    def wanted(self, inputs: Inputs, seen: Observation) -> Iterator[tuple[str, list[str]]]:
        """Yield the name and values of each input that would help this call."""
        given = dict(inputs)
        for kind, key in (*seen.wants, *self._from_error(seen)):
            name = f"{LATE}{key}>" if kind == "missing" else f"<{kind} {key}>"
            is_second = kind == "outgoing" and any(n.startswith("<outgoing") for n in given)
            if name not in given and kind in self._makers and not is_second:
                yield name, self._makers[kind](key) if self._learn(MOCK) else []
        if seen.detail.startswith("writes or") or seen.error == "FileNotFoundError":
            yield from self._files(given, is_read=bool(seen.error))
        if seen.detail.startswith("writes or") and "<media>" not in given:
            yield "<media>", self._project.media_folder()
        if seen.kind == "raised" and (row := _NO_ROW.search(seen.detail)):
            yield from self._row(given, row[1] or row[2])

    def fault(self, inputs: Inputs, seen: Observation) -> str:
        """Say why no test may make this call as it is, completing "it ...", or return ""."""
        for kind, key in seen.wants:
            if kind == "zone":
                return "depends on the time zone"
            if kind == "environment" and f"<environment {key}>" not in dict(inputs):
                return f"uses the environment variable {key}"
            if kind in ("attribute", "new attribute", "items", "dict", "decimals"):
                what = f"`{key.replace(':', '.')}`" if key else "the decimal context"
                return f"leaves {what} changed"
        return ""

    def _from_error(self, seen: Observation) -> Iterator[tuple[str, str]]:
        if "Database access not allowed" in seen.detail:
            yield "database", ""
        if re.search("Working outside of (application|request) context", seen.detail):
            yield "context", ""
        if seen.error == "MessageFailure":
            yield "missing", f"{self._subject.variable('request')}._messages"

    def _environment(self, key: str) -> list[str]:
        if not self._learn(Import("os")):
            return []
        texts = [text for text in self._candidates.constants.texts if text != key]
        values = [*self._candidates.plain("str", key, self._home)[:1], "'1'", *map(repr, texts[:6])]
        watch = f"watch os.environ.get({key!r})"
        return [
            f"with mock.patch.dict(os.environ)\nos.environ.pop({key!r}, None)\n{watch}",
            *(f"with mock.patch.dict(os.environ, {{{key!r}: {v}}})\n{watch}" for v in values),
        ]

    def _zone(self, _: str) -> list[str]:
        return ["with time_zone('EST5')"] * self._learn(Import(HELPERS, "time_zone"))

    def _decimals(self, _: str) -> list[str]:
        lines = "with decimal.localcontext()\nwatch decimal.getcontext().prec"
        return [f"{lines}\nwatch decimal.getcontext().rounding"] * self._learn(Import("decimal"))

    def _fixed(self, target: str) -> list[str]:
        target, _, method = target.partition(":")
        holder, _, name = (method or target).removesuffix("(zone)").rpartition(".")
        if holder.endswith(".random") and self._learn(Import("random", "Random")):
            return [f"with mock.patch({holder!r}, Random({seed}))" for seed in range(4)]
        values = next((v for pattern, v in _FIXED.items() if re.fullmatch(pattern, name)), [])
        if name in ("random", "choice", "choices", "shuffle", "sample", "uniform", "randint"):
            self._learn(Import("random", "Random"))
            return [f"with mock.patch({target!r}, Random({seed}).{name})" for seed in range(4)]
        if method.endswith("(zone)") or "timezone" in holder:
            values = values[-1:]
        elif method:
            values = values[:1]
        if not all(map(self._learn, [*_FIXED_IMPORTS, Import("uuid", "UUID")])):
            return []
        if not method:
            return [f"with mock.patch({target!r}, return_value={value})" for value in values]
        # A built-in class takes no patch, so the module's name for it is wrapped instead.
        module, _, alias = target.rpartition(".")
        owner = self._module(module)
        wrapped = f"with mock.patch.object({owner}, {alias!r}, wraps={owner}.{alias}) as clock"
        return [f"{wrapped}\nclock{holder}.{name}.return_value = {v}" for v in values if owner]

    def _outgoing(self, target: str) -> list[str]:
        name = target.rpartition(".")[2]
        variable = f"mock_{snake_case(name).strip('_')}"
        patch = f"with mock.patch({target!r}) as {variable}\nwatch {variable}"
        shapes = self._candidates.stand_ins(self._home)
        uses = shapes.calls_of(name)
        results = shapes.values(uses, name) if shapes.is_used(uses) else []
        return [*(f"{patch}\n{variable}.return_value = {each}" for each in results[:12]), patch]

    def _attribute(self, path: str) -> list[str]:
        """Return statements that give an object what the framework or a caller would have."""
        variable, _, rest = path.partition(".")
        names = [RECEIVER] * self._subject.has_receiver + [p.name for p in self._subject.signature]
        name = next((n for n in names if self._subject.variable(n) == variable), variable)
        written = f"{'self' if name == RECEIVER else name}.{rest}"
        return [f"{path} = {v}" for v in self._candidates.of_attribute(written, self._home)[:16]]

    def _rebound(self, name: str, value: str = "{}") -> list[str]:
        """Return a patch that puts a global or an attribute back afterwards."""
        holder, _, last = self._expression(name).rpartition(".")
        if not holder:
            return []
        start = self._first_value(name) or value.format(f"{holder}.{last}")
        return [f"with mock.patch.object({holder}, {last!r}, {start}){_watch(f'{holder}.{last}')}"]

    def _dict(self, name: str) -> list[str]:
        clear = ", clear=True" * (self._first_value(name) == "{}")
        written = self._expression(name)
        return [f"with mock.patch.dict({written}{clear}){_watch(written)}"] * bool(written)

    def _first_value(self, name: str) -> str:
        """Return the literal that a name starts as, so that no earlier test can sway ours."""
        module, _, path = name.partition(":")
        first, _, attribute = path.partition(".")
        node = self._home.bound.get(first) if module == self._home.module else None
        for each in node.body if attribute and isinstance(node, ast.ClassDef) else ():
            match each:
                case ast.Assign([target], value) | ast.AnnAssign(target, _, value):
                    node = value if dotted(target) == attribute else node
        source = unparse(node) if isinstance(node, ast.expr) else "..."
        return source if literal(source) is not ... and len(source) < 40 else ""

    def _expression(self, name: str) -> str:
        module, _, path = name.partition(":")
        if "." in path and self._learn(Import(module, path.partition(".")[0])):
            return path
        return f"{owner}.{path}" if (owner := self._module(module)) else ""

    def _module(self, name: str) -> str:
        package, _, last = name.rpartition(".")
        taken = {each.name for each in self._subject.signature}
        for alias in (f"{last}_module",) if last in taken else (None, f"{last}_module"):
            wanted = Import(package, last, alias) if package else Import(last, None, alias)
            if last.isidentifier() and self._learn(wanted):
                return wanted.binds
        return ""

    def _flask_context(self, _: str) -> list[str]:
        requests = ("", "method='POST'", "json={}")
        applications = self._project.flask_applications()
        return [f"with {app}.test_request_context({r})" for app in applications for r in requests]

    def _files(self, given: dict[str, str], *, is_read: bool) -> Iterator[tuple[str, list[str]]]:
        """Point each path into `tmp_path`, and put a file there if one is read."""
        for name, source in given.items():
            is_text = isinstance(literal(source), str)
            if source.startswith("Path(") or (is_text and re.search("path|file|dir|folder", name)):
                is_folder = re.search("dir|folder", name)
                place = "tmp_path" if is_folder else "tmp_path / 'report.txt'"
                if self._project.fixture("tmp_path"):
                    yield name, [f"str({place})" if is_text else place]
            elif is_read and "report.txt" in source and "<file>" not in given:
                yield "<file>", [f"(tmp_path / 'report.txt').write_text({c!r})" for c in _CONTENTS]

    def _row(self, given: dict[str, str], name: str) -> Iterator[tuple[str, list[str]]]:
        """Add the row that a view looks up by one of its arguments."""
        keys = [n for n in given if re.fullmatch(r"pk|id|\w+_(id|pk)", n)]
        keys.sort(key=lambda key: key.partition("_")[0] not in name.lower())
        for model in self._home.vocabulary.surroundings.models:
            if model.name == name and keys and (pin := f"{LATE}row {name}>") not in given:
                yield (
                    pin,
                    self._project.saved(model, role="owner", pk=self._subject.variable(keys[0])),
                )


def _watch(expression: str) -> str:
    return "" if "._" in expression else f"\nwatch {expression}"
