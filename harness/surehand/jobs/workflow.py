"""Workflow: CI that runs the project's tests, written from the project's own facts."""

from __future__ import annotations

import yaml

from surehand import gate
from surehand.context import Context
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Outcome, Refusal
from surehand.workspace.toolchain import Toolchain

PATH = ".github/workflows/tests.yml"
_SETUP_UV = "astral-sh/setup-uv@v10.3.2"  # it has no tag for a major version
_TEMPLATE = """\
name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python-version: [{versions}]
    steps:
      - uses: actions/checkout@v7
      - uses: {setup}
        with:
          python-version: ${{{{ matrix.python-version }}}}
"""


def run(context: Context) -> Outcome:
    for path in (PATH, PATH.replace(".yml", ".yaml")):
        if context.snapshot.exists(path):
            raise Refusal(f"{path} exists already, and is never overwritten.")
    tools = Toolchain.of(context.snapshot)
    commands = [*tools.install, tools.test]
    if expanded := next((command for command in commands if "${{" in command), None):
        raise Refusal(f"GitHub would run the `${{{{` in `{expanded}` as code. Remove it first.")
    text = _TEMPLATE.format(
        versions=", ".join(f'"{version}"' for version in tools.versions),
        setup=_SETUP_UV if tools.installer == "uv" else "actions/setup-python@v7",
    )
    text += "".join(f"      - {yaml.safe_dump({'run': each}, width=10_000)}" for each in commands)
    return Outcome.offering(
        gate.propose(context, [FileChange.create(PATH, text)]),
        f"On each push and pull request, {PATH} installs with {tools.installer} and runs "
        f"`{tools.test}` on Python {', '.join(tools.versions)}. It has not run on GitHub yet.",
    )
