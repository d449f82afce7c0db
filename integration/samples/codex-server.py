"""Usage: codex-server.py HOOK SOCKET app-server. Stands in for Codex's shared server.

A line of stdin may have a payload for the `hook` and a message to `send`. After each it prints what
the hook printed, what its clients have sent, and how many are connected.
"""

import base64
import hashlib
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from typing import Any

Message = dict[str, Any]

hook, path = sys.argv[1:3]
lock = threading.RLock()
clients: set[socket.socket] = set()
followers: set[socket.socket] = set()
pending: dict[Any, Message] = {}
received: list[Message] = []


def send(client: socket.socket, message: Message) -> None:
    body = json.dumps(message).encode()
    length = bytes([len(body)]) if len(body) < 126 else b"\x7e" + struct.pack(">H", len(body))
    try:
        client.sendall(b"\x81" + length + body)
    except OSError:
        pass


def broadcast(message: Message) -> None:
    if "id" in message:
        pending[message["id"]] = message
    elif message["method"] == "serverRequest/resolved":
        del pending[message["params"]["requestId"]]
    for client in followers:
        send(client, message)


def handle(client: socket.socket, message: Message) -> None:
    received.append(message)
    if message.get("method") == "thread/resume":
        followers.add(client)
        for request in pending.values():
            send(client, request)
    elif "result" in message and message["id"] in pending:
        broadcast({"method": "serverRequest/resolved", "params": {"requestId": message["id"]}})


def serve(client: socket.socket) -> None:
    clients.add(client)
    stream = client.makefile("rb")
    try:
        while line := stream.readline().strip():
            if line.lower().startswith(b"sec-websocket-key"):
                key = line.split()[1] + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
                accept = base64.b64encode(hashlib.sha1(key).digest())
                client.sendall(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
                client.sendall(b"Sec-WebSocket-Accept: " + accept + b"\r\n\r\n")
        while head := stream.read(2):
            length = head[1] & 127
            if length == 126:
                (length,) = struct.unpack(">H", stream.read(2))
            mask = stream.read(4)
            body = bytes(byte ^ mask[index % 4] for index, byte in enumerate(stream.read(length)))
            with lock:
                handle(client, json.loads(body))
    except OSError:
        pass
    with lock:
        followers.discard(client)
        clients.discard(client)


def listen(listener: socket.socket) -> None:
    while True:
        threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()


os.makedirs(os.path.dirname(path), exist_ok=True)
listener = socket.create_server(path, family=socket.AF_UNIX)
threading.Thread(target=listen, args=[listener], daemon=True).start()
for line in sys.stdin:
    step, printed = json.loads(line), ""
    if "hook" in step:
        command, payload = [hook, "--agent", "codex"], json.dumps(step["hook"])
        printed = subprocess.check_output(command, input=payload, text=True, timeout=10)
    with lock:
        if "send" in step:
            broadcast(step["send"])
        print(
            json.dumps({"printed": printed, "received": received, "clients": len(clients)}),
            flush=True,
        )
