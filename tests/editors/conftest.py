import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripted_ollama import ScriptedOllama

RUDE = "Your stupid loop skips the last row."
WITH_BRACKETS = '''def format_cents(cents: int) -> str:
    """Return an amount as it is printed."""
    return f"({-cents / 100:.2f})" if cents < 0 else f"{cents / 100:.2f}"
'''


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """For an editor: a clean home folder, no model, and this checkout's server first on PATH."""
    home = tmp_path_factory.mktemp("editor-home")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "SUREHAND_"))}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    kept["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return kept | {"HOME": str(home), "PATH": path, "VIRTUAL_ENV": sys.prefix}


@pytest.fixture(scope="session")
def path_without_server():
    folders = os.environ["PATH"].split(os.pathsep)
    return os.pathsep.join(f for f in folders if not shutil.which("surehand", path=f))


@pytest.fixture
def ollama():
    """It adds `total_lines`, changes `format_cents` and approves every repair."""

    def reply(body):
        asked = json.dumps(body.get("format"))
        if "regression" in asked:
            return {"fixed": True, "regression": False}
        if "evidence" in asked:
            return {"defect": "tone mismatch", "evidence": RUDE}
        if "in brackets" in json.dumps(body["messages"]):
            return f"```python\n{WITH_BRACKETS}```"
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


@pytest.fixture
def doubtful(orders):
    """Of the two calls whose receiver is unknown, only the one in `ship.py` is `Crate.heft`."""
    return orders.write(
        {
            "src/goods.py": """
                class Crate:
                    def heft(self):
                        return 1


                class Shoe:
                    def heft(self):
                        return 2
                """,
            "src/ship.py": """
                from src.goods import Crate, Shoe

                STOCK = {"Crate": Crate, "Shoe": Shoe}


                def freight(box):
                    return box.heft() * 10
                """,
            "src/wear.py": """
                from src import goods


                def strain(footwear):
                    return footwear.heft() + 1
                """,
            "tests/test_goods.py": """
                import pickle

                from src import goods, ship, wear


                def unpacked(thing):
                    return pickle.loads(pickle.dumps(thing))


                def test_weights():
                    assert ship.freight(unpacked(goods.Crate())) == 10
                    assert wear.strain(unpacked(goods.Shoe())) == 3
                """,
        }
    )


@pytest.fixture
def committed(orders):
    orders.write({"src/spare.py": "KEPT = 1\n\n\ndef unused():\n    pass\n"})
    for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *step]
        subprocess.run(git, cwd=orders.root, check=True, capture_output=True)
    return orders


@pytest.fixture
def faulty(orders):
    """Three findings that only a review gives, and one that another file can mend."""
    return orders.write(
        {
            "src/calls.py": """
                from src.util import calc

                one = calc(1)
                two = calc(2)
                three = calc(3)
                """,
            "src/user.py": "from src.util import halve\n",
        }
    )
