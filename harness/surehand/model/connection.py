"""Requests to Ollama that can be abandoned at any moment, and what each fault means."""

from __future__ import annotations

import asyncio
import ipaddress
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
import ollama

from surehand.model.errors import PassingFault
from surehand.workspace.outcome import Failure

T = TypeVar("T")

DEFAULT_PORT = 11434
CONNECT_SECONDS = 5
POLL_SECONDS = 0.05


class NotServed(Failure):
    """The request reached no model."""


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
            f"`{written}` is not an address for Ollama. Set OLLAMA_HOST, or `host` in your "
            f"editor, to one like 127.0.0.1:{DEFAULT_PORT}."
        ) from error
    return url


def is_loopback(url: str) -> bool:
    name = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


class Api(ollama.AsyncClient):
    """Raw bodies, since the package's types have no `truncate`, `shift` or `remote_host`."""

    async def models(self) -> list[dict[str, Any]]:
        listing = await self._request(dict, "GET", "/api/tags")
        return [
            {**entry, "name": entry.get("name") or entry["model"]} for entry in listing["models"]
        ]

    async def chunks(self, body: dict[str, Any]) -> AsyncIterator[dict[str, Any]]:
        return await self._request(dict, "POST", "/api/chat", json=body, stream=True)


def call(
    url: str,
    request: Callable[[Api], Awaitable[T]],
    *,
    patience: float,
    checkpoint: Callable[[], None] = lambda: None,
    model: str | None = None,
) -> T:
    """Run `request`, and hang up as soon as `checkpoint` raises, even on a silent server."""
    result: Future[T] = Future()
    abandoned = threading.Event()

    async def exchange() -> T:
        async with Api(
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
        raise _explain_status(url, model, error) from error
    except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise NotServed(
            f"Ollama is not reachable at {url}. Install it from https://ollama.com and start it "
            "with `ollama serve`, or set OLLAMA_HOST to the host and port where it runs."
        ) from error
    except httpx.TimeoutException as error:
        raise Failure(
            f"Ollama at {url} said nothing for {patience:g} seconds. "
            "See what it is doing with `ollama ps`, or use a smaller model."
        ) from error
    except httpx.HTTPError as error:
        raise dropped(url) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise _not_ollama(url) from error
    finally:
        abandoned.set()


def dropped(url: str) -> PassingFault:
    return PassingFault(
        f"Ollama at {url} dropped the connection before the reply ended. It may have run out of "
        "memory: see its log, restart it, or use a smaller model."
    )


def missing_model(url: str, model: str) -> str:
    return f"Ollama at {url} has no model `{model}`. Get it with `ollama pull {model}`."


def _not_ollama(url: str) -> Failure:
    return NotServed(f"The server at {url} does not answer as Ollama does. Check OLLAMA_HOST.")


def _explain_status(url: str, model: str | None, error: ollama.ResponseError) -> Failure:
    status, said = error.status_code, " ".join(str(error.error).split())[:300].rstrip(".")
    if status == 404 and model and "model" in said:
        return NotServed(missing_model(url, model))
    if 300 <= status < 400 or status in (404, 405):
        return _not_ollama(url)
    if status in (401, 403):
        return NotServed(f"{url} denied access ({said}). Set OLLAMA_API_KEY, or `ollama signin`.")
    if "context length" in said:
        return NotServed(
            f"The prompt is longer than the context of `{model}`. "
            "Select a smaller part, or use a model with a longer context."
        )
    if "memory" in said:
        return NotServed(f"Ollama cannot run `{model}` ({said}). Use a smaller model.")
    if status in (429, 502, 503, 504):
        return PassingFault(f"Ollama at {url} is busy ({said or status}). Try again in a moment.")
    if 400 <= status < 500:
        return NotServed(f"Ollama refused the request ({said}). Update it, or use another model.")
    return PassingFault(f"Ollama at {url} failed ({said or status}). See its log, or restart it.")
