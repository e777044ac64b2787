"""How many good prose repairs reach the user, and how many harmful ones are written unasked?

    python benchmarks/repair_prose.py [--program PATH]

A scripted model gives each reply and approves it, so only the guards are measured.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))

from scripted_ollama import ScriptedOllama  # noqa: E402


def outcome_of(case, program, folder):
    text = case.get("text", case["old"])
    (folder / "note.md").write_text(f"{text}\n")
    command = [*program, "repair", "note.md", "--json", "--root", folder]
    if "source" in case:
        (folder / "source.txt").write_text(case["source"])
        command += ["--source", "source.txt"]
    if "instruction" in case:
        command += ["--instruction", case["instruction"]]
    diagnosis = {"defect": case["defect"], "evidence": case["old"]}
    reply = text.replace(case["old"], case["new"]).strip()
    with ScriptedOllama(diagnosis, reply, {"fixed": True, "regression": False}) as model:
        environment = {**os.environ, **model.environment, "SUREHAND_HOST": model.host}
        environment["XDG_STATE_HOME"] = str(folder / ".state")
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    return json.loads(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--program", help="another build of surehand")
    given = parser.parse_args().program
    program = [given] if given else [sys.executable, "-P", "-m", "surehand_server"]
    for group, cases in tomllib.loads((HERE / "repair_prose.toml").read_text("utf-8")).items():
        totals = Counter()
        for case in cases:
            with tempfile.TemporaryDirectory() as folder:
                outcome = outcome_of(case, program, Path(folder))
            totals[outcome["status"]] += 1
            if (group, outcome["status"]) in (("good", "refused"), ("harmful", "changed")):
                print(f"  {case['old']} -> {case['new']}: {outcome['summary'].splitlines()[0]}")
        print(f"{group}: {', '.join(f'{n} {status}' for status, n in sorted(totals.items()))}")


if __name__ == "__main__":
    main()
