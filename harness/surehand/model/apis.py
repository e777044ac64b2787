"""The two APIs that model servers speak: Ollama's own, and the OpenAI style of the others."""

from __future__ import annotations

import json
import os
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import httpx
import ollama

from surehand.model.errors import CutOff, PromptTooLong

Message = dict[str, str]

KEEP_ALIVE = "30m"
REPLY_CHARACTERS = 100_000
CONTEXT_SIZES = (4096, 8192, 16384, 32768)  # few, because each change reloads the model
_LONGEST_SCHEMA_STRING = 2000  # a larger `maxLength` crashes Ollama's runner
_SMALLEST_CONTEXT = 500  # tokens; a prompt with fewer words than this is not suspected of a cut


@dataclass(frozen=True)
class Request:
    model: str
    messages: Sequence[Message]
    schema: Mapping[str, Any] | None
    temperature: float
    seed: int
    max_tokens: int
    stop: Sequence[str]


class OllamaApi(ollama.AsyncClient):
    """It sends raw bodies, since the package's types lack `truncate`, `shift` and `remote_host`."""

    def __init__(self, url: str, **options: Any) -> None:
        super().__init__(url.removesuffix("/v1"), headers=_authorization(), **options)

    async def models(self) -> list[dict[str, Any]]:
        listing = await self._request(dict, "GET", "/api/tags")
        if "data" in listing:
            raise ValueError("llama-server imitates this listing, but not the rest of the API")
        return [{**each, "name": each.get("name") or each["model"]} for each in listing["models"]]

    async def reply(self, request: Request) -> str:
        body: dict[str, Any] = {
            "model": request.model,
            "messages": list(request.messages),
            "stream": True,
            "think": False,
            "truncate": False,  # Otherwise a long prompt silently loses its start.
            "shift": False,
            "keep_alive": KEEP_ALIVE,
            "options": {
                "temperature": request.temperature,
                "seed": request.seed,
                "num_predict": request.max_tokens,
                "num_ctx": _context_size(request),
                "repeat_penalty": 1.0,  # A copy of the user's text must not be penalised.
                **({"stop": list(request.stop)} if request.stop else {}),
            },
        }
        if request.schema:
            body["format"] = _safe_schema(request.schema)
        text = ""
        last: dict[str, Any] = {}
        async for last in await self._request(dict, "POST", "/api/chat", json=body, stream=True):
            text = _extended(text, (last.get("message") or {}).get("content"))
        if not last:
            raise httpx.ReadError("the reply was empty")
        # Ollama ends a reply that repeats itself with `done: false`.
        return _whole(text, last.get("done_reason") if last.get("done") else None)


class OpenAIApi(httpx.AsyncClient):
    """For llama.cpp's `llama-server`, LM Studio and vLLM."""

    def __init__(self, url: str, **options: Any) -> None:
        base = f"{url.removesuffix('/v1')}/v1"
        super().__init__(base_url=base, headers=_authorization(), **options)

    async def models(self) -> list[dict[str, Any]]:
        response = await self.get("/models")
        await _raise_for_status(response)
        return [{**each, "name": each["id"]} for each in response.json()["data"]]

    async def reply(self, request: Request) -> str:
        text, reasoning, ending, prompt_tokens = "", "", None, None
        async for chunk in self._chunks(request):
            prompt_tokens = (chunk.get("usage") or {}).get("prompt_tokens") or prompt_tokens
            for choice in chunk.get("choices") or ():
                delta = choice.get("delta") or {}
                text = _extended(text, delta.get("content"))
                thought = delta.get("reasoning_content") or delta.get("reasoning")
                reasoning = _extended(reasoning, thought)
                ending = choice.get("finish_reason") or ending
        if ending is None:
            raise httpx.ReadError("the reply has no end")
        # LM Studio may cut a prompt with no error. A word takes a token or more, so this shows it.
        words = sum(len(re.findall(r"\w+", each["content"])) for each in request.messages)
        if prompt_tokens and words > _SMALLEST_CONTEXT and prompt_tokens < words:
            raise PromptTooLong(request.model)
        # It may also file a reply that follows a schema under the reasoning.
        is_misfiled = request.schema and not text.strip() and reasoning.lstrip().startswith("{")
        return _whole(reasoning if is_misfiled else text, ending)

    async def _chunks(self, request: Request) -> AsyncIterator[dict[str, Any]]:
        body: dict[str, Any] = {
            "model": request.model,
            "messages": list(request.messages),
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": request.temperature,
            "seed": request.seed,
            "max_tokens": request.max_tokens,
            "repeat_penalty": 1.0,
            "chat_template_kwargs": {"enable_thinking": False},
            **({"stop": list(request.stop)} if request.stop else {}),
        }
        if request.schema:
            named = {"name": "reply", "schema": _safe_schema(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        async with self.stream("POST", "/chat/completions", json=body) as response:
            await _raise_for_status(response)
            # httpx's own lines also end at U+2028, which may stand inside a JSON string.
            pending = b""
            async for data in response.aiter_bytes():
                *lines, pending = (pending + data).split(b"\n")
                for field, _, value in (line.partition(b":") for line in lines):
                    if field in (b"data", b"error") and value.strip() != b"[DONE]":
                        chunk = json.loads(value)
                        if field == b"error" or chunk.get("error"):
                            raise ollama.ResponseError(_error_message(chunk), 500)
                        yield chunk


Api = OllamaApi | OpenAIApi


def _authorization() -> dict[str, str]:
    """`OPENAI_API_KEY` is not read: it belongs to another company's service."""
    key = os.environ.get("SUREHAND_API_KEY")
    return {"authorization": f"Bearer {key}"} if key else {}


async def _raise_for_status(response: httpx.Response) -> None:
    if not response.is_success:
        await response.aread()
        try:
            said = _error_message(response.json())
        except (ValueError, AttributeError):
            said = response.text
        raise ollama.ResponseError(said, response.status_code)


def _error_message(body: dict[str, Any]) -> str:
    error = body.get("error") or body
    return str(error.get("message") or error) if isinstance(error, dict) else str(error)


def _extended(text: str, more: str | None) -> str:
    if len(text := text + (more or "")) > REPLY_CHARACTERS:
        raise CutOff(f"at the limit of {REPLY_CHARACTERS:,} characters")
    return text


def _whole(text: str, ending: str | None) -> str:
    if ending != "stop":
        raise CutOff("at its token limit" if ending == "length" else "before its end")
    return text


def _context_size(request: Request) -> int:
    """Return the smallest that should do. If it is short, Ollama refuses and nothing is cut."""
    sizes = (len(each["content"].encode(errors="replace")) // 2 + 8 for each in request.messages)
    needed = sum(sizes) + request.max_tokens
    return next((size for size in CONTEXT_SIZES if size >= needed), CONTEXT_SIZES[-1])


def _safe_schema(schema: Mapping[str, Any]) -> Any:
    def without_long_limit(part: dict[str, Any]) -> dict[str, Any]:
        limit = part.get("maxLength")
        if isinstance(limit, int) and limit > _LONGEST_SCHEMA_STRING:
            del part["maxLength"]
        return part

    return json.loads(json.dumps(schema), object_hook=without_long_limit)
