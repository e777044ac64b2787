"""Review the notebooks of published packages, and print every finding beside Ruff's.

    python benchmarks/notebooks.py [--program surehand] [--set open|held]

Ruff is asked for what review looks for too: undefined names, syntax errors, duplicate keys and
format strings. The packages' dependencies are not installed. Each notebook is also edited in every
cell and saved, to see that nothing but the sources changes.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import common
from surehand.workspace import notebook
from surehand.workspace.document import Document

# A requirement, and whether its notebooks are in its wheel.
SETS = {
    "open": [("ipython==8.12.3", False), ("hvplot==0.8.2", True), ("datashader==0.14.4", True)],
    "held": [("control==0.10.1", False)],
}
RUFF_RULES = "F821,F822,F823,F50,F521,F524,F525,F601,F602,F631,F634,F70"


def fetch(requirement, from_wheel):
    home = common.CACHE / "notebooks" / requirement
    if not home.exists():
        with tempfile.TemporaryDirectory() as folder:
            form = [] if from_wheel else ["--no-binary", requirement.partition("=")[0]]
            pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder]
            subprocess.run([*pip, *form, requirement], check=True)
            shutil.unpack_archive(next(Path(folder).iterdir()), home, "zip" if from_wheel else None)
    return home if from_wheel else next(home.iterdir())


def survives_editing(file):
    saved = file.read_bytes()
    document = Document.decode(file.name, saved)
    text = document.text
    for cell in reversed(notebook.cells(text)):
        text = f"{text[: cell.start]}EDITED\n{text[cell.start :]}"
    edited = Document.decode(file.name, replace(document, text=text).encode())
    return edited.text == text and replace(edited, text=document.text).encode() == saved


def printed(command, root):
    return json.loads(subprocess.run(command, cwd=root, capture_output=True, text=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--program", type=common.program, default="surehand")
    parser.add_argument("--set", choices=SETS, default="open")
    options = parser.parse_args()
    for requirement, from_wheel in SETS[options.set]:
        root = fetch(requirement, from_wheel)
        files = [f for f in sorted(root.rglob("*.ipynb")) if ".ipynb_checkpoints" not in f.parts]
        files = list({file.read_bytes(): file for file in files}.values())  # each copy once
        ours = printed([options.program, "review", "--json", "--root", root, *files], root)
        ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache"]
        theirs = printed([*ruff, "--select", RUFF_RULES, "--output-format", "json", *files], root)
        for each in ours["findings"]:
            place = f"{Path(each['path']).name}:cell {each.get('cell')}:{each.get('cell_line')}"
            print(f"  surehand  {place}: {each['message']}  | {each['source_line'].strip()[:80]}")
        for each in theirs:
            place = f"{Path(each['filename']).name}:cell {each['cell']}:{each['location']['row']}"
            print(f"  ruff      {place}: {each['message']}")
        kept = sum(map(survives_editing, files))
        print(f"{requirement}: {len(files)} notebooks, of which {kept} keep their bytes.")
        print(f"Findings: Surehand {len(ours['findings'])}, Ruff {len(theirs)}.")


if __name__ == "__main__":
    main()
