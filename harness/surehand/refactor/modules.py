"""Rename, move or delete a module or a package."""

from __future__ import annotations

import ast
import keyword
import posixpath
import re
import sys

from surehand.refactor.built_paths import doubt_paths_into
from surehand.refactor.draft import Draft, Plan
from surehand.refactor.dynamic_imports import doubt_computed_names, doubt_loaders
from surehand.refactor.file_names import doubt_file_names
from surehand.refactor.fixtures import is_collected, require_same_fixtures
from surehand.refactor.importers import Importers
from surehand.refactor.imports import Imports
from surehand.refactor.locations import is_under, location_of
from surehand.refactor.mentions import (
    SUFFIXES,
    Mention,
    is_whole_string,
    mentions,
    require_no_pickles,
    require_no_plugins,
    rewrite_path,
    rewrite_prose,
)
from surehand.refactor.place import doubt_listings, require_free_of_place
from surehand.refactor.roots import require_reachable
from surehand.semantic.references.conventions import is_required, loads_by_name
from surehand.workspace.document import Document, is_python
from surehand.workspace.layout import is_package, is_test_file, module_name
from surehand.workspace.outcome import Check, Refusal, counted

_FOUND_BY_NAME = re.compile(
    r"(?:^|/)(?:__init__|__main__|conftest|setup|sitecustomize|manage|gunicorn\.conf|docs?/conf"
    r"|(?:nox|fab|locust)file)\.py$"
)
_DJANGO = re.compile(
    r"(?:^|/)(?:models|admin|apps|tasks|migrations(?:/.*)?|templatetags(?:/.*)?|management(?:/.*)?)$"
)
_IMPORTS = re.compile(r"import_module|__import__|importorskip|run_module|find_spec|sys\.modules")
_TAKES_MODULE = re.compile(
    rf"{_IMPORTS.pattern}|reload|patch|"
    r"PackageLoader|\bfiles\(|get_data\(|resource_(?:filename|string|stream)|"
    r"getLogger|INSTALLED_APPS|pytest_plugins|py_modules|packages|include\(|_MODULE\b|URLCONF"
)
_MODULE_SETTING = re.compile(
    r"(?:-m|--cov[= ]|-A|--app[= ]|-p|import|from|_APP=|_MODULE ?=)\s*[\"']?$|"
    r"^\s*(?:py[-_]modules|packages|modules?|source\w*|include|known[-_]first[-_]party|files)\s*="
)


def module_target(draft: Draft, target: str) -> str | None:
    """Return the file or the folder that a target names, if it names one."""
    if re.search(r"::|:\d+(?::\d+)?$", target):
        return None
    is_path = is_python(target) or "/" in target or "\\" in target
    snapshot = draft.snapshot
    written = target if is_path else target.replace(".", "/")
    if not is_path and not snapshot.resolve(written).resolve().is_relative_to(snapshot.scope):
        return None  # it may name a definition inside the scope
    path = snapshot.locate(written)
    if is_python(path):
        return snapshot.read(path).path
    if any(is_under(each, path) for each in snapshot.python_files()):
        texts = draft.model.texts
        defined = re.compile(
            rf"^\s*(?:def|class) {re.escape(target)}\b|^{re.escape(target)} =", re.M
        )
        holders = texts.sources_holding(target) if target.isidentifier() else []
        return None if any(defined.search(texts.of(each).content) for each in holders) else path
    if is_path:
        raise Refusal(f"There is no module or package at {target}.")
    return None


def files_of(draft: Draft, path: str) -> list[str]:
    """Return a module's file with its stub, or all that a package's folder holds."""
    if is_python(path):
        stem = posixpath.splitext(path)[0]
        return [each for each in (f"{stem}.py", f"{stem}.pyi") if draft.snapshot.exists(each)]
    return [each for each in draft.snapshot.files() if is_under(each, path)]


def move_module(
    draft: Draft, path: str, to: str, *, docs: bool, keep_alias: bool, merges: bool = False
) -> Plan:
    """With `merges`, the module's code is at `to` already, and only its name is left to follow."""
    snapshot, old, new = draft.snapshot, location_of(path), location_of(to)
    files, stem = files_of(draft, path), posixpath.basename(location_of(path))
    _require_free_to_go(draft, path, files, stem, to)
    if not merges:
        _require_free_place(draft, path, old, new)
    importers = Importers(draft, files, old, new)
    names = module_name(snapshot, f"{old}.py"), module_name(snapshot, f"{new}.py")
    first = next(filter(is_python, files))
    is_launched = _is_served(draft, path) and all(
        is_test_file(source.path) for source, _ in importers.outside()
    )
    members, is_hidden = _members(draft, path), importers.is_hidden()
    count, kept = _follow_text(draft, path, to, *names, members, docs=docs, is_hidden=is_hidden)
    importers.rewrite()
    require_free_of_place(draft, path, to, files)
    if not keep_alias:  # which serves whatever still asks for the old name
        require_no_pickles(draft, first, names[0])
        require_no_plugins(draft, first, names[0])
        if is_launched and not count:
            draft.doubt(first, 0, 0, "No code imports this, so a server may find it by its name.")
        if "." in names[0]:
            doubt_computed_names(draft, path, *names)
            doubt_loaders(draft, names[0])
        doubt_paths_into(draft, names[0], members, kept)
    doubt_file_names(draft, path)
    for each in files:
        if is_python(each) and is_test_file(each) and not merges:
            source = draft.source(each)
            require_same_fixtures(draft, source, source.tree.body, to + each[len(path) :], files)
        if merges:
            draft.deleted.add(each)
        else:
            draft.moves[each] = to + each[len(path) :] if is_python(to) == is_python(path) else to
    importers.imports.finish()
    require_reachable(draft)
    make_packages(draft, to)
    if keep_alias:
        _leave_alias(draft, path, to, names[1])
    verb = "Rename" if posixpath.dirname(old) == posixpath.dirname(new) else "Move"
    return draft.plan(
        "" if merges else f"{verb} {path} to {to}.",
        Check(
            "every import follows",
            True,
            f"{counted(importers.count, 'import')}, {counted(count, 'string')}",
        ),
        moves_tests=any(map(is_test_file, files)),
    )


def _is_served(draft: Draft, path: str) -> bool:
    """Tell whether it has a name that `flask run` or a web server takes by default."""
    name = posixpath.basename(path)
    is_flask = name == "app.py" and "flask" in draft.model.texts.of(path).imports
    return is_flask or name in ("wsgi.py", "asgi.py")


def make_packages(draft: Draft, path: str) -> None:
    """Give each new folder an `__init__.py`."""
    folder = posixpath.dirname(location_of(path))
    while _is_new_package(draft, folder):
        if f"{folder}/__init__.py" not in draft.moves.values():
            draft.rewrite(Document(f"{folder}/__init__.py", ""))
        folder = posixpath.dirname(folder)


def _is_new_package(draft: Draft, folder: str) -> bool:
    return folder not in ("", "src") and not draft.snapshot.entries(folder)


def delete_module(draft: Draft, path: str) -> Plan:
    old, files = location_of(path), files_of(draft, path)
    stem = posixpath.basename(old)
    _require_free_to_go(draft, path, files, stem, "")
    for source, node in Importers(draft, files, old, old).outside():
        raise source.refusal(node, f"{path} is still imported here.")
    name = module_name(draft.snapshot, f"{old}.py")
    named = _names_in_text(draft, path, name)
    for mention in named:
        if mention.kind != "prose" and mention.document.path not in files:
            draft.doubt(mention.document.path, mention.start, mention.end, f"This names {path}.")
    doubt_paths_into(draft, name, _members(draft, path), named)
    doubt_file_names(draft, path)
    if "." in name:
        doubt_computed_names(draft, path, name, "")
    doubt_loaders(draft, name)
    for each in (each for each in files if is_required(each, "application")):
        draft.doubt(each, 0, 0, "A web server may start the application from this module.")
    draft.deleted.update(files)
    check = Check("nothing uses it", True, "no import, string or setting in this project")
    return draft.plan(f"Delete {path}.", check, moves_tests=any(map(is_test_file, files)))


def require_module_name(to: str) -> None:
    name = posixpath.basename(location_of(to))
    if not name.isidentifier() or keyword.iskeyword(name):
        raise Refusal(f"`{name}` cannot be imported. Use letters, digits and underscores.")


def require_unshadowed(draft: Draft, path: str, new: str, origin: str | None) -> None:
    """Refuse a new module whose name an import, or the package around it, already has.

    The package may keep a name that it imports from `origin`, if that moves to the new module.
    """
    folder, name = posixpath.split(new)
    if is_package(draft.snapshot, folder or "/") or _is_new_package(draft, folder):
        init = f"{folder}/__init__.py"
        if draft.snapshot.exists(init):
            source, namespaces = draft.source(init), draft.model.inference.namespaces
            if found := namespaces.starred(draft.model.resolver.module(init), name):
                if location_of(found.module.path) != origin:
                    raise Refusal(f"The module `{name}` would hide what {init} gets by `import *`.")
            if Imports(draft).meaning(source, name) - {(origin, name)}:
                node = source.globals[name][0]
                raise source.refusal(node, f"The module `{name}` would clash with this.")
        return
    texts = draft.model.texts
    users = [
        p
        for p in texts.sources_holding(name)
        if any(i.split(".")[0] == name for i in texts.of(p).imports)
    ]
    if users or (name in sys.stdlib_module_names and folder in ("", "src")):
        user = f", which {users[0]} imports" if users else " of the standard library"
        raise Refusal(
            f"{path} cannot be called `{name}`: it would hide the module of that name{user}."
        )


def _require_free_place(draft: Draft, path: str, old: str, new: str) -> None:
    require_module_name(new)
    if is_under(new, old) and not (is_python(path) and new == old):
        raise Refusal(f"{path} cannot move into itself.")
    taken = [each for each in draft.snapshot.files() if is_under(location_of(each), new)]
    if taken := [each for each in taken if each not in files_of(draft, path)]:
        raise Refusal(f"{taken[0]} exists already.")
    if new != old:
        require_unshadowed(draft, path, new, old)


def _require_free_to_go(draft: Draft, path: str, files: list[str], stem: str, to: str) -> None:
    """Some files are found by their name alone, and no import shows it."""
    if not stem or path.endswith("__init__.py"):
        raise Refusal("Name the package's folder, not its `__init__.py`.")
    draft.require_whole_project(stem)
    texts, first = draft.model.texts, next(filter(is_python, files))

    # Alembic takes every file in its folder, so a revision may get another name, but must stay.
    is_revision = is_python(path) and "\ndown_revision" in texts.of(path).content
    is_lost = is_revision and posixpath.dirname(to) != posixpath.dirname(path)
    if (
        is_lost
        or _FOUND_BY_NAME.search(path)
        or (to and is_collected(path) and not is_collected(to))
    ):
        draft.doubt(first, 0, 0, "Tools find this file by its name.")
    folder = posixpath.dirname(path)
    doubt_listings(draft, folder)
    is_app = any(re.search(r"/(?:migrations/.*|apps\.py|models\.py)$", each) for each in files)
    if (is_app and not is_python(path)) or _DJANGO.search(location_of(path)):
        near = [each for each in texts.sources if is_under(each, posixpath.dirname(first))]
        if any(
            re.search(r"^from (?:django|celery)\b", texts.of(each).content, re.M) for each in near
        ):
            draft.doubt(
                first, 0, 0, "Django finds this by its name, and may have stored that name."
            )


def _names_in_text(draft: Draft, path: str, name: str) -> list[Mention]:
    """Return where text gives the module's dotted name or its path."""
    stem = name.rpartition(".")[2]
    by_name = rf"(?:(?<![\w./\\-])|(?<=ext://)){re.escape(name)}"
    by_name += rf"(?![\w/\\-]|\.(?:{SUFFIXES})\b(?![.:]\w))"
    tail = path if is_python(path) else f"{path}/"
    by_path = rf"(?:(?<![\w/.-])|(?<=\./)){re.escape(tail)}" + r"(?!\w)" * is_python(path)
    return list(mentions(draft, stem, f"{by_path}|{by_name}"))


def _follow_text(
    draft: Draft,
    path: str,
    to: str,
    old: str,
    new: str,
    members: set[str],
    *,
    docs: bool,
    is_hidden: bool,
) -> tuple[int, list[Mention]]:
    """Return how many names and paths were rewritten, and those that must stay."""
    prose, count, kept, stem = [], 0, [], old.rpartition(".")[2]
    for mention in _names_in_text(draft, path, old):
        written = mention.document.text[mention.start : mention.end]
        is_path = written != old
        text = (to if is_python(path) else f"{to}/") if is_path else new
        member = re.match(r"[.:](\w+)", mention.after)
        is_sure = is_path or "." in old or bool(member and member[1] in members)
        is_imported = " import" in mention.after or _IMPORTS.search(mention.before)
        if is_hidden and not is_path and not member and not is_imported:
            kept.append(mention)  # it means what the package exports under the module's name
        elif mention.kind == "prose":
            if docs and (is_sure or (mention.looks_like_code and not member)):
                prose.append((mention, text))
        elif _is_reference(draft, mention, is_sure=is_sure, is_path=is_path):
            rewrite_path(draft, mention, text)
            count += 1
    if "." in old:
        pattern = rf"(?<![\w./-]){stem}(?=\.py\b)|(?<=`){stem}(?=`)"
        is_unique = (
            sum(posixpath.basename(location_of(p)) == stem for p in draft.snapshot.python_files())
            == 1
        )
        for mention in mentions(draft, stem, pattern) if docs and is_unique else ():
            if mention.kind == "prose" and (
                stem not in members - {stem} or mention.after[:1] == "."
            ):
                prose.append((mention, new.rpartition(".")[2]))
    rewrite_prose(draft, prose)
    return count, kept


def _members(draft: Draft, path: str) -> set[str]:
    """Return what may follow the name of a module or a package in a dotted path."""
    files = files_of(draft, path)
    own = (each for each in filter(is_python, files) if location_of(each) == location_of(path))
    defined = {name for each in own for name in draft.source(each).globals}
    return defined | {posixpath.basename(location_of(each)) for each in files}


def _is_reference(draft: Draft, mention: Mention, *, is_sure: bool, is_path: bool) -> bool:
    """A sentence that is printed stays, unless a test expects Python to print the name in it."""
    path, is_command = mention.document.path, _MODULE_SETTING.search(mention.before)
    if not mention.string:
        is_listed = not mention.before.strip(" \t\"'") and not mention.after.strip(" \r\"',")
        if is_listed and not is_sure and mention.kind == "setting":
            draft.doubt(path, mention.start, mention.end, "This may name the module.")
        return is_sure or bool(is_command)
    source, node = mention.string
    if is_sure:
        runs = is_path and re.search(r"python\S* $", mention.before)
        return bool(is_whole_string(mention) or is_command or runs or is_test_file(path))
    if is_command and re.match(r"$| import |[\"';\\]", mention.after):
        return True
    if not is_whole_string(mention) or mention.after[:1] not in "\"'.":
        return False
    holder = next((p for p in source.around(node) if not isinstance(p, ast.List | ast.Tuple)), node)
    head = (
        getattr(holder, "arg", None)
        or source.text(holder if hasattr(holder, "lineno") else node)[
            : mention.start - source.span(source.statement(node))[0] + 1
        ]
    )
    is_second = isinstance(holder, ast.Call) and node in holder.args[1:]
    if (_TAKES_MODULE.search(head) and not is_second) or re.search(
        r"-m[\"'], *[\"']$", mention.before
    ):
        return True
    if mention.after[:1] != "." and loads_by_name(draft.model.texts):
        draft.doubt(
            path,
            mention.start,
            mention.end,
            "The project imports by name, and this may be the module's.",
        )
    return False


def _leave_alias(draft: Draft, path: str, to: str, name: str) -> None:
    if not path.endswith(".py") or location_of(to) == location_of(path):
        raise Refusal("--keep-alias works for a module, but not for a package.")
    old = draft.document(path)
    if draft.moves.pop(path, None):
        draft.rewrite(Document(to, old.text, old.encoding))
    draft.deleted.discard(path)
    text = (
        f'"""The old name of `{name}`."""\n\nimport sys\n\nimport {name}\n'
        f"from {name} import *  # noqa: F403\n\nsys.modules[__name__] = {name}\n"
    )
    draft.rewrite(Document(path, old.styled(text), old.encoding))
