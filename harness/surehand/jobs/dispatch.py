"""Run a job by name. Whatever happens, short of a cancel, the caller gets an outcome."""

from __future__ import annotations

import importlib
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from surehand.context import Context
from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job, Parameter
from surehand.workspace import limits
from surehand.workspace.outcome import Failure, Outcome, Refusal, Stop
from surehand.workspace.settings import unknown

_EXPECTED = {
    "text": "a string",
    "texts": "a list of strings",
    "flag": "true or false",
    "number": "a positive number",
}


def run_job(name: str, context: Context, arguments: Mapping[str, Any]) -> Outcome:
    """`arguments` has the keys of the job's LSP command."""
    job = JOBS[name]
    try:
        keywords = _keywords(job, arguments)
        outcome: Outcome = importlib.import_module(job.module).run(context, **keywords)
    except Stop as stop:
        outcome = stop.outcome
    except RecursionError:
        outcome = Outcome("refused", "The code is nested too deeply for this job.")
    except Exception as error:
        logging.getLogger(__name__).exception("the %s job crashed", name)
        outcome = Outcome("failed", f"`{name}` hit a bug in Surehand and edited nothing: {error!r}")
    if not outcome.job:  # else it was handed on to another job, which has done this
        choices = (replace(c, arguments={**arguments, **c.arguments}) for c in outcome.choices)
        outcome = replace(outcome, job=name, choices=tuple(choices))
    return replace(outcome, model_calls=context.control.model_calls)


def _keywords(job: Job, arguments: Mapping[str, Any]) -> dict[str, Any]:
    parameters = {parameter.key: parameter for parameter in job.parameters}
    given = {key: value for key, value in arguments.items() if value is not None}
    for key, value in given.items():
        if key not in parameters:
            raise Failure(unknown("argument", key, parameters))
        if not _fits(parameters[key], value):
            raise Failure(f"`{key}` must be {_EXPECTED[parameters[key].kind]}.")
        texts = value if isinstance(value, list) else [str(value)]
        if any("\0" in text for text in texts):
            raise Failure(f"`{key}` holds a null character.")
        if any(len(text) > limits.REQUEST_CHARACTERS for text in texts):
            raise Refusal(f"`{key}` is over the limit of {limits.REQUEST_CHARACTERS:,} characters.")
    for key, parameter in parameters.items():
        if parameter.required and not given.get(key, "").strip():
            raise Failure(f"`{job.name}` needs `{key}`: {parameter.help}.")
    return {parameters[key].name: value for key, value in given.items()}


def _fits(parameter: Parameter, value: object) -> bool:
    match parameter.kind:
        case "text":
            return isinstance(value, str)
        case "texts":
            return isinstance(value, list) and all(isinstance(item, str) for item in value)
        case "flag":
            return isinstance(value, bool)
        case "number":
            return isinstance(value, int | float) and not isinstance(value, bool) and value > 0
