"""Record one reviewer's preferences. The sides stay hidden until every pair has one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import get_args

from surehand.workspace.outcome import Failure, Refusal, counted
from surehand_eval.campaign.results import Results
from surehand_eval.campaign.state import Folder, Preference, State
from surehand_server.cli.terminal import Terminal

_PREFERENCES: dict[str, Preference] = {each: each for each in get_args(Preference)}


def review(folder: Folder, state: State, reviewer: str, preferred: Sequence[str]) -> None:
    """`preferred` holds `ID=a`, `ID=b` or `ID=tie`. With none, ask about each open pair."""
    results = Results(state)
    if results.closed_because:
        raise Refusal(f"No review opens. {results.closed_because}")
    pairs = {pair["id"]: pair for pair in results.bundle()["pairs"]}
    given = state.preferences.setdefault(reviewer, {})
    if preferred and len(given) == len(pairs):
        raise Refusal(f"{reviewer} has seen the tally, so those preferences are final.")
    for entry in preferred:
        name, _, side = entry.partition("=")
        if name not in pairs or side.lower() not in _PREFERENCES:
            raise Failure(f"`{entry}` is not ID=a, ID=b or ID=tie for a pair of the bundle.")
        given[name] = _PREFERENCES[side.lower()]
    folder.save(state)
    for name in [] if preferred else [name for name in pairs if name not in given]:
        if not (answer := _ask(pairs[name], f"Pair {len(given) + 1} of {len(pairs)}")):
            break
        given[name] = answer
        folder.save(state)
    if left := len(pairs) - len(given):
        raise Refusal(f"Saved. The tally stays blind until you judge {counted(left, 'more pair')}.")


def _ask(pair: dict[str, str], title: str) -> Preference | None:
    terminal = Terminal(stderr=True)
    terminal.line((f"\n{title}", "bold"))
    for key in ("instruction", "source", "a", "b"):
        terminal.line((f"{key.title():<13}", "dim"), pair[key].replace("\n", "\n" + " " * 13))
    while True:
        try:
            answer = terminal.console.input("Which is better: a, b or tie? ").strip().lower()
        except EOFError:
            return None
        if answer in _PREFERENCES:
            return _PREFERENCES[answer]
