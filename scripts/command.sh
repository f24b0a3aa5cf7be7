# shellcheck shell=bash
# Sourced.

# built_command CARGO_ARG...: runs cargo, and prints the path of the `connectors` that it built.
built_command() {
    cargo "$@" --locked --message-format json-render-diagnostics |
        sed -n 's/.*"executable":"\([^"]*\/connectors\)".*/\1/p'
}
