"""All that a job may use."""

from __future__ import annotations

from dataclasses import dataclass, field

from surehand.frameworks import FRAMEWORKS
from surehand.lint.analyzer import Analyzer
from surehand.semantic.model import SemanticModel
from surehand.workspace.control import Control
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Context:
    snapshot: Snapshot
    settings: UserSettings
    analyzer: Analyzer
    control: Control = field(default_factory=Control)

    def semantic_model(self) -> SemanticModel:
        """Return a new model of the snapshot. It caches its answers, so keep it for the job."""
        return self.model_after(None, self.snapshot)

    def model_after(self, before: SemanticModel | None, changed: Snapshot) -> SemanticModel:
        """Return the model of a changed copy of the snapshot that `before` describes."""
        resolver, index = self.analyzer.resolver(changed), self.analyzer.index(changed)
        return SemanticModel(resolver, index, FRAMEWORKS, self.control, before)
