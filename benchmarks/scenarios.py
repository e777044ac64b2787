"""Run small whole-project scenarios through the command line, and let Python judge the result.

    python scenarios.py [--program surehand] [--only WORD] [--newer PYTHON] [FILE.toml...]

The default is every file in tests/scenarios. Each [[case]] has an `id`, a `why`, its
[case.files], and:

    run      a shell line that ends in a surehand command; --json is added
    expect   edit          the edit is made, and is right
             edit-or-stop  the same, or a refusal or question that changes nothing
             stop          a refusal or question that changes nothing
             clean         no error or warning, and exit status 0
             finds         the findings are on exactly the `words`
             fails         exit status 1, and nothing changes
    judge    a shell line that must succeed after an edit; unless `repairs` is set it must
             also succeed before, and (pytest aside) print the same both times
    has, lacks   {path: [text, ...]} after an edit; `gone` lists paths that must not exist
    says     texts that the outcome must hold, such as the place of a refusal
    setup    a shell line that runs first
    export   environment variables, in which {root} is the project
    python   a key of PACKAGES ("apps" by default), or "newer": the --newer interpreter, which
             is a Python 3.13 or later with pytest, while the program runs on 3.11

A case is `right`, `missed` (nothing was harmed, but the job was not done) or `WRONG`.
"""

from __future__ import annotations

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

import common
import corpus

FILES = sorted((Path(__file__).parents[1] / "tests" / "scenarios").glob("*.toml"))
PACKAGES = {
    "bare": "pytest",
    "apps": """pytest pytest-django attrs celery click django~=5.2 djangorestframework fastapi flask
        flask-sqlalchemy httpx ipython numpy pandas pydantic pydantic-settings sqlalchemy
        zope.interface""",
    "libraries": """pytest blinker bottle cattrs click django~=5.2 django-filter djangorestframework
        factory-boy fastapi fire flask httpx jinja2 marshmallow msgspec peewee pluggy pydantic
        pyyaml sqlalchemy sqlmodel tornado typer wtforms""",
}
LEFTOVERS = {".git", "__pycache__", ".pytest_cache"}
GIT_IDENTITY = {
    f"GIT_{who}_{what}": "a@example.org"
    for who in ("AUTHOR", "COMMITTER")
    for what in ("NAME", "EMAIL")
}


class Verdict(NamedTuple):
    grade: str
    detail: str = ""


RIGHT = Verdict("right")


def load(files: list[Path]) -> list[dict]:
    return [case for file in files for case in tomllib.loads(file.read_text("utf-8"))["case"]]


def cached_venv(name: str) -> Path:
    home = common.CACHE / f"scenarios-{name}"
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        subprocess.run([home / "bin/pip", "install", "-q", *PACKAGES[name].split()], check=True)
        (home / "ready").touch()
    return home


class Sandbox:
    """A case's project in `folder`, and a shell with the venv active and the program on PATH."""

    def __init__(self, case: dict, program: Path, venv: Path, folder: Path):
        self.root, tools = folder / "project", folder / "bin"
        corpus.write_files(self.root, case["files"])
        tools.mkdir()
        (tools / "surehand").symlink_to(program)
        exported = case.get("export", {})
        self.variables = {
            **os.environ,
            **GIT_IDENTITY,
            "PATH": os.pathsep.join([str(tools), str(venv / "bin"), os.environ["PATH"]]),
            "VIRTUAL_ENV": str(venv),
            "PYTHONDONTWRITEBYTECODE": "1",
            "XDG_STATE_HOME": str(folder / "state"),
            **{name: value.replace("{root}", str(self.root)) for name, value in exported.items()},
        }

    def shell(self, line: str) -> subprocess.CompletedProcess:
        return subprocess.run(
            line,
            shell=True,
            cwd=self.root,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def contents(self) -> dict[str, bytes]:
        paths = (p.relative_to(self.root) for p in self.root.rglob("*") if p.is_file())
        kept = (p for p in paths if LEFTOVERS.isdisjoint(p.parts))
        return {p.as_posix(): (self.root / p).read_bytes() for p in kept}


def last_words(done: subprocess.CompletedProcess) -> str:
    return (done.stderr or done.stdout).strip()[-200:]


def judge_edit(case: dict, sandbox: Sandbox, printed: str | None) -> Verdict:
    if "judge" in case:
        after = sandbox.shell(case["judge"])
        if after.returncode:
            return Verdict("WRONG", last_words(after))
        if printed is not None and after.stdout != printed:
            return Verdict("WRONG", f"printed {after.stdout[-80:]!r}, not {printed[-80:]!r}")
    files = {path: data.decode(errors="replace") for path, data in sandbox.contents().items()}
    faults = [f"{path} is still there" for path in case.get("gone", []) if path in files]
    faults += [
        f"{path}: not `{key} {text}`"
        for key in ("has", "lacks")
        for path, texts in case.get(key, {}).items()
        for text in texts
        if (text in files.get(path, "")) != (key == "has")
    ]
    return Verdict("WRONG", "; ".join(faults)) if faults else RIGHT


def judge_report(case: dict, status: int, outcome: dict) -> Verdict:
    if case["expect"] == "fails":
        return RIGHT if status == 1 else Verdict("WRONG", f"exit status {status}")
    found = {
        finding["source_line"][finding["column"] - 1 : finding["end_column"] - 1]
        for finding in outcome["findings"]
        if finding["severity"] != "note"
    }
    wanted = set(case.get("words", []))
    if found - wanted or (status and not wanted):
        return Verdict("WRONG", f"exit status {status}, false alarms: {sorted(found - wanted)}")
    return Verdict("missed", f"not found: {sorted(wanted - found)}") if wanted - found else RIGHT


def play(case: dict, sandbox: Sandbox) -> Verdict:
    if "setup" in case and (done := sandbox.shell(case["setup"])).returncode:
        return Verdict("BAD CASE", f"setup: {last_words(done)}")
    printed = None
    if "judge" in case and not case.get("repairs"):
        if (done := sandbox.shell(case["judge"])).returncode:
            return Verdict("BAD CASE", f"the judge fails beforehand: {last_words(done)}")
        printed = None if "pytest" in case["judge"] else done.stdout

    before, expect = sandbox.contents(), case["expect"]
    done = sandbox.shell(f"{case['run']} --json")
    changed = sandbox.contents() != before
    try:
        outcome = json.loads(done.stdout)
    except ValueError:
        return Verdict("WRONG" if changed else "missed", f"no outcome: {last_words(done)}")

    said = " ".join(outcome["summary"].split())[:160]
    if changed != (outcome["status"] == "changed") or (changed and not expect.startswith("edit")):
        return Verdict("WRONG", f"{outcome['status']}, files changed: {changed}. {said}")
    if outcome["status"] == "failed":
        return Verdict("missed", said)
    if changed:
        return judge_edit(case, sandbox, printed)
    if unsaid := [text for text in case.get("says", []) if text not in done.stdout]:
        return Verdict("missed", f"does not say {unsaid}: {said}")
    if expect in ("clean", "finds", "fails"):
        return judge_report(case, done.returncode, outcome)
    return RIGHT if expect != "edit" and done.returncode == 1 else Verdict("missed", said)


def attempt(case: dict, program: Path, newer: Path | None, given: Path | None) -> Verdict:
    kind = case.get("python", "apps")
    if kind == "newer" and not newer:
        return Verdict("skipped", "needs --newer")
    venv = newer.absolute().parents[1] if kind == "newer" else given or cached_venv(kind)
    with tempfile.TemporaryDirectory() as folder:
        try:
            return play(case, Sandbox(case, program, venv, Path(folder).resolve()))
        except subprocess.TimeoutExpired as error:
            return Verdict("WRONG", str(error))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    parser.add_argument("--program", default="surehand", type=common.program)
    parser.add_argument(
        "--only", action="append", metavar="WORD", help="the ids that hold this; may be repeated"
    )
    parser.add_argument("--newer", type=Path, metavar="PYTHON")
    parser.add_argument("--venv", type=Path, help="an environment that has the cases' packages")
    args = parser.parse_args()
    counts = collections.Counter()
    for case in load(args.files):
        if any(word in case["id"] for word in args.only or [""]):
            grade, detail = attempt(case, args.program, args.newer, args.venv)
            counts[grade] += 1
            if grade != "right":
                print(f"{grade}: {case['id']}: {' '.join(detail.split())}", flush=True)
    others = "".join(f", {counts[v]} {v}" for v in ("BAD CASE", "skipped") if counts[v])
    print(
        f"{counts['right']} right, {counts['missed']} missed, {counts['WRONG']} wrong{others}, "
        f"of {counts.total()}"
    )
    sys.exit(counts["right"] != counts.total())


if __name__ == "__main__":
    main()
