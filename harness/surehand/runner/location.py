"""Which file a module's tests belong in. Made-up calls get the set-up of a test in that file."""

from __future__ import annotations

import posixpath
import re
from collections import Counter

from surehand.runner.launch import Launcher, collected_files, folders_above
from surehand.workspace.layout import is_test_file, module_name
from surehand.workspace.settings import table
from surehand.workspace.snapshot import Snapshot


def file_for(snapshot: Snapshot, launcher: Launcher, source: str) -> str:
    parts = module_name(snapshot, source).split(".")
    *packages, stem = (re.sub(r"\W", "_", part).strip("_") for part in parts)
    owner = launcher.package_of(source)
    every = [path for path in collected_files(snapshot) if _sample(path) == _sample(source)]
    existing = [path for path in every if launcher.package_of(path) == owner]
    # A monorepo may keep all its tests at the top, and a library may keep its own in a sample site.
    existing = existing or [path for path in every if "" in (owner, launcher.package_of(path))]
    is_suffixed = 2 * sum(path.endswith("_test.py") for path in existing) > len(existing)
    pattern = "{}_test.py" if is_suffixed else "test_{}.py"
    names = [pattern.format(each) for each in (stem, "_".join([*packages[-1:], stem]))]
    namesakes = [path for path in existing if posixpath.basename(path) in names]
    # Another package may have a module of the same name, and that file may be for it.
    is_unique = sum(p.endswith(f"/{stem}.py") for p in snapshot.python_files()) < 2
    for document in snapshot.readable(namesakes):
        if is_unique or not packages or packages[-1] in f"{document.path} {document.text}":
            return document.path
    name = names[1] if namesakes else names[0]
    folders = Counter(map(posixpath.dirname, existing))
    if mirrored := [f for f in folders if packages[1:] and f.endswith(f"/{packages[-1]}")]:
        return posixpath.join(mirrored[0], name)
    for folder in folders_above(source):
        if (single := posixpath.join(folder, "tests.py")) in existing:
            return single
        if (near := posixpath.join(folder, "tests")) in folders:
            return posixpath.join(near, name)
        if folder in folders and folder == posixpath.dirname(source):
            return posixpath.join(folder, name)
    is_shared = any(folder.rpartition("/")[0] == owner for folder in folders)
    if launcher.launch_for(source).runner == "django" and packages and not is_shared:
        # Django's runner looks only into packages, and each application keeps its own tests.
        applications = (f for f in folders_above(source) if snapshot.exists(f"{f}/apps.py"))
        return posixpath.join(next(applications, posixpath.dirname(source)), "tests.py")
    return posixpath.join(_folder(snapshot, owner, folders), name)


def _sample(path: str) -> str:
    """Return the sample project that holds a file, if one does. Its tests are its own."""
    found = re.match(r"(?:.*/)?(?:examples?|samples?|demos?|docs)/(?:[^/]+/)?", path)
    return found[0].removesuffix("tests/") if found else ""


def _folder(snapshot: Snapshot, owner: str, folders: Counter[str]) -> str:
    if folders:
        proper = [folder for folder in folders if is_test_file(f"{folder}/")] or list(folders)
        return min(proper, key=lambda folder: (folder.count("/"), -folders[folder]))
    listed = table(snapshot.settings.pyproject, "tool", "pytest", "ini_options").get("testpaths")
    for each in listed if isinstance(listed, list) and not owner else ():
        if is_test_file(f"{each}/") and "*" not in each:
            return posixpath.normpath(str(each))
    return posixpath.join(owner or snapshot.locate(snapshot.scope), "tests").removeprefix("./")
