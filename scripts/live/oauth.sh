# shellcheck shell=bash
# The peers of tests/live/oauth.

LIVE_OAUTH_PROVIDER=$(cached npm_packages oidc-provider@9.16.1)
LIVE_OAUTH_NODE=$(cached conda_packages nodejs=24)
export LIVE_OAUTH_PROVIDER LIVE_OAUTH_NODE
