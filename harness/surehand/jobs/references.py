"""List every use of a name, and say how certain each one is."""

from __future__ import annotations

from collections import Counter

from surehand.context import Context
from surehand.workspace.neighbours import WIDER_ROOT, outside_users
from surehand.workspace.outcome import Outcome, Unchecked, counted
from surehand.workspace.repository import top_folder


def run(context: Context, target: str) -> Outcome:
    model, snapshot = context.semantic_model(), context.snapshot
    selection = model.resolve(target)
    findings, rows = [], []
    for each in model.references(selection):
        message = each.reason or ("The definition." if each.defines else "A use.")
        code, document = f"reference-{each.certainty}", snapshot.read(each.path)
        findings.append(found := document.finding(each.start, each.end, code, message, "note"))
        place = {"path": found.path, "line": found.line, "column": found.column}
        rows.append(
            place | {"role": each.role, "certainty": each.certainty, "defines": each.defines}
        )
    counts = Counter(row["certainty"] for row in rows)
    kinds = ", ".join(f"{n} {kind}" for kind, n in counts.most_common())
    files = counted(len({each.path for each in findings}), "file")
    unseen = [] if selection.is_local else [p for p, _ in outside_users(snapshot, [selection.word])]
    data: dict[str, object] = {"symbol": selection.definition.symbols[0].id._asdict()}
    if unseen:
        data[WIDER_ROOT] = str(top_folder(snapshot.root))
    return Outcome(
        "answered",
        f"`{selection.word}`: {counted(len(rows), 'reference')} in {files} ({kinds}).",
        findings=tuple(findings),
        unchecked=tuple(Unchecked("uses outside the root", f"{p} holds the word.") for p in unseen),
        data=data | {"references": rows},
    )
