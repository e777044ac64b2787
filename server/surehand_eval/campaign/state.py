"""A campaign's folder: private, versioned, held by one run at a time, and safe against a kill."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import filelock
from pydantic import BaseModel, ValidationError

from surehand.workspace.outcome import Failure, Refusal
from surehand_eval.campaign.protocol import Protocol
from surehand_eval.campaign.trial import Trial

STATE_VERSION = 1
STATE, LEASE, REPORT, BUNDLE = "state.json", "lease", "report.json", "bundle.json"

Preference = Literal["a", "b", "tie"]


class State(BaseModel):
    version: int = STATE_VERSION
    protocol: Protocol
    protocol_digest: str
    blinding: str  # the secret that orders the bundle and its sides
    trials: list[Trial] = []
    preferences: dict[str, dict[str, Preference]] = {}  # by reviewer, then by pair

    @property
    def failures(self) -> int:
        return sum(trial.failed for trial in self.trials)

    @property
    def halted(self) -> bool:
        return self.failures > self.protocol.most_failures

    @property
    def finished(self) -> bool:
        return self.halted or len(self.trials) == self.protocol.size


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextlib.contextmanager
    def leased(self) -> Iterator[None]:
        """The lease is a lock of the operating system's, so it ends when its process does."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        ours = (STATE, LEASE, REPORT, BUNDLE)
        names = {file.name.removesuffix(".part") for file in self.path.iterdir()}
        if STATE not in names and names.difference(ours):
            raise Failure(f"{self.path} holds other files. Give a new or an empty folder.")
        self.path.chmod(0o700)
        lock = filelock.FileLock(self.path / LEASE, mode=0o600)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout as error:
            raise Refusal(
                f"Another run holds the lease on {self.path}. Wait for it, or use another folder."
            ) from error
        try:
            yield
        finally:
            lock.release()

    def load(self) -> State | None:
        file = self.path / STATE
        if not file.exists():
            return None
        try:
            stored = json.loads(file.read_bytes())
            if (version := stored["version"]) != STATE_VERSION:
                raise Failure(
                    f"{file} has format version {version}, and this Surehand reads version "
                    f"{STATE_VERSION}. Use the Surehand that wrote it, or a fresh folder."
                )
            state = State.model_validate(stored)
        except (ValidationError, ValueError, KeyError, TypeError) as error:
            raise Failure(f"{file} is damaged. Start again in a fresh folder.") from error
        if state.protocol.digest != state.protocol_digest:
            raise Refusal(
                f"The protocol in {file} was edited after it was approved. "
                "A changed protocol needs a fresh folder."
            )
        return state

    def existing(self) -> State:
        if state := self.load():
            return state
        raise Failure(f"There is no campaign in {self.path}. Start one with `surehand campaign`.")

    def save(self, state: State) -> None:
        self.write(STATE, state.model_dump(mode="json"))

    def write(self, name: str, value: Any) -> None:
        """A kill leaves the old file or the new one, never a part."""
        part = self.path / f"{name}.part"
        with open(part, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            json.dump(value, stream, indent=1)
            stream.write("\n")
            stream.flush()
            os.fsync(stream.fileno())
        part.replace(self.path / name)
