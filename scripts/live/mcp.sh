# shellcheck shell=bash
# The peers of tests/live/mcp.

LIVE_MCP_NODE=$(cached npm_packages \
    @modelcontextprotocol/server-everything@2026.8.31 \
    @modelcontextprotocol/server-filesystem@2026.8.31)
LIVE_MCP_PYTHON=$(cached python_packages \
    fastmcp==4.2.12 \
    mcp-server-git==2026.10.19 \
    mcp-server-time==2026.10.19)
export LIVE_MCP_NODE LIVE_MCP_PYTHON

# These tests mostly wait.
export RUST_TEST_THREADS=${RUST_TEST_THREADS:-4}
