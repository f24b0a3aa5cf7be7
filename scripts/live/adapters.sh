# shellcheck shell=bash
# The vendors' own packages, which the adapters are compared with.

# wheels FOLDER PACKAGE...: unpacks Python packages into FOLDER, without what they depend on.
wheels() {
    python3 -m venv "$1/.venv" &&
        "$1/.venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile \
            --only-binary :all: --target "$1" "${@:2}"
}

GOOGLE_CLIENT=$(cached wheels google-api-python-client==2.204.1)
GRAPH_SDK=$(cached wheels msgraph-sdk==1.65.0)
export GOOGLE_CLIENT GRAPH_SDK

# These are run, against a recorder on loopback.
VENDOR_SDKS=$(cached npm_packages \
    @mendable/firecrawl-js@4.52.0 \
    @notionhq/client@5.26.0 \
    @notionhq/notion-mcp-server@2.5.2 \
    @tavily/core@0.7.13 \
    airtable@0.12.2 \
    apify-client@2.25.0 \
    cloudflare@7.3.0)/node_modules
VENDOR_TYPESCRIPT=$(cached npm_packages typescript@5.9.3)/node_modules
VENDOR_PYTHON=$(cached python_packages pyairtable==3.5.1)
export VENDOR_SDKS VENDOR_TYPESCRIPT VENDOR_PYTHON
