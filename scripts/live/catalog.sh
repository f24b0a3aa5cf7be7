# shellcheck shell=bash
# The packages that the Filesystem and Git presets start.

# launchers FOLDER UVX NPM_PACKAGE PYTHON_PACKAGE: fills the caches of npx and uvx, and writes
# FOLDER/bin/{npx,uvx}, which run those two offline. A preset that pins another version then fails.
launchers() {
    local npx
    npx=$(command -v npx) && mkdir "$1/bin" &&
        "$npx" --cache "$1/npm" --yes --ignore-scripts --package "$3" --call true &&
        "$2" --cache-dir "$1/uv" "$4" --help >/dev/null &&
        printf '#!/usr/bin/env bash\nexec %q --cache %q --offline "$@"\n' "$npx" "$1/npm" >"$1/bin/npx" &&
        printf '#!/usr/bin/env bash\nexec %q --cache-dir %q --offline "$@"\n' "$2" "$1/uv" >"$1/bin/uvx" &&
        chmod +x "$1"/bin/*
}

uv=$(cached python_packages uv==0.14.0)
launchers=$(cached launchers "$uv/bin/uvx" \
    @modelcontextprotocol/server-filesystem@2026.8.31 mcp-server-git==2026.10.19)
export PATH=$launchers/bin:$PATH
