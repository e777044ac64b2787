"""See that `rename --verify` passes a right rename and catches a wrong one, in real applications.

    python testgen_verify.py [--only NAME]

A function is added to each application, with a test that calls it. For the wrong rename, the test
finds the function by a name that it computes, which no analysis can follow. The application's own
suite runs beside that test, as Surehand starts it.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess

import applications
import common
import corpus

SOURCE = "def seen_use():\n    return 1\n\n\ndef hidden_use():\n    return 2\n"
TEST = """\
import sys
from {package}.added_code import seen_use


def test_added():
    assert seen_use() + eval("esu_neddih"[::-1], vars(sys.modules[seen_use.__module__]))() == 3
"""


def verdicts(application: corpus.Project, program: str) -> dict:
    folder = application.tests[0].removesuffix(".py")
    folder = folder if (application.home / folder).is_dir() else os.path.dirname(folder)
    files = {
        f"{application.package}/added_code.py": SOURCE,
        f"{folder}/test_added.py": TEST.format(package=application.package),
    }
    row = {"application": application.name}
    variables = [f"--env={name}={value}" for name, value in application.environment]
    with corpus.workspace(application, files) as (root, env):
        for kind, name in (("right", "seen_use"), ("wrong", "hidden_use")):
            command = [program, "rename", name, "other_name", "--verify", "--dry-run", "--json"]
            done = subprocess.run(
                [*command, *variables], cwd=root, env=os.environ | env, capture_output=True
            )
            outcome = json.loads(done.stdout)
            last = outcome["checks"][-1]["detail"] if outcome["checks"] else outcome["summary"]
            row[kind] = f"{outcome['status']}: {last[:90]}"
    common.progress(str(row))
    return row


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--only", action="append", help="an application's name; may be repeated")
    parser.add_argument("--program", type=common.program, default="surehand")
    args = parser.parse_args()
    chosen = map(applications.named, args.only) if args.only else applications.applications()
    print(common.table([verdicts(each, args.program) for each in chosen]))


if __name__ == "__main__":
    main()
