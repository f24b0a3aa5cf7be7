# shellcheck shell=bash
# Sourced. What the scripts that run a database server have in common.

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# certificate BIN FILE NAME: writes FILE.pem and FILE.key with BIN/openssl. The first one made signs the others.
certificate() {
    local signed=()
    if [[ -e ca.pem ]]; then
        signed=(-CA ca.pem -CAkey ca.key -addext "subjectAltName=DNS:$3" -addext basicConstraints=CA:FALSE)
    fi
    "$1/openssl" req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 2 \
        -subj "/CN=$3" -out "$2.pem" -keyout "$2.key" "${signed[@]}" 2>openssl.log ||
        { cat openssl.log >&2 && return 1; }
}
