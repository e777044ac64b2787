"""Requests to a model server that can be abandoned at any moment, and what each fault means."""

from __future__ import annotations

import asyncio
import ipaddress
import re
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
import ollama

from surehand.model.apis import Api, OllamaApi, OpenAIApi
from surehand.model.errors import NotServed, PassingFault, PromptTooLong, WrongApi
from surehand.workspace.outcome import Failure

T = TypeVar("T")

DEFAULT_PORT = 11434
CONNECT_SECONDS = 5
POLL_SECONDS = 0.05
PROBE_SECONDS = 3
_TOO_LONG = re.compile(r"context (?:length|size|window)|maximum (?:context|model length)", re.I)


def host_url(host: str | None) -> str:
    """Read a host as Ollama's own command line does, and make `0.0.0.0` one to connect to."""
    written = (host or "").strip().strip("\"'")
    try:
        parts = urlsplit(written if "://" in written else f"//{written}")
        port = parts.port or {"": DEFAULT_PORT, "http": 80, "https": 443}[parts.scheme]
        name = parts.hostname or "127.0.0.1"
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(name, name)
        address = f"[{name}]" if ":" in name else name
        url = f"{parts.scheme or 'http'}://{address}:{port}{parts.path.rstrip('/')}"
        httpx.URL(url)
    except (ValueError, KeyError, httpx.InvalidURL) as error:
        raise Failure(
            f"`{written}` is not an address for a model server. Set SUREHAND_HOST, or `host` in "
            f"your editor, to one like 127.0.0.1:{DEFAULT_PORT}."
        ) from error
    return url


def is_loopback(url: str) -> bool:
    name = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


@dataclass(frozen=True)
class Server:
    url: str
    api: type[Api] = OllamaApi

    @property
    def is_ollama(self) -> bool:
        return self.api is OllamaApi

    def __str__(self) -> str:
        return f"{'Ollama' if self.is_ollama else 'The server'} at {self.url}"

    def lacks(self, model: str) -> str:
        remedy = f"Get it with `ollama pull {model}`" if self.is_ollama else "Load it there"
        return f"{self} has no model `{model}`. {remedy}."


def discover(
    url: str, checkpoint: Callable[[], None], patience: float = PROBE_SECONDS
) -> tuple[Server, list[dict[str, Any]]]:
    """Find out which API the server speaks, by asking for its models in each.

    Ollama speaks both. Its own is preferred, since only that tells which models are forwarded.
    """

    def listed(server: Server) -> tuple[Server, list[dict[str, Any]]]:
        models = call(server, lambda api: api.models(), patience=patience, checkpoint=checkpoint)
        return server, models

    try:
        return listed(Server(url))
    except WrongApi:
        return listed(Server(url, OpenAIApi))


def call(
    server: Server,
    request: Callable[[Api], Awaitable[T]],
    *,
    patience: float,
    checkpoint: Callable[[], None] = lambda: None,
    model: str | None = None,
) -> T:
    """Run `request`, and hang up as soon as `checkpoint` raises, even on a silent server."""
    result: Future[T] = Future()
    url, abandoned = server.url, threading.Event()

    async def exchange() -> T:
        async with server.api(
            url,
            timeout=httpx.Timeout(patience, connect=min(patience, CONNECT_SECONDS)),
            trust_env=not is_loopback(url),  # HTTP_PROXY would capture the prompts
            verify=url.startswith("https:"),  # loading certificates for plain HTTP takes long
            follow_redirects=False,  # source goes only to the host that the user set
        ) as api:
            return await request(api)

    async def supervise() -> None:
        task = asyncio.ensure_future(exchange())
        while not task.done():
            await asyncio.wait([task], timeout=POLL_SECONDS)
            if abandoned.is_set():
                task.cancel()
        if task.cancelled():
            return
        if error := task.exception():
            result.set_exception(error)
        else:
            result.set_result(task.result())

    threading.Thread(target=lambda: asyncio.run(supervise()), daemon=True).start()
    try:
        while not wait([result], POLL_SECONDS).done:
            checkpoint()
        return result.result()
    except ollama.ResponseError as error:
        raise _explain_status(server, model, error) from error
    except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise NotServed(
            f"Ollama is not reachable at {url}. Install it from https://ollama.com and start it "
            "with `ollama serve`, or set SUREHAND_HOST to where it or another model server runs."
        ) from error
    except httpx.TimeoutException as error:
        raise Failure(
            f"{server} said nothing for {patience:g} seconds. "
            "See what it is doing in its log, or use a smaller model."
        ) from error
    except httpx.HTTPError as error:
        raise PassingFault(
            f"{server} dropped the connection before the reply ended. It may have run out of "
            "memory: see its log, restart it, or use a smaller model."
        ) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise _wrong_api(url) from error
    finally:
        abandoned.set()


def _wrong_api(url: str) -> Failure:
    return WrongApi(
        f"The server at {url} does not answer as Ollama or an OpenAI-style server does. "
        "Check SUREHAND_HOST and OLLAMA_HOST."
    )


def _explain_status(server: Server, model: str | None, error: ollama.ResponseError) -> Failure:
    status, said = error.status_code, " ".join(str(error.error).split())[:300].rstrip(".")
    if status == 404 and model and "model" in said:
        return NotServed(server.lacks(model))
    if 300 <= status < 400 or status in (404, 405):
        return _wrong_api(server.url)
    if status in (401, 403):
        return (NotServed if model else WrongApi)(
            f"{server.url} denied access ({said}). Set SUREHAND_API_KEY. "
            "For Ollama, OLLAMA_API_KEY and `ollama signin` work too."
        )
    if _TOO_LONG.search(said):
        return PromptTooLong(model)
    if "memory" in said:
        return NotServed(f"{server} cannot run `{model}` ({said}). Use a smaller model.")
    if status in (429, 502, 503, 504):
        return PassingFault(f"{server} is busy ({said or status}). Try again in a moment.")
    if 400 <= status < 500:
        return NotServed(f"{server} refused the request ({said}). Update it, or use another model.")
    return PassingFault(f"{server} failed ({said or status}). See its log, or restart it.")
