"""The jobs that restructure code and keep its behaviour."""

from surehand.jobs.registry.spec import TARGET, Action, Job, Parameter

_VERIFY = Parameter("verify", "run the project's tests before and after", "flag", "--verify")
_SKIP = Parameter("skip", "a doubtful PATH:LINE to leave", "texts", "--skip", "PLACE")
_DOCS = Parameter("docs", "also rewrite comments, docstrings and documents", "flag", "--docs")
_KEEP_ALIAS = Parameter("keep_alias", "keep the old name working", "flag", "--keep-alias")

ROWS = (
    Job(
        "rename",
        "surehand.jobs.rename",
        "Rename across the project, or say why that is not safe.",
        (
            TARGET,
            Parameter("new_name", "the new name", metavar="NEW", required=True),
            _VERIFY,
            Parameter("also", "a doubtful PATH:LINE to rename too", "texts", "--also", "PLACE"),
            _SKIP,
            _DOCS,
            _KEEP_ALIAS,
        ),
        edits=True,
        action=Action("Rename across the project", "refactor.rename.surehand", "name"),
    ),
    Job(
        "move",
        "surehand.jobs.move",
        "Move definitions to another module, or a module to another place.",
        (
            Parameter(
                "targets", "path.py::name, a module's file or a package's folder", "texts",
                metavar="TARGET", from_editor="position",
            ),
            Parameter("to", "the module or folder", flag="--to", metavar="PATH", required=True),
            _DOCS, _KEEP_ALIAS, _VERIFY, _SKIP,
        ),
        edits=True,
        action=Action("Move to another module", "refactor.move.surehand", "movable"),
    ),
    Job(
        "signature",
        "surehand.jobs.signature",
        "Add, remove or reorder parameters, in every override and call.",
        (
            TARGET,
            Parameter("add", "as in 'log: bool = False'", "texts", "--add", "PARAMETER"),
            Parameter("remove", "a parameter that is not used", "texts", "--remove", "NAME"),
            Parameter("order", "the parameters, less `self`", flag="--order", metavar="A,B,C"),
            Parameter("passes", "as in 'log=True'", "texts", "--pass", "ARGUMENT", key="pass"),
            Parameter("pass_in", "pass only in these files", "texts", "--pass-in", "PATTERN"),
            _VERIFY, _SKIP,
        ),
        edits=True,
        action=Action(
            "Change the signature", "refactor.rewrite.signature.surehand", "function header"
        ),
    ),
    Job(
        "extract",
        "surehand.jobs.extract",
        "Extract lines or an expression into a function, a method or a variable.",
        (
            Parameter("target", "PATH:FIRST-LAST, or PATH:L:C-L:C", metavar="RANGE", required=True),
            Parameter("name", "the new name", required=True),
            Parameter("variable", "make a variable, not a function", "flag", "--variable"),
            _VERIFY,
        ),
        edits=True,
        action=Action("Extract", "refactor.extract.surehand", "selection"),
    ),
    Job(
        "inline",
        "surehand.jobs.inline",
        "Inline a variable, or a function that returns one expression.",
        (TARGET, _VERIFY, _SKIP),
        edits=True,
        action=Action("Inline", "refactor.inline.surehand", "inlinable"),
    ),
    Job(
        "delete",
        "surehand.jobs.delete",
        "Delete a definition or a module that nothing uses.",
        (TARGET, _VERIFY, _SKIP),
        edits=True,
        action=Action(
            "Delete, if nothing uses it", "refactor.rewrite.delete.surehand", "deletable"
        ),
    ),
)  # fmt: skip
