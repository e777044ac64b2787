"""The rope library behind Surehand's command lines, as far as refactor.py uses them."""

import ast
import json
import re
import sys
from pathlib import Path

from rope.base.project import Project
from rope.refactor import change_signature, extract, inline, move, rename


def changes(project, job, target, *rest):
    path, _, place = target.partition(":")
    file = project.get_file(path)
    lines = file.read().split("\n")

    def offset(line, column=1):
        return sum(len(each) + 1 for each in lines[: line - 1]) + column - 1

    if job == "rename":
        return rename.Rename(project, file).get_changes(rest[0])
    if job == "inline":
        return inline.create_inline(
            project, file, offset(*map(int, place.split(":")))
        ).get_changes()
    if job == "extract":
        first, last = map(int, place.split("-"))
        return extract.ExtractMethod(
            project, file, offset(first), offset(last + 1) - 1
        ).get_changes(rest[0])
    node = ast.parse(file.read())
    for name in place[1:].split("."):
        node = next(each for each in node.body if getattr(each, "name", "") == name)
    at = offset(node.lineno, re.search(r"(def|class) +", lines[node.lineno - 1]).end() + 1)
    if job == "move":
        Path(rest[1]).touch()
        try:
            return move.create_move(project, file, at).get_changes(project.get_file(rest[1]))
        except Exception:
            Path(rest[1]).unlink()
            raise
    changer = change_signature.ChangeSignature(project, file, at)
    old, order = [name for name, _ in changer.get_args()], rest[1].split(",")
    new = [each for each in old if each not in order] + [each for each in order if each in old]
    reorder = change_signature.ArgumentReorderer([old.index(each) for each in new])
    return changer.get_changes([reorder], in_hierarchy=changer.is_method())


if __name__ == "__main__":
    project = Project(".", ropefolder=None, ignored_resources=[".*"], ignore_syntax_errors=True)
    try:
        project.do(changes(project, *sys.argv[1:]))
        print(json.dumps({"status": "changed", "summary": ""}))
    except Exception as error:
        print(json.dumps({"status": "refused", "summary": repr(error)}))
