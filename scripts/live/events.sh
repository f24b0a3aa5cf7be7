# shellcheck shell=bash
# The peers of tests/live/events.rs are those of the suite `mcp`.

# shellcheck source=scripts/live/mcp.sh
source scripts/live/mcp.sh
