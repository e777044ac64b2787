"""Fetch the pinned test projects and make the venv in which their tests run.

    python corpus.py [--set open|further|unseen|held] [--sample N] [--check] [--json]

`further` is three more projects, in other styles. `unseen` is two that Surehand was not tuned on.
`held` is a set of your own, read from the JSON list of Project fields that MEASURE_HELD names.
Nothing here alters a fetched project: measurements work on a throw-away copy.
"""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import venv
from pathlib import Path

import common

# pytest, and what the projects or their tests import. The projects are never installed here.
REQUIREMENTS = (
    "pytest",
    "simplejson",
    "pretend",
    "tomli-w",
    "freezegun",
    "typing-extensions",
    "markdown-it-py",
    "asgiref",
    "sqlparse",
)
TIMED_OUT = "the tests timed out"
# With doctests last, a first failure (-x) in a doctest means that all other tests passed.
PLUGIN = """import gc


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: type(item).__name__ == "DoctestItem")
    gc.freeze()  # for speed
"""


@dataclasses.dataclass(frozen=True)
class Project:
    name: str
    version: str
    package: str  # the folder of the non-test source
    tests: tuple[str, ...] = ()  # pytest's arguments; none: not used for rename
    scale_only: bool = False
    requirements: tuple[str, ...] = REQUIREMENTS
    environment: tuple[tuple[str, str], ...] = ()  # variables that its tests need
    added: tuple[tuple[str, str], ...] = ()  # (path, text) of files that the sdist lacks

    @property
    def home(self) -> Path:
        return common.CACHE / "src" / f"{self.name}-{self.version}"

    def sources(self) -> list[str]:
        """The non-test source files, relative to the project's root."""
        files = (p.relative_to(self.home) for p in (self.home / self.package).rglob("*.py"))
        return sorted(p.as_posix() for p in files if "tests" not in p.parts)


SETS = {
    "open": [
        Project(
            "more-itertools",
            "11.2.1",
            "more_itertools",
            (  # less its slowest tests
                "tests",
                "-k",
                "not (PrimeFunctionTests or test_concurrent or DiscreteFourier or test_large)",
            ),
        ),
        Project("click", "8.5.1", "src/click", ("tests",)),
        Project("humanize", "4.17.0", "src/humanize", ("tests",)),
        Project("rich", "15.0.0", "rich"),
        Project("django", "5.2.20", "django", scale_only=True),
    ],
    "further": [
        Project("boltons", "26.2.0", "boltons", ("--doctest-modules", "boltons", "tests")),
        Project("h11", "0.16.0", "h11", ("h11/tests",)),
        Project("mistune", "3.4.0", "src/mistune", ("tests",)),
    ],
    "unseen": [
        Project("tomlkit", "0.15.3", "tomlkit", ("tests",), requirements=("pytest", "pyyaml")),
        Project(
            "sqlparse",
            "0.6.1",
            "sqlparse",
            ("tests", "--ignore=tests/test_dos_prevention.py"),  # slow, and timed
            requirements=("pytest",),
        ),
    ],
}
if listing := os.environ.get("MEASURE_HELD"):
    SETS["held"] = [
        Project(**{**fields, "tests": tuple(fields["tests"])})
        for fields in json.loads(Path(listing).read_text())
    ]


def write_files(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def fetch(project: Project) -> Project:
    if not project.home.exists():
        project.home.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=common.CACHE) as tmp:
            subprocess.run(
                [
                    sys.executable,
                    "-m",
                    "pip",
                    "download",
                    "-q",
                    "--no-deps",
                    "-d",
                    tmp,
                    "--no-binary",
                    project.name,
                    f"{project.name}=={project.version}",
                ],
                check=True,
                stdout=sys.stderr,
            )
            with tarfile.open(next(Path(tmp).glob("*.tar.gz"))) as sdist:
                sdist.extractall(Path(tmp, "x"), filter="data")
            unpacked = next(Path(tmp, "x").iterdir())
            write_files(unpacked, dict(project.added))
            unpacked.rename(project.home)
    return project


def projects(set_name: str) -> list[Project]:
    """A set's projects, fetched, less those kept for scale."""
    return [fetch(p) for p in SETS[set_name] if not p.scale_only]


def named(name: str) -> Project:
    return fetch(next(p for group in SETS.values() for p in group if p.name == name))


def _bin(env: Path) -> Path:
    return env / ("Scripts" if os.name == "nt" else "bin")


def _site_packages(env: Path) -> Path:
    return next(env.glob("[Ll]ib/**/site-packages"))


def python_of(root: Path) -> Path:
    """The interpreter of a workspace."""
    return _bin(root / ".venv") / "python"


def shared_packages(requirements: tuple[str, ...] = REQUIREMENTS) -> Path:
    """The site-packages folder of a cached venv that holds the requirements."""
    wanted = "\n".join(requirements)
    env = common.CACHE / "venvs" / hashlib.sha256(wanted.encode()).hexdigest()[:12]
    stamp = env / "requirements.txt"
    if not stamp.exists():
        venv.create(env, clear=True, symlinks=os.name != "nt")
        pip = [sys.executable, "-m", "pip", "--python", _bin(env) / "python"]
        subprocess.run(
            [*pip, "install", "-q", "--no-compile", *requirements], check=True, stdout=sys.stderr
        )
        stamp.write_text(wanted)
    return _site_packages(env)


@contextlib.contextmanager
def workspace(project: Project | None = None, files: dict[str, str] | None = None):
    """Yield (root, env): a throw-away copy of project, or a folder of files.

    It is laid out as a user would have it: an activated .venv in the root, with
    the project installed editable.
    """
    with tempfile.TemporaryDirectory(prefix="measure-") as tmp:
        root = Path(tmp).resolve() / (project.name if project else "sample")
        shutil.copytree(project.home, root) if project else root.mkdir()
        write_files(root, files or {})
        env = root / ".venv"
        venv.create(env, symlinks=os.name != "nt")
        (env / ".gitignore").write_text("*\n")
        if project:
            site = _site_packages(env)
            paths = [(root / project.package).parent, shared_packages(project.requirements)]
            (site / "measure.pth").write_text("".join(f"{p}\n" for p in paths))
            (site / "measure_order.py").write_text(PLUGIN)
            info = site / f"{project.name.replace('-', '_')}-{project.version}.dist-info"
            info.mkdir()
            shutil.copy(root / "PKG-INFO", info / "METADATA")
            # Without this mark, a server may take the project for a third party's.
            (info / "direct_url.json").write_text(
                json.dumps({"url": root.as_uri(), "dir_info": {"editable": True}})
            )
        path = f"{_bin(env)}{os.pathsep}{os.environ['PATH']}"
        needed = dict(project.environment) if project else {}
        needed["SUREHAND_CACHE_DIR"] = f"{tmp}/cache"  # empty at first, and gone afterwards
        yield root, {"VIRTUAL_ENV": str(env), "PATH": path, **needed}


def run_tests(project: Project, root: Path, *extra: str, timeout=180) -> dict:
    command = [
        python_of(root),
        "-m",
        "pytest",
        "-q",
        "--tb=short",
        "-rfE",
        "--color=no",
        "--no-showlocals",
        "-p",
        "no:cacheprovider",
        "-p",
        "measure_order",
        *project.tests,
        *extra,
    ]
    env = {**os.environ, **dict(project.environment), "PYTHONHASHSEED": "0", "COLUMNS": "200"}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # or every run compiles the packages again
    started = time.monotonic()
    try:
        done = subprocess.run(
            command,
            cwd=root,
            env=env,
            timeout=timeout,
            errors="replace",
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        code, out = done.returncode, done.stdout + done.stderr
    except subprocess.TimeoutExpired:
        code, out = -1, f"E   {TIMED_OUT}"
    passed = re.findall(r"(\d+) passed", out)
    return {
        "ok": code == 0,
        "passed": int(passed[-1]) if passed else 0,
        "failed": re.findall(r"^(?:FAILED|ERROR) (.+?)(?: - .*)?$", out, re.M),
        "errors": re.findall(r"^(?:E  +|UNEXPECTED EXCEPTION: |\w+Error: )(.+)", out, re.M)[:3],
        "doctest": "[doctest]" in out,
        "seconds": round(time.monotonic() - started, 1),
    }


def remembered(key, compute):
    """compute(), kept on disk under key. Delete the cache's `verdicts` folder to forget."""
    key = repr((key, REQUIREMENTS, sys.version_info[:2]))
    path = common.CACHE / "verdicts" / hashlib.sha256(key.encode()).hexdigest()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


def baseline(project: Project) -> dict:
    """The untouched project's test result, and the arguments that skip what fails already."""

    def compute():
        with workspace(project) as (root, _):
            result = run_tests(project, root)
            skip = [f"--deselect={t}" if "::" in t else f"--ignore={t}" for t in result["failed"]]
            if skip:
                result = run_tests(project, root, *skip)
        if not result["ok"]:
            raise SystemExit(f"{project.name}: the untouched tests fail: {result}")
        return {**result, "skip": skip}

    return remembered(("baseline", project), compute)


def describe(doc: str, sets: dict[str, list[Project]]) -> None:
    """The command line: fetch a set and print its sizes."""
    parser = common.parser(
        doc, sample=None, sample_help="only the first N projects", servers=False, sets=tuple(sets)
    )
    parser.add_argument("--check", action="store_true", help="also run the untouched tests")
    args = parser.parse_args()
    rows = []
    for project in map(fetch, sets[args.set][: args.sample]):
        shared_packages(project.requirements)
        sources = project.sources()
        tests = baseline(project) if args.check and project.tests else {}
        rows.append(
            {
                "project": project.name,
                "version": project.version,
                "files": len(sources),
                "lines": sum((project.home / f).read_bytes().count(b"\n") for f in sources),
                "tests passed": tests.get("passed"),
                "left out": len(tests["skip"]) if tests else None,
                "seconds": tests.get("seconds"),
            }
        )
    summary = f"corpus[{args.set}]: {len(rows)} projects, {sum(r['lines'] for r in rows)} lines"
    common.report(args, [rows], summary, {"projects": rows})


if __name__ == "__main__":
    describe(__doc__, SETS)
