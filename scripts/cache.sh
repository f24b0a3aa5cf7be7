# shellcheck shell=bash
# Sourced. Installs pinned programs into a cache outside the repository.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/connectors-dev

# cached INSTALLER ARG...: prints a folder that `INSTALLER FOLDER ARG...` has filled.
# The arguments name the folder, so a changed pin installs afresh.
cached() {
    local folder
    folder=$cache/$1-$(printf '%s\n' "$@" | cksum | cut -d' ' -f1)
    if [[ ! -e $folder/.complete ]]; then
        echo "installing ${*:2}" >&2
        rm -rf "$folder"
        mkdir -p "$folder"
        "$1" "$folder" "${@:2}" >&2 || return
        touch "$folder/.complete"
    fi
    echo "$folder"
}

# Packages end up in FOLDER/node_modules.
npm_packages() {
    npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel=error "${@:2}"
}

# Programs end up in FOLDER/bin.
python_packages() {
    python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# Programs end up in FOLDER/bin.
conda_packages() {
    rmdir "$1" && micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# Programs end up in FOLDER/bin.
cargo_packages() {
    cargo install --quiet --locked --root "$1" "${@:2}"
}

# Unpacks them, and what they need that the system lacks, under FOLDER. It takes no root.
debian_packages() {
    local apt=(apt-get -qq -o "Dir::State::Lists=$1/apt/lists" -o "Dir::Cache=$1/apt"
        -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
    mkdir -p "$1"/apt/{lists,archives}/partial && "${apt[@]}" update &&
        "${apt[@]}" install --yes --download-only --reinstall --no-install-recommends "${@:2}" &&
        find "$1/apt" -name '*.deb' -exec dpkg-deb --extract {} "$1" ';' && rm -r "$1/apt"
}
