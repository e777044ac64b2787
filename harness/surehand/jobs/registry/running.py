"""The jobs that learn about a function by running it."""

from surehand.jobs.registry.spec import TARGET, Action, Job, Parameter

_BUDGET = Parameter(
    "budget", "time for the project's own tests (30)", "number", "--budget", "SECONDS"
)
ROWS = (
    Job(
        "write-tests",
        "surehand.jobs.write_tests",
        "Write arrange-act-assert tests for a function, a class or a file.",
        (TARGET, _BUDGET),
        edits=True,
        action=Action("Write tests", "refactor.writeTests.surehand", "definition"),
    ),
    Job(
        "explain",
        "surehand.jobs.explain",
        "Say what a function returns and raises, with worked examples.",
        (TARGET,),
        action=Action("Explain", "refactor.explain.surehand", "definition"),
    ),
)  # fmt: skip
