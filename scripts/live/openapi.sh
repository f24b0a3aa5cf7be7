# shellcheck shell=bash
# The peers of tests/live/openapi.

LIVE_OPENAPI_SPECS=$(cached npm_packages \
    openapi-directory@1.3.17 \
    @octokit/openapi@24.0.0 \
    @readme/oas-examples@8.2.2)/node_modules
export LIVE_OPENAPI_SPECS

LIVE_OPENAPI_TYPESCRIPT=$(cached npm_packages typescript@5.9.3)
export LIVE_OPENAPI_TYPESCRIPT

LIVE_OPENAPI_FASTAPI=$(cached python_packages fastapi==0.170.9 python-multipart==0.0.37 uvicorn==0.58.0)
export LIVE_OPENAPI_FASTAPI
