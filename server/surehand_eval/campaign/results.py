"""What a campaign's trials add up to: the pairs, the gate, the blinded bundle and the tally."""

from __future__ import annotations

import hmac
from collections import Counter
from dataclasses import dataclass
from typing import Any

from surehand import __version__
from surehand.jobs.repair.defects import Defect
from surehand.jobs.repair.prose import squeezed
from surehand_eval.campaign.protocol import digest
from surehand_eval.campaign.state import Preference, State
from surehand_eval.campaign.trial import Trial

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Pair:
    id: str
    trial: Trial
    repair_side: Preference


class Results:
    def __init__(self, state: State) -> None:
        self.state = state
        self.outcomes = Counter(trial.result for trial in state.trials if trial.result)
        distinct: dict[frozenset[str], Trial] = {}
        self.duplicates = 0
        for trial in state.trials:
            texts = frozenset(map(squeezed, (trial.rewrite, trial.replacement)))
            if trial.result == "verified" and len(texts) == 2:
                self.duplicates += texts in distinct
                distinct.setdefault(texts, trial)
        self.pairs = sorted(map(self._blinded, distinct.values()), key=lambda pair: pair.id)
        self.families = len({pair.trial.family for pair in self.pairs})

    @property
    def invalid_because(self) -> str | None:
        state = self.state
        if state.halted:
            last = next(trial.errors[-1] for trial in reversed(state.trials) if trial.failed)
            return (
                f"It halted, as more than {state.protocol.most_failed_percent}% of the planned "
                f"trials failed. The last fault: {last}"
            )
        if state.finished and set(self.outcomes) == {"broken"}:
            return "Every attempted repair broke the protocol."
        return None

    @property
    def closed_because(self) -> str | None:
        """Why no reviewer may see the pairs, or None if the review is open."""
        gate = self.state.protocol.gate
        if self.invalid_because:
            return f"The run is invalid. {self.invalid_because}"
        if not self.state.finished:
            return "The run is not finished."
        if len(self.pairs) < gate.pairs or self.families < gate.families:
            return (
                f"The gate failed: it needs {gate.pairs} distinct pairs in {gate.families} "
                f"families, and the run gave {len(self.pairs)} in {self.families}."
            )
        return None

    def bundle(self) -> dict[str, Any]:
        """Nothing in it tells which side is the repair, or what the defect was."""
        families = {family.name: family for family in self.state.protocol.families}
        entries = []
        for pair in self.pairs:
            family, texts = (
                families[pair.trial.family],
                (pair.trial.replacement, pair.trial.rewrite),
            )
            a, b = texts if pair.repair_side == "a" else reversed(texts)
            task = {"instruction": family.instruction, "source": family.source}
            entries.append({"id": pair.id, **task, "a": a, "b": b})
        return {
            "version": FORMAT_VERSION,
            "protocol_digest": self.state.protocol_digest,
            "pairs": entries,
        }

    def tally(self, reviewer: str) -> dict[str, int]:
        given = self.state.preferences[reviewer]
        repair = sum(given[pair.id] == pair.repair_side for pair in self.pairs)
        ties = sum(given[pair.id] == "tie" for pair in self.pairs)
        return {"repair": repair, "first_rewrite": len(self.pairs) - repair - ties, "tie": ties}

    def report(self) -> dict[str, Any]:
        """Totals and digests, and none of the texts."""
        state, trials = self.state, self.state.trials
        diagnoses = Counter(trial.defect for trial in trials)
        guards = Counter(trial.checks[-1].name for trial in trials if trial.result == "guarded")
        status = "invalid" if self.invalid_because else "valid" if state.finished else "unfinished"
        return {
            "version": FORMAT_VERSION,
            "surehand": __version__,
            "model": state.protocol.model,
            "protocol_digest": state.protocol_digest,
            "bundle_digest": digest(self.bundle()),
            "status": status,
            "review_open": self.closed_because is None,
            "reason": self.closed_because,
            "gate": state.protocol.gate.model_dump(),
            "totals": {
                "planned": state.protocol.size,
                "completed": len(trials) - state.failures,
                "failed": state.failures,
                "retries": sum(len(trial.errors) - trial.failed for trial in trials),
                "attempted": self.outcomes.total(),
                "broke_protocol": self.outcomes["broken"],
                "refused_by_guards": self.outcomes["guarded"],
                "vetoed": self.outcomes["vetoed"],
                "left_to_the_user": self.outcomes["doubted"],
                "verified": self.outcomes["verified"],
                "duplicates": self.duplicates,
                "pairs": len(self.pairs),
                "families": self.families,
            },
            "diagnoses": {str(kind): diagnoses[kind] for kind in Defect},
            "guards": dict(guards.most_common()),
            "reviews": {
                reviewer: self.tally(reviewer)
                for reviewer, given in state.preferences.items()
                if len(given) == len(self.pairs)
            },
        }

    def _blinded(self, trial: Trial) -> Pair:
        mark = hmac.digest(self.state.blinding.encode(), str(trial.number).encode(), "sha256")
        return Pair(mark[:5].hex(), trial, "a" if mark[-1] % 2 else "b")
