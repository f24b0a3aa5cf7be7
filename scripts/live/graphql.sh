# shellcheck shell=bash
# The peers of tests/live/graphql.

# The older graphql-js refuses today's introspection query.
LIVE_GRAPHQL=$(cached npm_packages graphql@17.2.0 graphql-old@npm:graphql@0.13.2)/node_modules
export LIVE_GRAPHQL

source scripts/graphql-schemas.sh
