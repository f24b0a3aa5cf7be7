# shellcheck shell=bash
# Composio's own packages. They are read, and never run.

LIVE_COMPOSIO_NODE=$(cached npm_packages @composio/client@2.0.0-rc.6 typescript@5.9.3)/node_modules
export LIVE_COMPOSIO_NODE

# unpacked_wheel FOLDER PACKAGE: its files, without its dependencies.
unpacked_wheel() {
    python3 -m venv "$1/venv" &&
        "$1/venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --only-binary :all: --target "$1" "$2"
}

# Newer packages fetch the list of toolkits, and do not ship it.
LIVE_COMPOSIO_PYTHON=$(cached unpacked_wheel composio-core==0.7.22)
export LIVE_COMPOSIO_PYTHON
