"""The shape of a registry row, and the parameters that several jobs take."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


def camel_case(name: str) -> str:
    first, *rest = name.replace("-", "_").split("_")
    return first + "".join(word.title() for word in rest)


@dataclass(frozen=True)
class Parameter:
    """A keyword of the job's `run`, a command-line argument, and a key of its LSP command."""

    name: str
    help: str
    kind: Literal["text", "texts", "flag", "number"] = "text"
    flag: str | None = None  # None for a positional argument
    metavar: str | None = None
    required: bool = False
    key: str = ""  # the name in camel case, unless given
    # What an editor's `uri` and `range` give it: `PATH`, `PATH:LINE:COLUMN` or `L:C-L:C`.
    from_editor: Literal["path", "position", "selection"] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", self.key or camel_case(self.name))


@dataclass(frozen=True)
class Action:
    """The job's entry in an editor's lightbulb menu."""

    title: str
    kind: str
    offered_on: Literal[
        "python",
        "name",
        "definition",
        "text",
        "request comment",
        "function header",
        "movable",
        "selection",
        "inlinable",
        "deletable",
    ]


@dataclass(frozen=True)
class Job:
    name: str
    module: str  # has `run(context, **arguments) -> Outcome`; imported on first use
    help: str
    parameters: tuple[Parameter, ...] = ()
    edits: bool = False
    uses_model: bool = False
    action: Action | None = None
    lsp_name: str | None = None

    @property
    def command(self) -> str:
        return f"surehand.{self.lsp_name or camel_case(self.name)}"


PATHS = Parameter(
    "paths", "files or folders; the whole project if none", "texts", metavar="PATH",
    from_editor="path",
)  # fmt: skip
TARGET = Parameter(
    "target", "path.py::name, path.py:LINE:COLUMN, or a unique name", required=True,
    from_editor="position",
)  # fmt: skip
REQUEST = Parameter("request", "what you want, in plain words", required=True)
BUDGET = Parameter("budget", "time for the whole job (240)", "number", "--budget", "SECONDS")
