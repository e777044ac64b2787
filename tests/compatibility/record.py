"""Write the samples, by running the first release. They are never rewritten from later code.

    PYTHONPATH=tests python -m compatibility.record CHECKOUT

CHECKOUT is commit 9cc2ccb, installed in its own `.venv`.
"""

import json
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from compatibility.release import ROOT, SAMPLES, Release
from scripted_ollama import ScriptedOllama

COMMANDS = [
    "review --json",
    "review --format github",
    "review prices.py --root . --scope . --json",
    "fix orders.py --name subtotl --json",
    "rename calc multiply --verify --json",
    "rename prices.py:1:5 multiply --dry-run --json",
    "rename total calc --json",
    "rename Crate.heft weight --json",
    "rename Crate.heft weight --also boxes.py:10 --json",
    "rename Crate.heft weight --skip boxes.py:10 --json",
    "write-tests prices.py::calc --dry-run --json",
    "explain calc --json",
    "repair NOTES.md --lines 1-1 --json",
    "repair NOTES.md --budget 0 --json",
    "where 'a function that calculates a price' --json",
    "workflow --dry-run --json",
    "brief --json",
    "do 'calc should be called multiply' --json",
    "do 'make tests/test_prices.py::test_calc pass' --plan --json",
    "do 'clean this up' --json",
    "undo --json",
]
SUBCOMMANDS = [
    *("review", "fix", "rename", "write-tests", "explain", "add", "repair", "where", "workflow"),
    *("brief", "do", "server", "doctor", "demo", "undo", "campaign", "scoreboard"),
    *(f"scoreboard {action}" for action in ("export", "score", "show", "rate")),
]


def _command(name, **arguments):
    return "workspace/executeCommand", {"command": f"surehand.{name}", "arguments": [arguments]}


_CALC = {"line": 0, "character": 5}
_PRICES = f"{ROOT}/prices.py"
REQUESTS = [
    ("initialize", {
        "rootUri": ROOT,
        "capabilities": {
            "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
            "textDocument": {
                "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
                "rename": {"prepareSupport": True},
            },
        },
        "initializationOptions": {"trusted": True, "clientPrompts": True, "rename": True},
    }),
    ("surehand/status", {}),
    _command("review", uri=f"{ROOT}/orders.py"),
    _command("rename", target="calc", newName="multiply", dryRun=True),
    _command("apply", proposal="{proposal}"),
    _command("rename", uri=_PRICES, range={"start": _CALC, "end": _CALC}, newName="times"),
    _command("do", request="fix the NameError", scope=".", dryRun=True),
    ("textDocument/rename", {"textDocument": {"uri": _PRICES}, "position": _CALC, "newName": "if"}),
]  # fmt: skip


def main(checkout, fresh):
    SAMPLES.mkdir(exist_ok=True)
    runs = {line: fresh().command(shlex.split(line)) for line in COMMANDS}
    _save("commands.json", runs)
    _save("flags.json", {name: fresh().flags(name) for name in SUBCOMMANDS})

    with ScriptedOllama() as ollama:
        release = fresh()
        release.environment |= ollama.environment
        results = release.session(REQUESTS)
        results[1] |= {"host": "{host}", "python": "{python}"}
    reference = (checkout / "docs/reference.md").read_text("utf-8")
    keys = {
        command[1]: re.findall(r"^\|[^|]+\| `(\w+)` \|", section, re.MULTILINE)
        for section in reference.split("\n## ")
        if (command := re.search(r"LSP: `(.*?)`", section))
    }
    _save("lsp.json", {"keys": keys, "requests": REQUESTS, "results": results})

    release = fresh()
    release.run("rename", "calc", "multiply")
    [record] = release.state.rglob("*.done")
    name = record.name.partition("-")[2]
    _save("journal.json", {"name": name, "written": release.written(), "record": _load(record)})

    guide = (checkout / "docs/architecture.md").read_text("utf-8")
    job, row = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    _save("job.json", {"module": job, "row": row})

    shutil.copy(checkout / ".pre-commit-hooks.yaml", SAMPLES / "pre-commit-hooks.yaml")
    _scoreboard(fresh())
    _campaign(fresh())


def _scoreboard(release):
    release.run("scoreboard", "--no-model", "--only", "fix", "--only", "add", "--save", "saved")
    release.run("scoreboard", "rate", "saved", "fix=4")
    release.run("scoreboard", "export", "jobs")
    shutil.copy(release.root / "saved", SAMPLES / "scoreboard.json")
    shutil.copy(release.root / "jobs/scoreboard.json", SAMPLES / "exported.json")


def _campaign(release):
    """Run a whole campaign, and leave its review one answer short."""

    def model(body):
        prompt, seed = body["messages"][-1]["content"], body["options"]["seed"]
        if body["options"]["temperature"]:
            return f"The {'stupid ' * (seed % 10 == 1)}loop skips row {seed}."
        text = prompt.partition("Text:\n")[2].partition("\n")[0]
        if "format" not in body:
            return text.replace("stupid ", "")
        if "fixed" in body["format"]["properties"]:
            return {"fixed": True, "regression": False}
        return {"defect": "tone mismatch" if "stupid" in text else "none", "evidence": text}

    with ScriptedOllama(model) as ollama:
        release.environment |= ollama.environment
        release.run("campaign", "--yes", "--state", "run")
    pairs = _load(release.root / "run/bundle.json")["pairs"]
    votes = [f"--prefer={pair['id']}={'b' if 'stupid' in pair['a'] else 'a'}" for pair in pairs]
    release.run("campaign", "review", "--state", "run", *votes[:-1])
    ignore = shutil.ignore_patterns("lease")
    shutil.copytree(release.root / "run", SAMPLES / "campaign", ignore=ignore, dirs_exist_ok=True)


def _load(file):
    return json.loads(file.read_bytes())


def _save(name, value):
    text = re.sub(r"/[\w./-]+/shop\b", ROOT, json.dumps(value, indent=1))
    (SAMPLES / name).write_text(f"{text}\n")


if __name__ == "__main__":
    checkout = Path(sys.argv[1]).resolve()
    program = [checkout / ".venv/bin/surehand"]
    with tempfile.TemporaryDirectory() as folder:
        main(checkout, lambda: Release(program, Path(tempfile.mkdtemp(dir=folder))))
