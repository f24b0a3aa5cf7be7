"""Times FastMCP's search tools on the spec named by the first argument, with the rest as queries.

Prints one line for each tool: its name, and the mean seconds of a search in each round.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

import httpx2
from fastmcp import FastMCP
from fastmcp.server.transforms.search import BM25SearchTransform, RegexSearchTransform

ROUNDS = 5


async def time_round(server: FastMCP, searches: list[dict[str, str]]) -> float:
    start = time.perf_counter()
    for arguments in searches:
        await server.call_tool("search_tools", arguments)
    return (time.perf_counter() - start) / len(searches)


async def main(spec: str, *queries: str) -> None:
    # Nothing is ever sent, and this client could not send it.
    client = httpx2.AsyncClient(transport=httpx2.MockTransport(lambda _: httpx2.Response(500)))
    document = json.loads(Path(spec).read_bytes())
    patterns = [query.replace(" ", ".*") for query in queries]
    for name, transform, searches in [
        ("BM25", BM25SearchTransform(), [{"query": query} for query in queries]),
        ("regex", RegexSearchTransform(), [{"pattern": pattern} for pattern in patterns]),
    ]:
        # By default it inlines every tool's references on each search, which takes seconds.
        server = FastMCP.from_openapi(document, client, dereference_schemas=False)
        server.add_transform(transform)
        await time_round(server, searches)
        print(name, *[await time_round(server, searches) for _ in range(ROUNDS)])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
