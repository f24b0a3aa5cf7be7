# shellcheck shell=bash
# The peer of tests/live/stores.

source scripts/postgres.sh
start_postgres

# One test restarts the server.
export RUST_TEST_THREADS=1
