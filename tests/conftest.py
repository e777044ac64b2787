import os
import sys
import venv

import pytest
from hypothesis import settings

from support import Project, unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """Fixtures that outlive a test run before `private_home` does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUREHAND_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the developer's model, journal or caches, and all use this interpreter."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(home / name.lower()))
    monkeypatch.setenv("SUREHAND_CACHE_DIR", str(home / "cache"))
    for name in ("SUREHAND_NO_CACHE", "SUREHAND_MODEL", "SUREHAND_HOST", "SUREHAND_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    # Our own plug-ins would make each of a sample project's test runs four times as slow.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def orders(project):
    return project.copy_of("orders")


@pytest.fixture
def real_model():
    """The name of a model in the Ollama at OLLAMA_HOST."""
    return os.environ.get("SUREHAND_TEST_MODEL") or unavailable(
        "no real model: run `make model`, then set SUREHAND_TEST_MODEL"
    )


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    """An environment with no package in it."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=os.name != "nt")
    return str(folder)
