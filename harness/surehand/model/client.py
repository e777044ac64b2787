"""Ask the model. Only a whole reply is ever returned.

model = Model(context.settings, context.control)
text = model.chat([system("Be brief."), user("Say hello.")], max_tokens=20)
"""

from __future__ import annotations

import math
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from surehand.model.apis import Message as Message
from surehand.model.apis import Request
from surehand.model.connection import Server, call, discover, host_url
from surehand.model.errors import NotServed, OutOfTime, PassingFault, WrongApi
from surehand.model.replies import without_thinking
from surehand.model.status import probe
from surehand.workspace.control import Control
from surehand.workspace.outcome import Failure
from surehand.workspace.settings import UserSettings

SILENCE_SECONDS = 300  # a CPU can take minutes over a long prompt, and says nothing meanwhile
RETRY_PAUSES = (0.25, 1.0)


def system(content: str) -> Message:
    return {"role": "system", "content": content}


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def assistant(content: str) -> Message:
    return {"role": "assistant", "content": content}


class Model:
    """Making one costs nothing: the first request is sent by `chat`, or by `name`."""

    def __init__(self, settings: UserSettings, control: Control) -> None:
        self._settings = settings
        self.control = control
        self._server: Server | None = None

    @cached_property
    def name(self) -> str:
        """The model that the user set, or else the best one that runs on the host itself."""
        if self._settings.model:
            return self._settings.model
        status = probe(self._settings, self.control.checkpoint)
        if status.model is None:
            raise Failure(status.problem or "")
        return status.model

    def chat(
        self,
        messages: Sequence[Message],
        *,
        schema: Mapping[str, Any] | None = None,
        temperature: float = 0.0,
        seed: int = 0,
        max_tokens: int = 512,
        stop: Sequence[str] = (),
        deadline: float = math.inf,
    ) -> str:
        """The reply, without any thinking. `deadline` is a `time.monotonic()` value.

        Raises CutOff, OutOfTime or another Failure. A schema only steers: validate the reply.
        """
        request = Request(self.name, messages, schema, temperature, seed, max_tokens, stop)
        for pause in RETRY_PAUSES:
            try:
                return self._send(request, deadline)
            except PassingFault:
                self.control.cancelled.wait(pause)
        return self._send(request, deadline)

    def _send(self, request: Request, deadline: float) -> str:
        def checkpoint() -> None:
            self.control.checkpoint()
            if time.monotonic() >= deadline:
                raise OutOfTime(
                    f"The time ran out before `{self.name}` had answered. "
                    "Give it more with `--budget`, or use a smaller model."
                )

        checkpoint()
        if self._server is None:
            url = host_url(self._settings.host)
            try:
                self._server = discover(url, checkpoint, SILENCE_SECONDS)[0]
            except WrongApi:  # A proxy in front of Ollama may pass on nothing but the chat.
                self._server = Server(url)
        self.control.model_calls += 1
        try:
            text = call(
                self._server,
                lambda api: api.reply(request),
                patience=SILENCE_SECONDS,
                checkpoint=checkpoint,
                model=self.name,
            )
        except NotServed:
            self.control.model_calls -= 1
            raise
        return without_thinking(text)
