"""The official Python client: sdk_client.py MODE (URL | COMMAND ARG...). Prints what it saw."""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ElicitRequestParams, ElicitResult


async def main(mode: str, target: str, *args: str) -> None:
    asked: list[str] = []
    progress: list[float] = []

    async def approve(_: object, params: ElicitRequestParams) -> ElicitResult:
        asked.append(params.message)
        return ElicitResult(action="accept", content={"approve": True})

    async def note(done: float, total: float | None, message: str | None) -> None:
        progress.append(done)

    headers = {"Authorization": f"Bearer {os.environ['CONNECTORS_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=30) as http:
        server = (
            StdioServerParameters(command=target, args=list(args))
            if args
            else streamable_http_client(target, http_client=http)
        )
        async with Client(server, mode=mode, elicitation_callback=approve) as client:
            tools = (await client.list_tools()).tools
            slow = await client.call_tool("s__test_tool_with_progress", progress_callback=note)
            saved = await client.call_tool("s__save", {"text": "a draft"})
            seen = {
                "revision": client.protocol_version,
                "tools": [tool.name for tool in tools],
                "text": slow.content[0].text,
                "progress": [int(done) for done in progress],
                "asked": asked,
                "saved": saved.structured_content,
            }
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
