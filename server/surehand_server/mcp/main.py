"""`surehand mcp`: serve the tools on standard input and output."""

from __future__ import annotations

import argparse
import asyncio
import itertools
import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from surehand import __version__
from surehand.session import View
from surehand.workspace.control import Control
from surehand.workspace.outcome import Stop
from surehand_server import brevity
from surehand_server.cli.job import user_settings, warn
from surehand_server.cli.main import add_project_options
from surehand_server.cli.root import find_root, find_scope
from surehand_server.mcp.calls import Calls
from surehand_server.mcp.tools import INSTRUCTIONS, tools

_PROGRESS_SECONDS = 0.2


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="surehand mcp", description=__doc__)
    add_project_options(parser, uses_model=True)
    parser.add_argument("--untrusted", action="store_true", help="run none of the project's code")
    options = parser.parse_args(argv)
    try:
        root = find_root(options.root)
        settings = replace(user_settings(options), trusted=not options.untrusted)
        view = View(root, settings, scope=find_scope(root, options.scope))
        view.snapshot()  # which refuses a scope outside the root
    except Stop as stop:
        warn(stop.outcome.summary)
        return 2
    asyncio.run(_serve(Calls(view)))
    return 0


async def _serve(calls: Calls) -> None:
    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools())

    async def call_tool(
        request: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        control = Control(_reporter(request))
        try:
            outcome = await asyncio.to_thread(
                calls.call, params.name, params.arguments or {}, control
            )
        finally:
            control.cancelled.set()  # if the request was cancelled, this stops its job
        report = brevity.capped(outcome)
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=brevity.as_text(report))],
            structured_content=report,
            is_error=outcome.status == "failed",
        )

    server: Server[Any] = Server(
        "surehand",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _reporter(request: ServerRequestContext[Any]) -> Callable[[str], None]:
    """Return a function by which a job's thread reports progress, a few times a second at most."""
    loop, steps, last = asyncio.get_running_loop(), itertools.count(1), -math.inf

    def report(message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _PROGRESS_SECONDS:
            last = time.monotonic()
            sending = request.session.report_progress(next(steps), message=message)
            asyncio.run_coroutine_threadsafe(sending, loop)

    return report
