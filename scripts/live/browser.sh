# shellcheck shell=bash
# The peers of tests/live/browser. Set SCREENSHOTS to a folder to keep a picture of each page.

if ! CHROMIUM=$(command -v "${CHROMIUM:-chromium}"); then
    echo "there is no Chromium; install the package chromium, or set CHROMIUM to the program" >&2
    exit 1
fi
LIVE_BROWSER_PACKAGES=$(cached npm_packages \
    @modelcontextprotocol/sdk@1.32.3 \
    oidc-provider@9.16.1 \
    playwright-core@1.64.1)
LIVE_BROWSER_NODE=$(cached conda_packages nodejs=24)
# The flags of the ordinary test run, so that nothing is built twice.
LIVE_BROWSER_HOST=$(cargo build --locked --workspace --all-features --example host \
    --message-format json-render-diagnostics | sed -n 's|.*"executable":"\([^"]*\)/host".*|\1|p')
export CHROMIUM LIVE_BROWSER_PACKAGES LIVE_BROWSER_NODE LIVE_BROWSER_HOST
