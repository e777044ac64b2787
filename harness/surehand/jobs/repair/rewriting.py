"""Have the model rewrite a suspect function, when no small change repairs it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from surehand.context import Context
from surehand.jobs.repair import prompts
from surehand.jobs.repair.mutations import constants
from surehand.jobs.shared.patch import Patch, source_of
from surehand.model.attempts import Attempts, Prompt
from surehand.model.client import Model, system, user
from surehand.model.errors import BadReply, OutOfTime
from surehand.model.replies import extract_function
from surehand.syntax.targets import Definition
from surehand.workspace.outcome import Failure, Proposal, Refusal

MOST_FUNCTION_CHARACTERS = 6000
_MOST_CONTEXT_CHARACTERS = 600
_TEMPERATURES = (0.0, 0.0, 0.6, 0.8, 0.8, 1.0, 1.0, 1.0)  # of each round over the suspects


def rewrite(
    context: Context,
    suspects: Sequence[Definition],
    *,
    evidence: str,
    instruction: str,
    searched: str,
    judge: Callable[[Patch], Proposal],
    deadline: float,
) -> Proposal:
    """`evidence` shows the model the fault. `searched` tells the user what was tried before."""
    model, rejected = Model(context.settings, context.control), dict[str, Refusal]()
    attempts = Attempts(model, deadline)

    def judged(function: Definition, reply: str) -> Proposal:
        patch = Patch.of(function, extract_function(reply, function.node.name))
        if not patch.hunks:
            raise BadReply("The function came back unchanged.")
        if (text := patch.change.after.text) not in rejected:
            try:
                return judge(patch)
            except Refusal as refusal:
                rejected[text] = refusal
        raise rejected[text]

    def tries() -> Iterator[tuple[Prompt, Callable[[str], Proposal]]]:
        for function, seed in _rounds(likely):
            request = prompts.CODE_REQUESTS[seed % len(prompts.CODE_REQUESTS)]
            question = _question(function, suspects, evidence) + request.format(function.node.name)
            messages = [system(prompts.CODE_SYSTEM), user(f"{question} {instruction}".strip())]
            tokens = len(source_of(function)) // 2 + 200
            yield (
                Prompt(messages, _TEMPERATURES[seed], tokens, seed=seed),
                partial(judged, function),
            )

    likely = [each for each in suspects if len(source_of(each)) <= MOST_FUNCTION_CHARACTERS][:3]
    if not likely:
        raise Refusal(
            f"{searched} A model rewrites at most {MOST_FUNCTION_CHARACTERS:,} characters."
        )
    try:
        proposal = next(attempts.accepted(tries()), None)
    except OutOfTime as late:
        raise Refusal(f"{searched} {late}") from late
    except Failure as failure:
        if context.control.model_calls:
            raise
        raise Refusal(f"{searched} A model could try larger ones. {failure}") from failure
    if proposal is None:
        names = ", ".join(f"`{each.name}`" for each in likely)
        raise attempts.refusal(
            f"{searched} The model was asked about {names}. "
            "Say what is wrong with `--instruction`, or try a stronger model."
        )
    return proposal


def _rounds(likely: Sequence[Definition]) -> list[tuple[Definition, int]]:
    """The first suspect gets two tries before the next gets one."""
    tries = [(rank, seed) for rank in range(len(likely)) for seed in range(len(_TEMPERATURES))]
    return [(likely[rank], seed) for rank, seed in sorted(tries, key=lambda t: (sum(t), t[0]))]


def _question(function: Definition, suspects: Sequence[Definition], evidence: str) -> str:
    others = [function.document.source(each) for each in constants(function)]
    others += [source_of(each) for each in suspects if each is not function]
    while len("".join(others)) > _MOST_CONTEXT_CHARACTERS:
        others.remove(max(others, key=len))
    shown = prompts.CODE_OTHERS.format("\n\n".join(others)) if others else ""
    return prompts.CODE.format(evidence=evidence, others=shown, function=source_of(function))
