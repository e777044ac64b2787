"""All-or-none edits, with recovery and undo.

Each edit has a record, kept outside the project, with its files' bytes before and after. The
record's suffix is the only state. `.done`: the edit was made. `.pending`: its files belong back
as they were. An edit is pending until its last file is written, and an undo makes it pending
again, so one rule mends a kill at any point of either.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Failure, Refusal, counted
from surehand.workspace.repository import top_folder
from surehand.workspace.swaps import Overtaken, Swap, clear_staged, perform

JOURNAL_VERSION = 1
KEPT_EDITS = 20  # for each project
KEPT_DAYS = 30
_LOCK_SECONDS = 30


@dataclass(frozen=True)
class Record:
    root: Path
    job: str
    swaps: tuple[Swap, ...]
    new_folders: tuple[Path, ...]  # innermost first

    @classmethod
    def of(cls, root: Path, job: str, changes: Iterable[FileChange]) -> Record:
        # A file and a link to it may bring the same swap twice. Removals come last.
        unique = dict.fromkeys(swap for change in changes for swap in _swaps(root, change))
        swaps = sorted(unique, key=lambda swap: swap.new is None)
        folders = {up for swap in swaps for up in swap.file.parents if not up.exists()}
        return cls(root, job, tuple(swaps), tuple(sorted(folders, reverse=True)))

    @classmethod
    def load(cls, file: Path) -> Record:
        try:
            saved = json.loads(file.read_bytes())
            if saved["version"] != JOURNAL_VERSION:
                raise ValueError(f"it has version {saved['version']}, not {JOURNAL_VERSION}")
            root = Path(saved["root"])
            swaps = tuple(
                Swap(
                    root / each["path"],
                    _bytes(each["before"]),
                    _bytes(each["after"]),
                    each.get("mode"),
                )
                for each in saved["files"]
            )
            return cls(root, saved["job"], swaps, tuple(root / up for up in saved["new_folders"]))
        except (ValueError, LookupError, TypeError) as error:
            raise Failure(
                f"The journal's record {file} cannot be read ({error}). "
                "Use the Surehand that wrote it, or delete it."
            ) from error

    def save(self, file: Path) -> None:
        saved = {
            "version": JOURNAL_VERSION,
            "root": str(self.root),
            "job": self.job,
            "files": [
                {
                    "path": self.name(swap.file),
                    "before": _text(swap.old),
                    "after": _text(swap.new),
                    "mode": swap.mode,
                }
                for swap in self.swaps
            ],
            "new_folders": [self.name(folder) for folder in self.new_folders],
        }
        perform([Swap(file, None, json.dumps(saved).encode())])

    def name(self, file: Path) -> str:
        return file.relative_to(self.root).as_posix()

    @property
    def paths(self) -> list[str]:
        return [self.name(swap.file) for swap in self.swaps]

    @property
    def title(self) -> str:
        return f"`{self.job}` edit of {', '.join(self.paths)}"

    @property
    def backwards(self) -> list[Swap]:
        """The swaps that take the edit back, less the files that are as they were already."""
        swaps = (swap.reversed() for swap in self.swaps if not swap.is_due())
        return sorted(swaps, key=lambda swap: swap.new is None)


def _swaps(root: Path, change: FileChange) -> Iterator[Swap]:
    old, new = (root / change.before.path).resolve(), (root / change.path).resolve()
    before = None if change.creates else change.before.encode()
    if not change.removed_path:
        yield Swap(new, before, change.after.encode())
        return
    mode = stat.S_IMODE(old.stat().st_mode) if old.exists() else None
    if change.moves_to:
        yield Swap(new, None, change.after.encode(), mode)
    yield Swap(old, before, None, mode)


def write(
    root: Path,
    job: str,
    changes: Iterable[FileChange],
    checkpoint: Callable[[], None] = lambda: None,
) -> None:
    """Make every change, or raise and leave every file as it was."""
    with _locked():
        record = Record.of(root, job, changes)
        _refuse_unless_ready(record, record.swaps, "after the job read it")
        pending = folder() / f"{_key(root)}-{_next_number(root):08}.pending"
        record.save(pending)
        try:
            perform(record.swaps, checkpoint)
            gone = (swap.file for swap in record.swaps if swap.new is None)
            _remove_empty({up for file in gone for up in file.parents if root in up.parents})
            pending.rename(pending.with_suffix(".done"))
        except BaseException:
            try:
                _take_back(record, pending)
            except OSError as error:
                raise Failure(
                    f"The edit stopped half-way, and taking it back failed: {error.strerror}. "
                    "Once that is mended, `surehand undo` restores every file."
                ) from error
            raise
        with contextlib.suppress(OSError):
            _forget_old_edits(root)


def undo(
    root: Path, *, dry_run: bool = False, scope: Path | None = None
) -> tuple[Record, list[Record]]:
    """Take back the project's last edit, if its files are unchanged since.

    Return it, and the later edits that were passed over because the user has reverted them.
    """
    with _locked():
        reverted: dict[Path, Record] = {}
        for done in reversed(_history(root)):
            record = Record.load(done)
            if backwards := record.backwards:
                break
            reverted[done] = record
        else:
            raise Refusal(f"There is no edit to undo in {root}.")
        if scope and not all(swap.file.is_relative_to(root / scope) for swap in backwards):
            raise Refusal(f"The last edit reached outside the scope, {scope}, so it is left.")
        _refuse_unless_ready(record, backwards, f"since the `{record.job}` edit")
        if dry_run:
            return record, list(reverted.values())
        pending = done.rename(done.with_suffix(".pending"))
        try:
            _take_back(record, pending)
        except BaseException:
            forwards = [swap.reversed() for swap in backwards]
            perform([swap for swap in forwards if swap.is_due()])
            pending.rename(done)
            raise
        for file in reverted:
            file.unlink()
        return record, list(reverted.values())


def recover(root: Path) -> list[str]:
    """Take back what a killed command left half done here. Returns what to tell the user."""
    if not _interrupted(root):
        return []
    notices = []
    with _locked():  # once we hold the lock, a pending record has no living owner
        for pending in _interrupted(root):
            record = Record.load(pending)
            _take_back(record, pending)
            notice = f"An interrupted `{record.job}` edit was taken back"
            if kept := [record.name(swap.file) for swap in record.swaps if not swap.is_due()]:
                notices.append(f"{notice}, except in {', '.join(kept)}, changed since.")
            else:
                notices.append(f"{notice}: {counted(len(record.swaps), 'file')} as before.")
    return notices


def folder() -> Path:
    from platformdirs import user_state_path  # late, since it would slow the server's start

    return user_state_path("surehand", appauthor=False) / "journal"


def _take_back(record: Record, pending: Path) -> None:
    """A file that holds neither version has been edited by someone, and is left alone."""
    clear_staged(record.swaps)
    perform([swap for swap in record.backwards if swap.is_due()])
    _remove_empty(record.new_folders)
    pending.unlink()


def _remove_empty(folders: Iterable[Path]) -> None:
    """Python would import a folder that holds only bytecode as an empty package, so that goes."""
    for each in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):  # it is gone, or holds other files
            cache = each / "__pycache__"
            if list(each.iterdir()) == [cache] and not cache.is_symlink():
                for file in cache.glob("*.pyc"):
                    file.unlink()
                cache.rmdir()
            each.rmdir()


def _refuse_unless_ready(record: Record, swaps: Sequence[Swap], since: str) -> None:
    if stale := [record.name(swap.file) for swap in swaps if not swap.is_due()]:
        raise Refusal(f"{', '.join(stale)} changed {since}, so no file was touched.")
    if locked := [record.name(swap.file) for swap in swaps if swap.is_read_only()]:
        raise Failure(f"No file was touched, because of read-only {', '.join(locked)}.")


@contextlib.contextmanager
def _locked() -> Iterator[None]:
    """One writer at a time, in any project, since one root may lie inside another."""
    from filelock import FileLock, Timeout

    try:
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of source
        with FileLock(folder() / "lock", timeout=_LOCK_SECONDS):
            yield
    except Timeout as error:
        raise Failure("Another surehand command is writing. Try again in a moment.") from error
    except Overtaken as error:
        raise Refusal(f"{error.file} changed during the edit, so it was called off.") from error
    except OSError as error:
        place = Path(error.filename2 or error.filename).parent if error.filename else "the disk"
        raise Failure(f"Writing to {place} failed: {error.strerror}. No edit was made.") from error


def _key(root: Path) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def _records(root: Path, state: str) -> list[Path]:
    """Oldest first."""
    return sorted(folder().glob(f"{_key(root)}-*.{state}"))


def _history(root: Path) -> list[Path]:
    """The project's edits, oldest first, with those of its repository that reached into it."""
    own, top = _records(root, "done"), top_folder(root)
    wider = _records(top, "done") if top != root else []
    wider = [f for f in wider if any(s.file.is_relative_to(root) for s in Record.load(f).swaps)]
    return sorted(own + wider, key=lambda file: file.stat().st_mtime_ns) if wider else own


def _next_number(root: Path) -> int:
    return max((int(file.stem.partition("-")[2]) for file in _records(root, "*")), default=0) + 1


def _interrupted(root: Path) -> list[Path]:
    """The pending records of this root, and of those around it."""
    if not os.access(folder(), os.R_OK):
        return []
    return [file for each in (root, *root.parents) for file in _records(each, "pending")]


def _forget_old_edits(root: Path) -> None:
    oldest = time.time() - KEPT_DAYS * 86_400
    expired = [file for file in folder().glob("*.done") if file.stat().st_mtime < oldest]
    for file in {*expired, *_records(root, "done")[:-KEPT_EDITS], *folder().glob(".surehand-*")}:
        file.unlink()


# Latin-1 maps each byte to one character, so any file fits in JSON and stays legible there.
def _text(content: bytes | None) -> str | None:
    return None if content is None else content.decode("latin-1")


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode("latin-1")
