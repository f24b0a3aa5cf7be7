# shellcheck shell=bash
# The official MCP conformance suite, for tests/live/conformance. It needs Node 22 or later.

LIVE_CONFORMANCE_NODE=$(cached conda_packages nodejs=24)
LIVE_CONFORMANCE=$(cached npm_packages @modelcontextprotocol/conformance@0.2.0-alpha.12)
export LIVE_CONFORMANCE_NODE LIVE_CONFORMANCE
