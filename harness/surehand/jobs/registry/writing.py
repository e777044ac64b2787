"""The jobs that have a model write or repair something."""

from surehand.jobs.registry.spec import BUDGET, REQUEST, TARGET, Action, Job, Parameter

_EXAMPLES = Parameter("examples", "must hold, as in 'f(2) == 4'", "texts", "--example", "EXPR")
_ACCEPT = Parameter("accept", "an edit that a question showed", flag="--accept", metavar="EDIT")

ROWS = (
    Job(
        "add",
        "surehand.jobs.add",
        "Add a function or a method, and its test, where it belongs.",
        (
            REQUEST,
            _EXAMPLES,
            Parameter("in_file", "a module, or PATH::Class", flag="--in", metavar="FILE", key="in"),
            BUDGET,
        ),
        edits=True,
        uses_model=True,
        action=Action("Add a function", "refactor.addFeature.surehand", "python"),
        lsp_name="addFeature",
    ),
    Job(
        "edit",
        "surehand.jobs.edit",
        "Change one function as you ask, and show where its behaviour differs.",
        (TARGET, REQUEST, _EXAMPLES, _ACCEPT, BUDGET),
        edits=True,
        uses_model=True,
        action=Action("Change this function", "refactor.rewrite.edit.surehand", "definition"),
    ),
    Job(
        "repair",
        "surehand.jobs.repair",
        "Repair one defect in a text, or the code behind a failing test or a traceback.",
        (
            Parameter("file", "the text to repair", from_editor="path"),
            Parameter("lines", "only these lines", flag="--lines", metavar="A-B"),
            Parameter(
                "selection", "only this range; an empty one is a cursor", flag="--selection",
                metavar="L:C-L:C", from_editor="selection",
            ),
            Parameter("instruction", "what the text is for", flag="--instruction", metavar="TEXT"),
            Parameter("source", "what the text is based on", flag="--source", metavar="FILE"),
            Parameter("defect", "the kind of defect, if you know", flag="--defect", metavar="KIND"),
            Parameter("test", "a failing test to make pass", flag="--test", metavar="ID"),
            Parameter("traceback", "an error to repair", flag="--traceback", metavar="TEXT"),
            _ACCEPT,
            BUDGET,
        ),
        edits=True,
        uses_model=True,
        action=Action("Repair this text", "refactor.rewrite.repair.surehand", "text"),
    ),
)  # fmt: skip
