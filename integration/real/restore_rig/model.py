"""A model that speaks each agent's protocol. To `say WORD` it replies `heard WORD`."""

import json
import re
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

# It never replies to this word, so the turn is still running when everything is killed.
NEVER = "forever"


def anthropic(text: str) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": text, "role": "assistant", "model": "m", "content": [], "usage": usage}
    yield {"type": "message_start", "message": {"type": "message", **message}}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def responses(text: str) -> Iterator[Json]:
    content = [{"type": "output_text", "text": text}]
    item = {"type": "message", "role": "assistant", "id": "m", "content": content}
    yield {"type": "response.created", "response": {"id": text}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": text}}


def chat(text: str) -> Iterator[Json]:
    yield {"id": text, "choices": [{"index": 0, "delta": {"role": "assistant", "content": text}}]}
    yield {"id": text, "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}


def gemini(text: str) -> Iterator[Json]:
    content = {"role": "model", "parts": [{"text": text}]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


class Model(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.heard: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Model

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        words = re.findall(r"say (\w+) please", request)
        self.server.heard += words[-1:]
        if words[-1:] == [NEVER]:
            threading.Event().wait()
        paths = {"/messages": anthropic, "/responses": responses, "/chat": chat}
        events = next((it for path, it in paths.items() if path in self.path), gemini)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(f"heard {words[-1] if words else 'nothing'}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
