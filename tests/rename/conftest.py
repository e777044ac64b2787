import re
import textwrap

import pytest

from surehand.workspace.document import Document

MARK = re.compile(r"([$?])(\w+?(?=(?<=[a-z])__[a-z]|\b))")


class Marked:
    """Source in which `$name` must be renamed and `?name` doubted. The first `$` is the cursor."""

    def __init__(self, project, files, saved_as=str.encode):
        files = {"main.py": files} if isinstance(files, str) else files
        self.project, self.saved_as = project, saved_as
        self.files = {path: textwrap.dedent(text).lstrip("\n") for path, text in files.items()}
        project.write({path: saved_as(MARK.sub(r"\2", text)) for path, text in self.files.items()})

    def places(self, sign):
        for path, text in self.files.items():
            for match in (each for each in MARK.finditer(text) if each[1] == sign):
                before = MARK.sub(r"\2", text[: match.start()])
                yield path, *Document(path, before).position(len(before))

    def rename(self, new="fresh", context=None, **arguments):
        target = "{}:{}:{}".format(*next(self.places("$")))
        return self.project.run(
            "rename", context, **{"target": target, "newName": new, **arguments}
        )

    def expected(self, signs="$"):
        def renamed(match):
            return "fresh" if match[1] in signs else match[2]

        return {path: self.saved_as(MARK.sub(renamed, text)) for path, text in self.files.items()}


@pytest.fixture
def marked(project):
    return lambda files, **options: Marked(project, files, **options)
