"""The protocol and the report, as a person reads them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from surehand_eval.campaign.protocol import Protocol
from surehand_server.cli.terminal import Terminal

# Each total's label, and what Labnote 006 reports for qwen3:8b. It had no guards.
_TOTALS = {
    "completed": ("Trials completed", 120),
    "failed": ("Trials failed", 0),
    "retries": ("Retries", None),
    "attempted": ("Repairs attempted", 40),
    "broke_protocol": ("  cut off, empty or unchanged", None),
    "refused_by_guards": ("  refused by the guards", None),
    "vetoed": ("  vetoed by the verifier", None),
    "left_to_the_user": ("  changed, but would be put to the user", None),
    "verified": ("  changed and verified", 33),
    "duplicates": ("Duplicates", 22),
    "pairs": ("Distinct pairs", 11),
    "families": ("Families with a pair", 5),
}
_STUDY_DIAGNOSES = {
    "none": 80, "redundancy": 28, "tone mismatch": 10, "omission": 1, "instruction violation": 1
}  # fmt: skip


def show_protocol(terminal: Terminal, protocol: Protocol) -> None:
    gate = protocol.gate
    rows = {
        "Model": f"{protocol.model} ({(protocol.model_digest or 'no digest')[:12]})",
        "Trials": f"{protocol.size}: {len(protocol.families)} task families x "
        f"{len(protocol.styles)} prompt styles x {protocol.repetitions} repetitions",
        "Families": ", ".join(family.name for family in protocol.families),
        "Styles": ", ".join(protocol.styles),
        "Each trial": f"a rewrite at temperature {protocol.rewrite_temperature}, then diagnose, "
        "replace and verify at 0",
        "Failures": f"up to {protocol.retries} retries a trial; a halt when more than "
        f"{protocol.most_failed_percent}% of the trials fail",
        "Gate": f"{gate.pairs} distinct verified pairs, from at least {gate.families} families",
        "Digest": protocol.digest,
    }
    terminal.line(("Protocol", "bold"))
    for label, value in rows.items():
        terminal.line((f"  {label:<12}", "dim"), value)


def show_report(terminal: Terminal, report: Mapping[str, Any]) -> None:
    def row(label: str, ours: object, theirs: object, style: str = "none") -> None:
        terminal.line((f"{label:<46}{ours:>9}{'-' if theirs is None else theirs:>13}", style))

    row(report["model"], "This run", "Labnote 006", "bold")
    for key, (label, study) in _TOTALS.items():
        row(label, report["totals"][key], study)
    for kind, count in report["diagnoses"].items():
        row(f"Diagnosed: {kind}", count, _STUDY_DIAGNOSES.get(kind, 0))
    for guard, count in report["guards"].items():
        row(f"Guard: {guard}", count, None)
    terminal.line()
    terminal.line((f"Surehand {report['surehand']}; the run is {report['status']}", "dim"))
    terminal.line((f"Protocol {report['protocol_digest']}", "dim"))
    terminal.line((f"Bundle   {report['bundle_digest']}", "dim"))
    for reviewer, tally in report["reviews"].items():
        terminal.line(
            f"{reviewer} preferred the repair in {tally['repair']}, the first rewrite in "
            f"{tally['first_rewrite']}, and neither in {tally['tie']}."
        )
    if report["review_open"]:
        terminal.line(
            ("The gate passed. Review the pairs with `surehand campaign review`.", "green")
        )
    else:
        terminal.line((f"No review opens. {report['reason']}", "yellow"))
