"""Imports resolve as they do when the project runs."""

import subprocess
import sys
import venv

import pytest

from surehand.workspace.edits import FileChange
from surehand.workspace.layout import module_name

CORE = "def twice(x): return x * 2\n"


def resolved(project, name, importer, context=None):
    context = context or project.context()
    resolver = context.analyzer.resolver(context.snapshot)
    found = resolver.find(name, resolver.module(importer))
    return found and found.path


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("pyproject.toml", '[tool.setuptools]\npackage-dir = {"" = "lib"}'),
        ("pyproject.toml", '[tool.setuptools.packages.find]\nwhere = ["lib"]'),
        ("pyproject.toml", '[tool.poetry]\npackages = [{include = "shop", from = "lib"}]'),
        ("pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["lib/shop"]'),
        ("pyproject.toml", '[tool.pdm.build]\npackage-dir = "lib"'),
        ("pyproject.toml", '[tool.uv.build-backend]\nmodule-root = "lib"'),
        ("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = ". ./lib"'),
        ("pyproject.toml", '[tool.pytest]\npythonpath = ["lib"]'),
        ("pytest.ini", "[pytest]\npythonpath = lib"),
        ("tox.ini", "[pytest]\npythonpath =\n  .\n  lib"),
        ("setup.cfg", "[options]\npackage_dir =\n  =lib"),
        ("setup.py", "setup(package_dir={'': 'lib'})"),
        ("conftest.py", "import sys, os\nsys.path.append(os.path.dirname(__file__) + '/lib')"),
    ],
)
@pytest.mark.parametrize("member", ["", "apps/one/"])
def test_a_declared_source_folder_is_searched(project, member, file, settings):
    project.write({f"{member}lib/shop/core.py": CORE, f"{member}tests/test_a.py": ""})
    assert resolved(project, "shop.core", f"{member}tests/test_a.py") is None
    project.write({member + file: settings})
    assert resolved(project, "shop.core", f"{member}tests/test_a.py") == f"{member}lib/shop/core.py"


def test_package_dir_gives_a_folder_another_name(project):
    settings = '[tool.setuptools]\npackage-dir = {"shop" = "python/lib"}'
    project.write({"pyproject.toml": settings, "python/lib/__init__.py": "", "a.py": ""})
    project.write({"python/lib/core.py": CORE})
    assert resolved(project, "shop.core", "a.py") == "python/lib/core.py"
    assert module_name(project.context().snapshot, "python/lib/core.py") == "shop.core"


@pytest.mark.parametrize(
    "line",
    [
        "sys.path.insert(0, 'vendor/kit')",
        "sys.path.append(os.path.join(os.path.dirname(__file__), os.pardir, 'vendor', 'kit'))",
        "sys.path.insert(0, str(Path(__file__).resolve().parents[1] / 'vendor/kit'))",
        "TOP = Path(__file__).parent.parent\nsys.path[:0] = [f'{TOP}/vendor/kit']",
        "sys.path = [os.path.abspath('vendor/kit')] + sys.path",
        "site.addsitedir(os.getcwd() + '/vendor/kit')",
    ],
)
def test_a_plain_sys_path_line_is_followed(project, line):
    script = f"import os, site, sys\nfrom pathlib import Path\n{line}\nimport util\n"
    project.write({"vendor/kit/__init__.py": "", "vendor/kit/util.py": CORE})
    project.write({"tools/run.py": script, "tools/other.py": ""})
    subprocess.run([sys.executable, "-B", "tools/run.py"], cwd=project.root, check=True)
    assert resolved(project, "util", "tools/run.py") == "vendor/kit/util.py"
    assert resolved(project, "util", "tools/other.py") is None


@pytest.mark.parametrize(
    ("beside", "expected"),
    [("conftest.py", "shop/__init__.py"), ("run.py", "extra/shop/__init__.py")],
)
def test_a_namesake_hides_the_package_only_from_a_script_beside_it(project, beside, expected):
    project.write({"shop/__init__.py": CORE, "extra/shop/__init__.py": "", f"extra/{beside}": ""})
    project.write({"extra/shop/helpers.py": ""})
    assert resolved(project, "shop", "extra/shop/helpers.py") == expected


@pytest.mark.parametrize(
    ("line", "is_hidden"),
    [("import play", True), ("from . import play", False), ("import plugins.play", False)],
)
@pytest.mark.parametrize("play", ["plugins/play.py", "plugins/play/__init__.py"])
def test_a_sibling_hides_a_standard_module_only_among_scripts(project, play, line, is_hidden):
    project.write({"plugins/random.py": "", play: "", "plugins/other.py": line})
    assert (resolved(project, "random", play) == "plugins/random.py") == is_hidden


def test_the_members_of_a_workspace_share_a_namespace(project):
    project.write({"pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]'})
    for member in ("api", "core"):
        project.write({
            f"packages/{member}/pyproject.toml": "",
            f"packages/{member}/src/acme/{member}/__init__.py": "",
            f"packages/{member}/tests/helpers.py": "",
        })  # fmt: skip
    api, core = (f"packages/{each}/src/acme/{each}/__init__.py" for each in ("api", "core"))
    assert resolved(project, "acme.core", api) == core
    assert module_name(project.context().snapshot, core) == "acme.core"


@pytest.mark.parametrize(
    ("finder", "text"),
    [
        ("__editable___shop_1_finder.py", "MAPPING: dict[str, str] = {{'shop': {!r}}}\n"),
        ("_editable_impl_shop.py", "F.install()\nF.map_module('shop', {!r})\n"),
    ],
)
def test_an_editable_install_leads_back_into_the_project(project, tmp_path, finder, text):
    project.write({"code/__init__.py": CORE, "a.py": ""})
    venv.create(tmp_path / "env")
    site = next((tmp_path / "env").rglob("site-packages"))
    (site / finder).write_text(text.format(str(project.root / "code")))
    context = project.context(python=str(tmp_path / "env"))
    assert resolved(project, "shop", "a.py", context) == "code/__init__.py"


def test_case_matters_on_a_disk_that_ignores_it(project, monkeypatch):
    project.write({"Random.py": "", "Json/__init__.py": "", "a.py": ""})
    context = project.context()
    stamp = context.snapshot.stamp
    monkeypatch.setattr(context.snapshot, "stamp", lambda p: stamp(p) or stamp(p.capitalize()))
    assert resolved(project, "Random", "a.py", context) == "Random.py"
    assert resolved(project, "random", "a.py", context).endswith("stdlib/random.pyi")
    assert resolved(project, "json", "a.py", context).endswith("stdlib/json/__init__.pyi")


def test_a_moved_module_is_found_only_in_its_new_folder(project):
    context = project.write({"old/core.py": CORE, "a.py": ""}).context()
    move = FileChange.move(context.snapshot.read("old/core.py"), "new/core.py")
    resolver = context.analyzer.resolver(context.snapshot.with_changes([move]))
    assert resolver.find("new.core", resolver.module("a.py")).path == "new/core.py"
    assert resolver.find("old", resolver.module("a.py")) is None
