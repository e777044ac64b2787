"""`surehand campaign`: run or resume the study, print its report, or review its pairs."""

from __future__ import annotations

import argparse
import json
import secrets
from dataclasses import replace
from pathlib import Path

import platformdirs

from surehand.model.client import Model
from surehand.model.status import probe
from surehand.workspace.control import Control
from surehand.workspace.outcome import Failure, Refusal, Stop
from surehand.workspace.settings import UserSettings
from surehand_eval.campaign.display import show_protocol, show_report
from surehand_eval.campaign.protocol import Protocol
from surehand_eval.campaign.results import Results
from surehand_eval.campaign.review import review
from surehand_eval.campaign.state import BUNDLE, REPORT, Folder, State
from surehand_eval.campaign.trial import run_trials
from surehand_server.cli.interrupts import interrupts
from surehand_server.cli.terminal import Terminal


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    folder = Folder(options.state)
    try:
        return _perform(options, folder)
    except Stop as stop:
        Terminal(stderr=True).line(str(stop))
        return 2 if isinstance(stop, Failure) else 1
    except BrokenPipeError:
        raise
    except OSError as error:
        Terminal(stderr=True).line(f"{folder.path} cannot hold the state: {error.strerror}.")
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="surehand campaign", description="Measure the repair cycle on a model, in 120 trials."
    )
    parser.add_argument(
        "action", nargs="?", default="run", choices=("run", "protocol", "report", "review"),
        help="run or resume (the default); print the whole protocol; print the report; "
        "judge the blinded pairs",
    )  # fmt: skip
    parser.add_argument(
        "--state", type=Path, metavar="DIR", help="the campaign's folder (%(default)s)",
        default=platformdirs.user_state_path("surehand") / "campaign",
    )  # fmt: skip
    parser.add_argument("--model", help="the model")
    parser.add_argument("--yes", action="store_true", help="approve the protocol without a prompt")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument("--reviewer", default="reviewer", metavar="NAME", help="who reviews")
    parser.add_argument(
        "--prefer", action="append", default=[], metavar="ID=a|b|tie",
        help="record a preference without a prompt; may be repeated",
    )  # fmt: skip
    return parser


def _perform(options: argparse.Namespace, folder: Folder) -> int:
    settings = UserSettings()
    settings = replace(settings, model=options.model or settings.model)
    if options.action == "protocol":
        print(_protocol(settings).model_dump_json(indent=2))
        return 0
    if options.action == "run":
        with folder.leased():
            state = _approved(folder, settings, options.yes)
            _run(folder, state, replace(settings, model=state.protocol.model))
            _publish(folder, state)
    else:
        state = folder.existing()
    if options.action == "review":
        with folder.leased():
            state = folder.existing()
            review(folder, state, options.reviewer, options.prefer)
            _publish(folder, state)
    report = Results(state).report()
    if options.json:
        print(json.dumps(report, indent=2))
    else:
        show_report(Terminal(), report)
    return int(report["status"] == "invalid")


def _protocol(settings: UserSettings) -> Protocol:
    status = probe(settings)
    if status.problem or not status.model:
        raise Failure(status.problem or "")
    return Protocol.current(status.model, status.digest)


def _approved(folder: Folder, settings: UserSettings, yes: bool) -> State:
    """The stored campaign if its protocol still holds, or else a new one that the user approves."""
    terminal = Terminal(stderr=True)
    state = folder.load()
    if state and not settings.model:
        settings = replace(settings, model=state.protocol.model)
    protocol = _protocol(settings)
    changed = protocol.differences(state.protocol) if state else []
    if state and state.finished and changed == ["guards_digest"]:
        protocol, changed = state.protocol, []  # Another release ran it, and no trial is left.
    if changed:
        raise Refusal(
            f"The campaign in {folder.path} has another protocol (it differs in "
            f"{', '.join(changed)}). A changed protocol needs a fresh folder: give `--state DIR`."
        )
    show_protocol(terminal, protocol)
    if state:
        terminal.line(f"{len(state.trials)} of {protocol.size} trials are in {folder.path}.")
        return state
    try:
        approved = yes or terminal.console.input("Run it? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        approved = False
    if not approved:
        raise Refusal("The protocol was not approved, so nothing ran. Answer y, or give `--yes`.")
    state = State(protocol=protocol, protocol_digest=protocol.digest, blinding=secrets.token_hex())
    folder.save(state)
    return state


def _run(folder: Folder, state: State, settings: UserSettings) -> None:
    terminal, protocol = Terminal(stderr=True), state.protocol
    model = Model(settings, Control(cancelled=interrupts.received))
    left = [] if state.finished else list(protocol.slots())[len(state.trials) :]
    for trial in run_trials(protocol, left, model):
        state.trials.append(trial)
        folder.save(state)
        told = f"failed: {trial.errors[-1]}" if trial.failed else str(trial.defect)
        terminal.line(
            (f"{trial.number:>4}/{protocol.size} ", "dim"),
            f"{trial.family}, {trial.style}: {told}",
            f", {trial.result}" if trial.result else "",
        )
        if state.halted:
            return


def _publish(folder: Folder, state: State) -> None:
    results = Results(state)
    folder.write(REPORT, results.report())
    if not results.closed_because:
        folder.write(BUNDLE, results.bundle())
