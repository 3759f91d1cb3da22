"""`_relay.py PORT SECRET_FILE`: joins crewlab's pipes to a copy that `_copies` serves.

It runs alone, without the package. What follows a zero byte is a refusal, for standard error.
"""

import os
import socket
import sys
import threading

_CHUNK_BYTES = 1 << 16


def _forward(connection: socket.socket) -> None:
    while requests := os.read(0, _CHUNK_BYTES):
        connection.sendall(requests)
    connection.shutdown(socket.SHUT_WR)


def _main(port: str, secret_file: str) -> int:
    connection = socket.create_connection(("127.0.0.1", int(port)))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with open(secret_file, "rb") as secret:
        connection.sendall(secret.read())
    threading.Thread(target=_forward, args=(connection,), daemon=True).start()
    while data := connection.recv(_CHUNK_BYTES):
        replies, is_refused, why = data.partition(b"\0")
        sys.stdout.buffer.write(replies)
        sys.stdout.buffer.flush()
        if is_refused:
            sys.stderr.buffer.write(why + connection.makefile("rb").read())
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
