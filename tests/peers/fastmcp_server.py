"""A FastMCP server on loopback. It listens on PORT, and writes the port that it got to PORT_FILE."""

import asyncio
import os
import socket
from pathlib import Path
from typing import Annotated

from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_http_headers
from mcp_types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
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


@read
async def greet_in_mid_call(context: Context) -> str:
    """Asks for a name while the call is open, as before 2026-07-28."""
    answer = await context.elicit("Who?", str)
    return f"Hello, {answer.data}" if answer.action == "accept" else "Hello"


@read
def greet_in_rounds(context: Context) -> str | InputRequiredResult:
    """Asks for a name with an input-required result."""
    answer = (context.input_responses or {}).get("name")
    if isinstance(answer, ElicitResult) and answer.content:
        return f"{context.request_state}, {answer.content['value']}"
    schema = {"type": "object", "properties": {"value": {"type": "string"}}}
    ask = ElicitRequest(params=ElicitRequestFormParams(message="Who?", requested_schema=schema))
    return InputRequiredResult(input_requests={"name": ask}, request_state="Hello")


def main() -> None:
    listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
    port = listener.getsockname()[1]
    Path(os.environ["PORT_FILE"]).write_text(f"{port}\n")
    server.run("http", show_banner=False, host="127.0.0.1", port=port, sockets=[listener])


if __name__ == "__main__":
    main()
