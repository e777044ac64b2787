"""Checks that run in an application's own interpreter, and notice what its tests let pass.

As a pytest plugin, it records the names that templates looked for in vain. In Django's shell,
`inspect_site` records the site's health. Each writes a JSON file into the working folder.
"""

import importlib
import importlib.util
import io
import json
import pkgutil
import re
from pathlib import Path

MISSED_FILE, SITE_FILE = ".missed.json", ".site.json"
missed = set()


def watch_django():
    from django.template.base import Variable, VariableDoesNotExist

    resolve = Variable._resolve_lookup

    def watched(self, context):
        try:
            return resolve(self, context)
        except VariableDoesNotExist as error:
            missed.add(str(error.params[0]))
            raise

    Variable._resolve_lookup = watched


def watch_jinja():
    from jinja2 import Undefined

    create = Undefined.__init__

    def watched(self, *args, **kwargs):
        create(self, *args, **kwargs)
        missed.add(str(self._undefined_name))

    Undefined.__init__ = watched


def pytest_configure():
    for library, watch in (("django", watch_django), ("jinja2", watch_jinja)):
        if importlib.util.find_spec(library):
            watch()


def pytest_unconfigure():
    Path(MISSED_FILE).write_text(json.dumps(sorted(missed)))


def inspect_site(package: str) -> None:
    """Record, for each check, its error or "ok", and the value of each of Django's own settings."""
    from django.conf import global_settings, settings
    from django.core.management import call_command
    from django.template.loader import get_template

    state = {}

    def record(check, function, *args):
        try:
            function(*args)
            state[check] = "ok"
        except (Exception, SystemExit) as error:
            state[check] = repr(error)[:200]

    def command(line):
        call_command(*line.split(), stdout=io.StringIO(), stderr=io.StringIO())

    for line in ("check", "makemigrations --check --dry-run --noinput"):
        record(f"manage.py {line}", command, line)
    for module in pkgutil.walk_packages([package], f"{package}."):
        record(f"import {module.name}", importlib.import_module, module.name)
    for path in Path(package, "templates").rglob("*.*"):
        name = path.relative_to(Path(package, "templates")).as_posix()
        record(f"template {name}", get_template, name)
    for name in filter(str.isupper, dir(global_settings)):
        value = repr(getattr(settings, name, None)).replace(str(Path.cwd()), "")
        # A dotted path in a setting may follow a rename.
        state[f"setting {name}"] = re.sub("_zq|Zq", "", value)
    Path(SITE_FILE).write_text(json.dumps(state))
