"""What a call leaves in its temporary folder, and in Django's test database and mail box."""

from __future__ import annotations

import contextlib
import pathlib
import re
import sys
from collections.abc import Iterator
from typing import Any

from .describe import Describer, Fact

_MOST_FILES, _MOST_BYTES = 3, 400
_WRITE = re.compile(r'(?:INSERT(?: OR \w+)? INTO|DELETE FROM) "(\w+)"')


def files_in(folder: pathlib.Path | None) -> set[Fact]:
    """Return what a test would assert about the files in `tmp_path`."""
    facts = set()
    for file in sorted(folder.rglob("*"))[:20] if folder else ():
        assert folder
        subject = f"(tmp_path / {file.relative_to(folder).as_posix()!r})"
        facts.add((f"{subject}.{'is_dir' if file.is_dir() else 'is_file'}()", "is", "True"))
        if file.is_file() and file.stat().st_size <= _MOST_BYTES:
            with contextlib.suppress(UnicodeError):
                text = file.read_text("utf-8")
                facts.add((f"{subject}.read_text('utf-8')", "==", repr(text)))
    return facts


def file_changes(before: set[Fact], after: set[Fact]) -> list[Fact]:
    new = sorted(after - before)
    read = {subject.partition(".read_text")[0] for subject, _, _ in new}
    facts = [each for each in new if each[0].removesuffix(".is_file()") not in read - {each[0]}]
    gone = [(subject, "is", "False") for subject, how, _ in sorted(before - after) if how == "is"]
    return [*facts, *gone][:_MOST_FILES]


class Django:
    """Rolls each call back, as `TestCase` does. Without Django it does nothing."""

    def __init__(self) -> None:
        self._tables: dict[str, None] = {}
        self.is_rolling_back = False

    @contextlib.contextmanager
    def rolled_back(self) -> Iterator[None]:
        db: Any = sys.modules.get("django.db")
        is_ready = db and sys.modules["django.conf"].settings.configured
        self.is_rolling_back = bool(is_ready and db.connection.in_atomic_block)
        if not self.is_rolling_back:
            yield
            return
        with db.transaction.atomic(), db.connection.execute_wrapper(self._note):
            try:
                yield
            finally:
                db.transaction.set_rollback(True)

    def start(self) -> None:
        """Forget what the arranging did."""
        self._tables = {}
        _outbox().clear()

    def changes(self, describer: Describer) -> Iterator[Fact]:
        for index, mail in enumerate(_outbox()[:1]):
            describer.needs["django.core", "mail"] = None
            yield "len(mail.outbox)", "==", str(len(_outbox()))
            yield from describer.facts(f"mail.outbox[{index}].subject", str(mail.subject))
            yield from describer.facts(f"mail.outbox[{index}].to", mail.to)
        for model in sys.modules["django.apps"].apps.get_models() if self._tables else ():
            if model._meta.db_table in self._tables and not model._meta.proxy:
                with contextlib.suppress(Exception):
                    count = model.objects.count()
                    yield f"{describer.name(model)}.objects.count()", "==", str(count)

    def _note(self, execute: Any, sql: str, *arguments: Any) -> Any:
        if written := _WRITE.match(sql):
            self._tables[written[1]] = None
        return execute(sql, *arguments)


def _outbox() -> list[Any]:
    return getattr(sys.modules.get("django.core.mail"), "outbox", [])
