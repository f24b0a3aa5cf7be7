"""FastMCP's proxy on stdio, before the server whose `command` and `env` the argument has."""

import asyncio
import json
import sys

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy


async def main(server: str) -> None:
    # A client that is connected already is its fastest form: it opens no session for each call.
    async with Client(StdioTransport(args=[], **json.loads(server))) as client:
        await create_proxy(client).run_async(show_banner=False, log_level="ERROR")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
