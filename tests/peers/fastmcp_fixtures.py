"""A server on stdio with the tools that the conformance suite calls by name, and one that writes."""

import asyncio
from dataclasses import dataclass

from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from mcp_types import AudioContent, EmbeddedResource, ImageContent, TextResourceContents

server = FastMCP("fixtures")
read = server.tool(annotations={"readOnlyHint": True}, output_schema=None)

IMAGE = ImageContent(type="image", data="iVBORw0KGgo=", mime_type="image/png")
RESOURCE = EmbeddedResource(
    type="resource",
    resource=TextResourceContents(uri="test://note", mime_type="text/plain", text="A note."),
)


@dataclass
class Person:
    username: str
    email: str


@read
def test_simple_text() -> str:
    """Gives text."""
    return "Some text."


@read
def test_image_content() -> ImageContent:
    """Gives an image."""
    return IMAGE


@read
def test_audio_content() -> AudioContent:
    """Gives a sound."""
    return AudioContent(type="audio", data="UklGRg==", mime_type="audio/wav")


@read
def test_embedded_resource() -> EmbeddedResource:
    """Gives a resource."""
    return RESOURCE


@read
def test_multiple_content_types() -> list[object]:
    """Gives text, an image and a resource."""
    return ["Some text.", IMAGE, RESOURCE]


@read
def test_error_handling() -> None:
    """Fails."""
    raise ToolError("It failed.")


@read
async def test_tool_with_progress(context: Context) -> str:
    """Reports progress three times."""
    for done in (0, 50, 100):
        await context.report_progress(done, 100)
        await asyncio.sleep(0.05)
    return "Done."


@read
async def test_elicitation(message: str, context: Context) -> str:
    """Asks the user."""
    return f"The user's answer: {await context.elicit(message, Person)}"


@server.tool
def save(text: str) -> dict[str, str]:
    """Writes, and so needs approval."""
    return {"saved": text}


if __name__ == "__main__":
    server.run(show_banner=False, log_level="CRITICAL")
