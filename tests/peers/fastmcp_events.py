"""A FastMCP server that sends notifications. It listens on PORT, and writes it to PORT_FILE."""

import os
import socket
from pathlib import Path

from fastmcp import FastMCP

server = FastMCP("fastmcp-events")


@server.resource("notes://today")
def today() -> str:
    """Today's notes."""
    return "nothing yet"


@server.tool
async def touch() -> None:
    """Says that the notes have changed."""
    await server.notify_resource_updated("notes://today")


@server.tool
def saw(uri: str) -> str:
    """Repeats a URI."""
    return f"saw {uri}"


def wipe() -> None:
    """A tool that appears later."""


@server.tool
async def grow() -> None:
    """Adds a tool, and says so."""
    server.add_tool(wipe)
    await server.notify_tools_changed()


def main() -> None:
    listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
    port = listener.getsockname()[1]
    Path(os.environ["PORT_FILE"]).write_text(f"{port}\n")
    server.run("http", show_banner=False, host="127.0.0.1", port=port, sockets=[listener])


if __name__ == "__main__":
    main()
