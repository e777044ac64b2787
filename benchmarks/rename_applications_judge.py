"""Whether an edit breaks an application, by its own tests and by checks that they let pass."""

from __future__ import annotations

import ast
import contextlib
import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import corpus
import rename_applications_probe as probe
from lspclient import read_text
from rename_applications_draw import assigned, source_files, template_attributes
from rename_sample import Symbol, parse, python_files, restore

Edit = dict[str, bytes | None]  # each changed file's new content; None if it is gone
VARIES = "varies"  # from run to run with no edit, as a random secret key does
PROBE = Path(probe.__file__)
# A stored verdict holds only for the judge that gave it.
JUDGE = hashlib.sha256(Path(__file__).read_bytes() + PROBE.read_bytes()).hexdigest()


def take_json(path: Path, default):
    if not path.exists():
        return default
    value = json.loads(path.read_text())
    path.unlink()
    return value


def is_defined(name: str, root: Path) -> bool:
    """Whether any code under root, old migrations aside, may give an object this attribute."""
    paths = (p for p in python_files(root) if "migrations" not in p.parts and name in read_text(p))
    return any(
        name in (getattr(node, "name", None), getattr(node, "value", None))
        or (
            isinstance(getattr(node, "ctx", None), ast.Store)
            and name in (getattr(node, "id", None), getattr(node, "attr", None))
        )
        for path in paths
        for node in ast.walk(parse(path))
    )


class Judge:
    """Tries edits on a copy of its own, which Surehand never sees."""

    def __init__(self, application, stack: contextlib.ExitStack):
        self.application = application
        self.root, self.env = stack.enter_context(corpus.workspace(application))
        shutil.copy(PROBE, next(self.root.glob(".venv/lib/*/site-packages")))

    def fault(self, symbol: Symbol, edit: Edit) -> str | None:
        """What the edit breaks, or None. The answer is cached by the edit's content."""
        digests = {path: data and hashlib.sha256(data).hexdigest() for path, data in edit.items()}
        key = (JUDGE, symbol, sorted(digests.items()))
        return corpus.remembered(key, lambda: self.examine(symbol, edit))

    def examine(self, symbol: Symbol, edit: Edit) -> str | None:
        before = corpus.remembered((JUDGE, self.application), self.untouched)
        old_migrations = [
            path
            for path in edit
            if "/migrations/" in path and (self.application.home / path).exists()
        ]
        if symbol.kind == "field" and old_migrations:
            return f"{old_migrations[0]} is edited, so existing databases no longer fit"
        with self.applied(edit):
            return (
                self.template_fault(symbol)
                or self.setting_fault(symbol)
                or self.site_fault(before["site"])
                or self.test_fault(symbol, before)
            )

    @contextlib.contextmanager
    def applied(self, edit: Edit):
        try:
            for name, data in edit.items():
                path = self.root / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink() if data is None else path.write_bytes(data)
            yield
        finally:
            restore(self.application, self.root, [self.root / name for name in edit])

    def untouched(self) -> dict:
        tests = self.run_tests()
        if not tests["ok"]:
            raise SystemExit(f"{self.application.name}: the untouched tests fail: {tests}")
        site = self.inspect_site()
        if "start" in site:
            raise SystemExit(f"{self.application.name}: the untouched site fails: {site}")
        again = self.inspect_site()
        site |= {check: VARIES for check in site if again.get(check) != site[check]}
        return {"tests": tests, "site": site}

    def template_fault(self, symbol: Symbol) -> str | None:
        if symbol.kind not in ("field", "template method"):
            return None
        used = template_attributes(self.root)
        left_behind = symbol.name in used and symbol.new_name not in used
        if left_behind and not is_defined(symbol.name, self.root):
            return f"a template still reads .{symbol.name}, which the project no longer defines"
        return None

    def setting_fault(self, symbol: Symbol) -> str | None:
        """Tests often set a setting themselves, and so miss that the site's value is lost."""
        if symbol.kind != "setting":
            return None
        for file in source_files(self.application):
            tree = parse(self.root / file)
            # In `NEW = getattr(settings, "OLD", 1)` the site's own setting has kept its name.
            own = (s for s in tree.body if symbol.new_name == getattr(assigned(s), "id", None))
            kept = {node for statement in own for node in ast.walk(statement)}
            for node in (each for each in ast.walk(tree) if each not in kept):
                if symbol.name in (getattr(node, "attr", None), getattr(node, "value", None)):
                    return f"{file}:{node.lineno} still reads {symbol.name}"
        return None

    def inspect_site(self) -> dict[str, str]:
        if not self.application.manage:
            return {}
        code = f"import {PROBE.stem} as p; p.inspect_site({self.application.package!r})"
        done = subprocess.run(
            [corpus.python_of(self.root), self.application.manage, "shell", "-c", code],
            cwd=self.root,
            env={**os.environ, **self.env},
            capture_output=True,
            text=True,
        )
        return take_json(self.root / probe.SITE_FILE, {"start": done.stderr.strip()[-200:]})

    def site_fault(self, before: dict[str, str]) -> str | None:
        for check, result in self.inspect_site().items():
            was = before.get(check, "ok")
            if was not in (result, VARIES) and (was == "ok" or check.startswith("setting ")):
                return f"{check}: {result[:200]}"
        return None

    def run_tests(self) -> dict:
        result = corpus.run_tests(self.application, self.root, "-x", "-p", PROBE.stem, timeout=900)
        return {**result, "missed": take_json(self.root / probe.MISSED_FILE, [])}

    def test_fault(self, symbol: Symbol, before: dict) -> str | None:
        tests, base = self.run_tests(), before["tests"]
        if not tests["ok"]:
            return " | ".join([*tests["failed"][:1], *tests["errors"]])[:300] or "the tests fail"
        if tests["passed"] != base["passed"]:
            return f"{tests['passed']} tests pass, not {base['passed']}"
        for name in (missed for missed in tests["missed"] if symbol.name in missed):
            if name.replace(symbol.new_name, symbol.name) not in base["missed"]:
                return f"a template now looks for {name} in vain"
        return None
