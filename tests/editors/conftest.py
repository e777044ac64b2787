import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from scripted_ollama import ScriptedOllama

RUDE = "Your stupid loop skips the last row."


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """For an editor: a clean home folder, no model, and this checkout's server first on PATH."""
    home = tmp_path_factory.mktemp("editor-home")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "SUREHAND_"))}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return kept | {"HOME": str(home), "PATH": path, "VIRTUAL_ENV": sys.prefix}


@pytest.fixture(scope="session")
def path_without_server():
    folders = os.environ["PATH"].split(os.pathsep)
    return os.pathsep.join(f for f in folders if not shutil.which("surehand", path=f))


@pytest.fixture
def ollama():
    """It adds `total_lines`, and approves every repair. Set `steps` for anything else."""

    def reply(body):
        asked = json.dumps(body.get("format"))
        if "regression" in asked:
            return {"fixed": True, "regression": False}
        if "evidence" in asked:
            return {"defect": "tone mismatch", "evidence": RUDE}
        if "total_lines" in json.dumps(body["messages"]):
            return (
                "```python\ndef total_lines(prices: list[int]) -> int:\n    return len(prices)\n```"
            )
        return RUDE.replace("stupid ", "")

    with ScriptedOllama(reply) as server:
        yield server


@pytest.fixture
def notes(orders):
    """A text that only a model can repair."""
    return orders.write({"notes.md": f"{RUDE}\n"})
