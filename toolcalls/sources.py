"""Where a pool's tools come from: files of schemas or records, domains, and live MCP servers."""

import asyncio
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from ..domains.loading import BUILT_IN, load_domain
from ..domains.schemas import read_tool
from ..domains.tools import ToolSpec
from ..inputs.crashes import describe_exception
from ..inputs.errors import InputError
from ..inputs.tables import read_entries
from .pool import Removal
from .reading import MAX_BYTES, PERSONALISED, read_records

MCP_KEY = "MMTAU_MCP_KEY"
STDIO = "stdio:"
MCP_SECONDS = 60
MOST_PAGES = 1000
_RECORD_KEYS = {"turns", "conversations", "question", "messages", "domains"}


def tools_at(source: str) -> Iterator[ToolSpec | Removal]:
    """The tools of a domain, a file or an MCP server.

    A tool that cannot be read is a removal, so that one bad tool does not stop a pool.
    """
    if source.lower() in BUILT_IN or Path(source).is_dir():
        yield from load_domain(source).tools.values()
        return
    if source == PERSONALISED:
        yield from _tools_of_records(source)
        return
    if source.lower().startswith(("http://", "https://", STDIO)):
        entries = [(source, tool) for tool in asyncio.run(_listed_by(source))]
    else:
        entries = list(read_entries(Path(source), max_bytes=MAX_BYTES))
        holds_records = entries and entries[0][1].keys() & _RECORD_KEYS
        if holds_records:
            yield from _tools_of_records(source)
            return
        if len(entries) == 1:  # such as a pool, or a whole request
            entries = list(read_entries(Path(source), "tools", MAX_BYTES))
    for place, entry in entries:
        try:
            yield read_tool(entry, place)
        except InputError as problem:
            yield Removal(name=str(entry.get("name", "")), reason="invalid", detail=str(problem))


def _tools_of_records(source: str) -> Iterator[ToolSpec]:
    for record in read_records(source):
        yield from record.tools


async def _listed_by(server: str) -> list[dict[str, Any]]:
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    tools = list[dict[str, Any]]()
    cursor = None
    key = os.environ.get(MCP_KEY)
    try:
        async with asyncio.timeout(MCP_SECONDS), AsyncExitStack() as stack:
            if server.startswith(STDIO):
                command, *arguments = shlex.split(server.removeprefix(STDIO), posix=os.name != "nt")
                parameters = StdioServerParameters(command=command, args=arguments)
                transport = stdio_client(parameters, sys.__stderr__ or sys.stderr)
            else:
                headers = {"Authorization": f"Bearer {key}"} if key else {}
                http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers))
                transport = streamable_http_client(server, http_client=http)
            client = await stack.enter_async_context(Client(transport))
            for _ in range(MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                tools += [tool.model_dump(by_alias=True, exclude_none=True) for tool in page.tools]
                cursor = page.next_cursor
                if not cursor:
                    break
    except Exception as error:
        cause: Any = error
        while getattr(cause, "exceptions", None):
            cause = cause.exceptions[0]
        raise InputError(
            f"{server}: listed no tools over MCP ({describe_exception(cause)}). Check it, and {MCP_KEY}."
        ) from None
    return tools
