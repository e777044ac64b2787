"""The one way in which tests reach the jobs, so that refactoring leaves the cases alone."""

import contextlib
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.lint.analyzer import Analyzer
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot

REPOSITORY = Path(__file__).parent.parent
SUREHAND = [sys.executable, "-P", "-m", "surehand_server"]


def unavailable(reason):
    """Skip for want of an editor or a model, except in CI, which must have them."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def copy_of(self, sample):
        ignore = shutil.ignore_patterns("__pycache__", ".*_cache")
        shutil.copytree(REPOSITORY / "demo" / sample, self.root, ignore=ignore, dirs_exist_ok=True)
        return self

    def write(self, files):
        """Text is dedented. Bytes are written as they are. None deletes a file."""
        for path, content in files.items():
            if content is None:
                (self.root / path).unlink()
                continue
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content)
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def contents(self):
        found = {}
        for file in filter(Path.is_file, self.root.rglob("*")):
            with contextlib.suppress(FileNotFoundError):  # An editor may be deleting it.
                found[file.relative_to(self.root).as_posix()] = file.read_bytes()
        return found

    def context(self, buffers=None, scope=None, **settings):
        settings = UserSettings(**{"python": sys.executable, **settings})
        snapshot = Snapshot(self.root, buffers, scope=scope)
        return Context(snapshot, settings, Analyzer(settings.python))

    def run(self, job, context=None, **arguments):
        """A job's outcome. Nothing is written."""
        return run_job(job, context or self.context(), arguments)

    def apply(self, outcome):
        assert outcome.status == "proposed", outcome.summary
        changes = outcome.proposal.changes
        for file in (self.root / c.removed_path for c in changes if c.removed_path):
            file.unlink()
            with contextlib.suppress(OSError):
                os.removedirs(file.parent)
        return self.write({c.path: c.after.encode() for c in changes if not c.deletes})

    def command(self, *arguments, **options):
        """Run the real command line in this project."""
        return subprocess.run(
            [*SUREHAND, *arguments], cwd=self.root, capture_output=True, text=True, **options
        )

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *identity, *arguments]
        return subprocess.check_output(command, cwd=self.root, env=environment)

    def commit(self, files=None):
        """Write the files, and commit all that the project has."""
        self.write(files or {})
        for command in ("init -q", "add -A", "commit -q --allow-empty -m change"):
            self.git(*command.split())
        return self

    def pytest(self, *arguments):
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True
        )
