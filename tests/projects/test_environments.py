"""The project's interpreter is found where its tools put it."""

import base64
import hashlib
import os
import sys

import pytest

from surehand.workspace.interpreter import find_interpreter

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the environments are laid out for POSIX")


@pytest.fixture(autouse=True)
def nothing_active(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)


def python_in(folder, name="python"):
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    (folder / "bin" / name).touch(0o755)
    return folder / "bin" / name


def test_a_member_uses_the_workspaces_environment_unless_it_has_its_own(project):
    project.write({"pyproject.toml": "[tool.uv.workspace]\n", "core/pyproject.toml": ""})
    shared = python_in(project.root / ".venv")
    assert find_interpreter(project.root / "core").executable == shared
    own = python_in(project.root / "core/.venv")
    assert find_interpreter(project.root / "core").executable == own


def test_condas_base_yields_to_the_projects_environment(project, tmp_path, monkeypatch):
    base = python_in(tmp_path / "conda")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert find_interpreter(project.root).executable == base
    own = python_in(project.root / ".venv")
    assert find_interpreter(project.root).executable == own


def test_poetrys_environment_is_found_by_the_hash_of_the_folder(project, tmp_path, monkeypatch):
    monkeypatch.setenv("POETRY_CACHE_DIR", str(tmp_path))
    project.write({"pyproject.toml": '[tool.poetry]\nname = "My_Shop"'})
    digest = hashlib.sha256(str(project.root.resolve()).encode()).digest()
    stem = f"my-shop-{base64.urlsafe_b64encode(digest).decode()[:8]}"
    old, new = (python_in(tmp_path / f"virtualenvs/{stem}-py3.{minor}") for minor in (9, 12))
    assert find_interpreter(project.root).executable == new
    (tmp_path / "virtualenvs/envs.toml").write_text(f'[{stem}]\nminor = "3.9"')
    assert find_interpreter(project.root).executable == old


def test_pyenvs_shim_is_followed_but_never_into_the_project(project, tmp_path, monkeypatch):
    shim = tmp_path / "pyenv/shims/python"
    shim.parent.mkdir(parents=True)
    shim.touch(0o755)
    monkeypatch.setenv("PATH", str(shim.parent))
    *_, newest = (python_in(tmp_path / f"pyenv/versions/3.12.{patch}") for patch in (9, 10))
    project.write({".python-version": "# pinned\n3.12\n"})
    assert find_interpreter(project.root).executable == newest
    python_in(project.root / "own")
    project.write({".python-version": "../../project/own\n"})
    assert find_interpreter(project.root).executable == shim


def test_pre_commits_own_environment_is_passed_over(project, tmp_path, monkeypatch):
    hook, activated = python_in(tmp_path / "py_env-python3"), python_in(tmp_path / "activated")
    monkeypatch.setattr(sys, "prefix", str(hook.parents[1]))
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PATH", f"{hook.parent}:{activated.parent}")
    assert find_interpreter(project.root).executable == hook
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert find_interpreter(project.root).executable == activated


def test_user_site_packages_count_outside_a_virtual_environment(project, tmp_path, monkeypatch):
    python = python_in(tmp_path / "system", "python3.12")
    site = tmp_path / "user/lib/python3.12/site-packages"
    site.mkdir(parents=True)
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "user"))
    assert site in find_interpreter(project.root, str(python)).package_paths
    (tmp_path / "system/pyvenv.cfg").write_text("version = 3.12.1")
    assert site not in find_interpreter(project.root, str(python)).package_paths
