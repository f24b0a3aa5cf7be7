# shellcheck shell=bash
# The peers of tests/live/databases.

source scripts/postgres.sh
source scripts/mysql.sh
start_postgres
trap 'stop_postgres; stop_mysql' EXIT
start_mysql

# Some tests restart a server.
export RUST_TEST_THREADS=1
