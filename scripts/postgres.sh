# shellcheck shell=bash
# Sourced, after cache.sh. Runs a PostgreSQL server on loopback for as long as the script does.
source scripts/servers.sh

# start_postgres: starts a server in a temporary folder, on a free port. It exports
#   POSTGRES_URL     the superuser's URL, with the database `postgres` as its last part
#   POSTGRES_BIN     the folder of psql and the other programs
#   POSTGRES_FOLDER  holds `ca.pem`, which signed the server's certificate for `localhost` and
#                    `client.pem` with `client.key` for the role `certified`; and `ctl`, as in `ctl restart`
# It traps EXIT. A script that has a trap of its own calls stop_postgres there.
start_postgres() {
    local cache=$cache run_as=() port password
    if ((EUID == 0)); then
        # The server refuses to run as root, and nobody else can read root's home.
        cache=/var/cache/connectors-dev
        run_as=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    fi
    POSTGRES_BIN=$(umask 022 && cached conda_packages postgresql=18.6)/bin
    POSTGRES_FOLDER=$(mktemp -d /tmp/connectors-postgres.XXXXXX)
    trap stop_postgres EXIT
    port=$(free_port)
    password=$("$POSTGRES_BIN/openssl" rand -hex 12)
    POSTGRES_URL=postgres://postgres:$password@127.0.0.1:$port/postgres
    export POSTGRES_BIN POSTGRES_FOLDER POSTGRES_URL

    (
        cd "$POSTGRES_FOLDER" || exit
        certificate "$POSTGRES_BIN" ca test-ca
        certificate "$POSTGRES_BIN" server localhost
        certificate "$POSTGRES_BIN" client certified
        echo "$password" >password
        printf '#!/usr/bin/env bash\ncd %q && exec %s--silent --wait --pgdata=data --log=log "$@"\n' \
            "$PWD" "$(printf '%q ' "${run_as[@]}" "$POSTGRES_BIN/pg_ctl")" >ctl
        chmod +x ctl
        ((EUID != 0)) || chown -R nobody .

        "${run_as[@]}" "$POSTGRES_BIN/initdb" --pgdata=data --username=postgres --pwfile=password \
            --encoding=UTF8 --locale=C --locale-provider=icu --icu-locale=en --auth=reject --no-sync >/dev/null
        printf '%s\n' "hostssl all certified 127.0.0.1/32 cert" \
            "host all all 127.0.0.1/32 scram-sha-256" >data/pg_hba.conf
        printf '%s\n' "listen_addresses='127.0.0.1'" "port=$port" "unix_socket_directories=''" fsync=off \
            ssl=on "ssl_ca_file='../ca.pem'" "ssl_cert_file='../server.pem'" "ssl_key_file='../server.key'" \
            >>data/postgresql.conf
        ./ctl start || { cat log >&2 && exit 1; }
    )
}

stop_postgres() {
    if [[ -e $POSTGRES_FOLDER/data/postmaster.pid ]]; then
        "$POSTGRES_FOLDER/ctl" stop --mode=immediate || true
    fi
    rm -rf "$POSTGRES_FOLDER"
}
