"""Run a refactoring from its command line, and let Python judge the result."""

import contextlib
import io
import runpy
import shlex
import sys

from surehand.jobs.registry import JOBS
from surehand_server.cli.main import build_parser

PARSER = build_parser()


def run(project, command):
    options = PARSER.parse_args(shlex.split(command))
    given = {each.key: getattr(options, each.name) for each in JOBS[options.job].parameters}
    return project.run(options.job, **{k: v for k, v in given.items() if v not in (None, [])})


def printed(project):
    """What main.py prints. It runs in this process, and leaves no module behind."""
    known, writes = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(project.root))
    sys.path_importer_cache.clear()
    sys.dont_write_bytecode = True
    try:
        with contextlib.redirect_stdout(io.StringIO()) as output:
            runpy.run_path(str(project.root / "main.py"), run_name="__main__")
        return output.getvalue()
    finally:
        sys.path.remove(str(project.root))
        sys.dont_write_bytecode = writes
        for name in set(sys.modules) - known:
            if str(project.root) in repr(sys.modules[name]):
                del sys.modules[name]
