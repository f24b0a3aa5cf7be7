# shellcheck shell=bash
# The official MCP clients and the conformance suite, for tests/live/gateway.

source scripts/command.sh
source scripts/live/conformance.sh
LIVE_GATEWAY_NODE=$(cached npm_packages @modelcontextprotocol/client@2.6.0 @modelcontextprotocol/sdk@1.32.3)
LIVE_GATEWAY_PYTHON=$(cached python_packages fastmcp==4.2.12 mcp==2.4.1)

# The command, as the ordinary test run builds it. A copy, which a later build cannot replace.
LIVE_GATEWAY_COMMAND=$(mktemp -d)
trap 'rm -rf "$LIVE_GATEWAY_COMMAND"' EXIT
built=$(built_command test --workspace --all-features --test cli --no-run)
cp "$built" "$LIVE_GATEWAY_COMMAND"
export LIVE_GATEWAY_COMMAND LIVE_GATEWAY_NODE LIVE_GATEWAY_PYTHON
