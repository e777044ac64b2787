"""`surehand demo`: some jobs on copies of the sample projects, over LSP, each one judged."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from typing import Any

from lsprotocol import types as lsp

from surehand.workspace.outcome import Outcome
from surehand_eval.scoreboard import trial
from surehand_eval.scoreboard.agents import Gesture, Reply, Surehand, in_plain_words
from surehand_eval.scoreboard.editor import Editor, save
from surehand_eval.scoreboard.main import find_model
from surehand_eval.scoreboard.results import Row
from surehand_eval.scoreboard.tasks import TASKS, Task
from surehand_server.cli import report
from surehand_server.cli.terminal import Terminal

_SHOWN = (
    *("fix", "review", "rename-template", "rename-clash", "move", "new-parameter"),
    *("test-method", "explain", "failing-test", "add", "edit"),
)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="surehand demo", description="Watch the jobs run on sample projects."
    )
    parser.add_argument("--model", help="the model")
    parser.add_argument("--no-model", action="store_true", help="skip the jobs that need one")
    options = parser.parse_args(argv)
    model, reason = find_model(options.model, not options.no_model)

    terminal, rows = Terminal(), []
    terminal.line("Each job runs over LSP, on a fresh temporary copy of a sample project.")
    tasks = [TASKS[name] for name in _SHOWN]
    for number, task in enumerate(tasks, 1):
        words, gesture = _GESTURES.get(task.id, (f'"{task.request}"', in_plain_words))
        terminal.line()
        terminal.line((f"{number}. {words}", "bold cyan"), (f"  (in {task.project})", "dim"))
        terminal.line()
        if task.needs_model and not model:
            terminal.line((f"Skipped: this job needs a model. {reason}", "yellow"))
            continue
        row, reply = trial.run(Surehand(model, gesture=gesture), task)
        _show(terminal, row, reply)
        rows.append(row)

    passed, skipped = sum(row.passed for row in rows), len(tasks) - len(rows)
    rest = f", and {skipped} were skipped for want of a model" if skipped else ""
    style = "bold green" if passed == len(rows) else "bold red"
    terminal.line()
    terminal.line((f"{passed} of {len(rows)} jobs passed their independent checks{rest}.", style))
    return int(passed < len(rows))


def _show(terminal: Terminal, row: Row, reply: Reply) -> None:
    if reply.outcome:
        report.show(terminal, {**reply.outcome, "diff": reply.outcome["diff"] or row.diff})
        terminal.line((f"{row.seconds:.2f} s, model calls: {row.model_calls}", "dim"))
    else:
        terminal.line((reply.error, "red"))
    terminal.line()
    terminal.line(("Judged independently:", "bold"))
    for check in row.checks:
        terminal.verdict(check.passed, check.name, check.detail)


async def _quick_fix(editor: Editor, task: Task) -> Mapping[str, Any]:
    for underline in await editor.open("src/orders.py"):
        context = lsp.CodeActionContext(diagnostics=[underline], only=[lsp.CodeActionKind.QuickFix])
        params = lsp.CodeActionParams(editor.document("src/orders.py"), underline.range, context)
        for action in await editor.text_document_code_action_async(params) or ():
            if isinstance(action, lsp.CodeAction) and action.is_preferred:
                resolved = action if action.edit else await editor.code_action_resolve_async(action)
                save(resolved.edit or lsp.WorkspaceEdit())
                said = f"Underlined: {underline.message}\nQuick fix: {action.title}"
                return Outcome("changed", said).to_json()
    return Outcome("failed", "No quick fix was offered.").to_json()


_GESTURES: dict[str, tuple[str, Gesture]] = {
    "fix": ("Open src/orders.py, and take the lightbulb's fix", _quick_fix),
}
