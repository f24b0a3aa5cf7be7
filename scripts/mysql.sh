# shellcheck shell=bash
# Sourced, after cache.sh. Runs MySQL and MariaDB on loopback for as long as the script does.
source scripts/servers.sh
MYSQL_FOLDER=

# start_mysql: starts both servers in a temporary folder, which it exports as MYSQL_FOLDER. That holds
#   ca.pem           which signed the servers' certificate for `localhost`, and `client.pem` with `client.key`
#   password         of the user `admin`, who may do everything
#   mysql, mariadb   a server's folder, with its `port`, and `ctl`, as in `ctl start [OPTION...]` and `ctl stop [SIGNAL]`
# Trap EXIT with stop_mysql first.
start_mysql() {
    local mysql mariadb share
    mysql=$(cached conda_packages mysql-server=9.6.0)
    # conda-forge has no MariaDB server, so its version is the distribution's.
    mariadb=$(cached debian_packages mariadb-server-core)/usr
    share=$(dirname "$mariadb"/share/*/english)
    MYSQL_FOLDER=$(mktemp -d /tmp/connectors-mysql.XXXXXX)
    export MYSQL_FOLDER

    (
        cd "$MYSQL_FOLDER" || exit
        certificate "$mysql/bin" ca test-ca
        certificate "$mysql/bin" server localhost
        certificate "$mysql/bin" client certified
        "$mysql/bin/openssl" rand -hex 12 >password
        printf '%s\n' "CREATE USER IF NOT EXISTS admin@'127.0.0.1' IDENTIFIED BY '$(<password)';" \
            "GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;" >init.sql

        mysql_control mysql "$mysql/bin/mysqld" --no-defaults --innodb-redo-log-capacity=32M \
            --mysqlx=OFF --skip-log-bin --auto-generate-certs=OFF
        mysql/ctl run --initialize-insecure
        mysql/ctl start

        mysql_control mariadb env "LD_LIBRARY_PATH=$mariadb/lib/$(uname -m)-linux-gnu" \
            "$mariadb/sbin/mariadbd" --no-defaults --innodb-log-file-size=32M "--lc-messages-dir=$share"
        printf '%s;\n' "CREATE DATABASE mysql" "USE mysql" "SET @auth_root_socket = NULL" |
            cat - "$share"/*_system_tables.sql "$share"/*_system_tables_data.sql | mariadb/ctl run --bootstrap
        mariadb/ctl start
    )
}

stop_mysql() {
    local ctl
    [[ -n $MYSQL_FOLDER ]] || return 0
    for ctl in "$MYSQL_FOLDER"/*/ctl; do
        [[ ! -x $ctl ]] || "$ctl" stop KILL
    done
    rm -rf "$MYSQL_FOLDER"
}

# mysql_control FOLDER COMMAND...: writes FOLDER/ctl. The zone and the mode are ones that a client must not rely on.
mysql_control() {
    mkdir -p "$1/data"
    free_port >"$1/port"
    printf '#!/usr/bin/env bash\nserver=(%s)\n' "$(printf '%q ' "${@:2}")" >"$1/ctl"
    cat >>"$1/ctl" <<'CTL'
cd "$(dirname "$0")" || exit
server+=("--user=$(id -un)" "--datadir=$PWD/data" "--tmpdir=$PWD" "--socket=$PWD/socket" "--pid-file=$PWD/pid"
    --bind-address=127.0.0.1 --skip-name-resolve --performance-schema=OFF --innodb-buffer-pool-size=128M
    --innodb-flush-log-at-trx-commit=0 --innodb-flush-method=nosync --innodb-doublewrite=OFF
    --innodb-file-per-table=OFF --innodb-use-native-aio=OFF --character-set-server=utf8mb4)
case $1 in
run) "${server[@]}" "${@:2}" >log 2>&1 || { cat log >&2 && exit 1; } ;;
start)
    : >log
    "${server[@]}" "--port=$(<port)" "--init-file=$PWD/../init.sql" --default-time-zone=+05:30 --sql-mode= \
        "--ssl-ca=$PWD/../ca.pem" "--ssl-cert=$PWD/../server.pem" "--ssl-key=$PWD/../server.key" \
        --log-output=TABLE --slow-query-log --long-query-time=0 "${@:2}" </dev/null >>log 2>&1 &
    echo $! >started
    until grep -q 'ready for connections' log; do
        kill -0 $! 2>/dev/null || { cat log >&2 && exit 1; }
        sleep 0.1
    done
    ;;
stop)
    [[ -e started ]] || exit 0
    kill "-${2:-TERM}" "$(<started)" 2>/dev/null
    while grep -qs . "/proc/$(<started)"/task/*/cmdline; do sleep 0.1; done
    rm -f started socket.lock
    ;;
esac
CTL
    chmod +x "$1/ctl"
}
