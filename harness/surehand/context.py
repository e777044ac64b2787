"""All that a job may use."""

from __future__ import annotations

from dataclasses import dataclass, field

from surehand.analysis.analyzer import Analyzer
from surehand.workspace.control import Control
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Context:
    snapshot: Snapshot
    settings: UserSettings
    analyzer: Analyzer
    control: Control = field(default_factory=Control)
