"""Ask the model. Only a whole reply is ever returned.

model = Model(context.settings, context.control)
text = model.chat([system("Be brief."), user("Say hello.")], max_tokens=20)
"""

from __future__ import annotations

import json
import math
import time
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from surehand.model.connection import Api, NotServed, call, dropped, host_url
from surehand.model.errors import CutOff, OutOfTime, PassingFault
from surehand.model.replies import without_thinking
from surehand.model.status import probe
from surehand.workspace.control import Control
from surehand.workspace.outcome import Failure
from surehand.workspace.settings import UserSettings

Message = dict[str, str]

KEEP_ALIVE = "30m"
SILENCE_SECONDS = 300  # a CPU can take minutes over a long prompt, and says nothing meanwhile
RETRY_PAUSES = (0.25, 1.0)
REPLY_CHARACTERS = 100_000
CONTEXT_SIZES = (4096, 8192, 16384, 32768)  # few, because each change reloads the model
_LONGEST_SCHEMA_STRING = 2000  # a larger `maxLength` crashes Ollama's runner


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
        self._control = control

    @cached_property
    def name(self) -> str:
        """The model that the user set, or else the best one that runs on the host itself."""
        if self._settings.model:
            return self._settings.model
        status = probe(self._settings, self._control.checkpoint)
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
        body: dict[str, Any] = {
            "model": self.name,
            "messages": list(messages),
            "stream": True,
            "think": False,
            "truncate": False,  # else a long prompt silently loses its start
            "shift": False,
            "keep_alive": KEEP_ALIVE,
            "options": {
                "temperature": temperature,
                "seed": seed,
                "num_predict": max_tokens,
                "num_ctx": _context_size(messages, max_tokens),
                "repeat_penalty": 1.0,  # a copy of the user's text must not be penalised
            },
        }
        if stop:
            body["options"]["stop"] = list(stop)
        if schema:
            body["format"] = json.loads(json.dumps(schema), object_hook=_without_long_limit)
        for pause in RETRY_PAUSES:
            try:
                return self._send(body, deadline)
            except PassingFault:
                self._control.cancelled.wait(pause)
        return self._send(body, deadline)

    def _send(self, body: dict[str, Any], deadline: float) -> str:
        def checkpoint() -> None:
            self._control.checkpoint()
            if time.monotonic() >= deadline:
                raise OutOfTime(
                    f"The time ran out before `{self.name}` had answered. "
                    "Give it more with `--budget`, or use a smaller model."
                )

        checkpoint()
        url = host_url(self._settings.host)
        read = partial(_read_reply, url, body)
        self._control.model_calls += 1
        try:
            text = call(url, read, patience=SILENCE_SECONDS, checkpoint=checkpoint, model=self.name)
        except NotServed:
            self._control.model_calls -= 1
            raise
        return without_thinking(text)


async def _read_reply(url: str, body: dict[str, Any], api: Api) -> str:
    text = ""
    last: dict[str, Any] = {}
    async for last in await api.chunks(body):
        text += (last.get("message") or {}).get("content") or ""
        if len(text) > REPLY_CHARACTERS:
            raise _cut_off(f"at the limit of {REPLY_CHARACTERS:,} characters")
    if not last:
        raise dropped(url)
    if not last.get("done"):  # how Ollama ends a reply that repeats itself
        raise _cut_off("before its end")
    if last.get("done_reason") != "stop":
        raise _cut_off("at its token limit" if last.get("done_reason") == "length" else "early")
    return text


def _cut_off(where: str) -> CutOff:
    return CutOff(f"The model's reply was cut off {where}. Ask for less, or use another model.")


def _context_size(messages: Sequence[Message], max_tokens: int) -> int:
    """The smallest that should do. If the guess is short, Ollama refuses and nothing is cut."""
    prompt = sum(len(each["content"].encode(errors="replace")) // 2 + 8 for each in messages)
    return next((size for size in CONTEXT_SIZES if size >= prompt + max_tokens), CONTEXT_SIZES[-1])


def _without_long_limit(schema: dict[str, Any]) -> dict[str, Any]:
    limit = schema.get("maxLength")
    if isinstance(limit, int) and limit > _LONGEST_SCHEMA_STRING:
        del schema["maxLength"]
    return schema
