"""A FastMCP server on loopback. It listens on PORT, and writes the port that it got to PORT_FILE."""

import asyncio
import os
import socket
from pathlib import Path
from typing import Annotated

from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_http_headers
from pydantic import Field

server = FastMCP("fastmcp-peer")
read = server.tool(annotations={"readOnlyHint": True})
cancelled = asyncio.Event()


@read
def divide(a: int, b: int) -> dict[str, int]:
    """Divides whole numbers."""
    if b == 0:
        raise ToolError("cannot divide by zero")
    return {"quotient": a // b, "remainder": a % b}


@read
def headers(
    region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})],
) -> dict[str, str]:
    """Returns the headers of this request."""
    return dict(get_http_headers(include_all=True))


@read
async def wait(context: Context) -> None:
    """Reports progress once, and then waits to be cancelled."""
    try:
        await context.report_progress(1, 2, "waiting")
        await asyncio.Event().wait()
    finally:
        cancelled.set()


@read
async def await_cancellation() -> str:
    """Returns once a call of `wait` has been cancelled."""
    await cancelled.wait()
    return "cancelled"


def main() -> None:
    listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
    port = listener.getsockname()[1]
    Path(os.environ["PORT_FILE"]).write_text(f"{port}\n")
    server.run("http", show_banner=False, host="127.0.0.1", port=port, sockets=[listener])


if __name__ == "__main__":
    main()
