import re
import sys
import textwrap

import pytest

from support import Project
from surehand.context import Context
from surehand.lint.analyzer import Analyzer
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot

# Small installed packages, so that no test depends on a real library's version.
INSTALLED = """
    # file: webkit/__init__.py
    from ._fields import Field, Model, Path
    __all__ = ["Field", "Model", "Path"]
    # file: webkit/_fields.py
    from typing import Generic, TypeVar
    T = TypeVar("T")
    class Model: ...
    class Mapped(Generic[T]): ...
    def Field(default=None, *, max_length=None): ...
    def Path(default=None, *, gt=None): ...
    # file: webkit/shortcuts.py
    from ._fields import Mapped as Mapped
    def get_or_404(model): ...
    # file: webkit/utils/__init__.py
    # file: webkit/utils/timezone.py
    def now(): ...
    # file: numpy/__init__.py
    def arange(stop): ...
    # file: plotter/__init__.py
    def sketch(points): ...
"""


def files_of(text):
    """A `# file: PATH` line starts a file. Whatever comes before the first is main.py."""
    parts = re.split(r"(?m)^# file: (\S+)\n", textwrap.dedent(text).lstrip("\n"))
    pairs = zip(["main.py", *parts[1::2]], parts[::2], strict=True)
    return {path: source for path, source in pairs if source or path != "main.py"}


@pytest.fixture(scope="session")
def site_packages(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("env") / "site-packages").write(files_of(INSTALLED)).root


@pytest.fixture(scope="session")
def analyzer():
    """Shared, so that the standard library's stubs are parsed once."""
    return Analyzer(sys.executable)


@pytest.fixture
def opened(project, analyzer, site_packages, monkeypatch):
    """Writes the files of a text, and gives a context in which INSTALLED can be imported."""
    monkeypatch.setenv("PYTHONPATH", str(site_packages))

    def write(text):
        project.write({path: source.encode() for path, source in files_of(text).items()})
        return Context(Snapshot(project.root), UserSettings(python=sys.executable), analyzer)

    return write
