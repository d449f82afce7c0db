"""A model server that speaks OpenAI's chat completions and replies from a script."""

import itertools
import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

# Every reply costs the same, so a history's true total follows from the replies served.
TOKENS_A_REPLY = 1050
USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 50,
    "total_tokens": TOKENS_A_REPLY,
    "prompt_tokens_details": {"cached_tokens": 300},
    "completion_tokens_details": {"reasoning_tokens": 10},
}


@dataclass
class Reply:
    text: str = ""
    # Each tool's name, with its arguments.
    calls: list[tuple[str, Json]] = field(default_factory=list)
    status: int = 200
    # It is not sent until `Model.release`, so that a scenario can look at a running turn.
    is_held: bool = False


class Model(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts: dict[str, tuple[Reply, ...]] = {}
        self.numbers = itertools.count(1)
        self.served = 0
        self.held: list[threading.Event] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def release(self) -> None:
        while self.held:
            self.held.pop().set()

    def forget_held(self) -> None:
        """For requests that the agent has given up, which then count as never served."""
        self.held.clear()

    def reply_to(self, request: Json) -> Reply:
        """The script of the latest prompt, at the step that the conversation has reached."""
        step = 0
        for message in reversed(request["messages"] if request.get("tools") else []):
            text = json.dumps(message.get("content"))
            cues = [cue for cue in self.scripts if message["role"] == "user" and cue in text]
            if cues:
                script = self.scripts[max(cues, key=text.rindex)]
                return script[step] if step < len(script) else Reply("Nothing more.")
            step += message["role"] == "assistant"
        # A request of the agent's own, as for a title or a summary.
        return Reply("Scripted title")


class Handler(BaseHTTPRequestHandler):
    server: Model

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.reply_to(request)
        if reply.is_held:
            released = threading.Event()
            self.server.held.append(released)
            released.wait()
        # The agent hangs up when the user interrupts it.
        with suppress(OSError):
            if reply.status == 200:
                self.complete(reply, request)
            else:
                error = {"error": {"message": "Scripted failure", "type": "invalid_request_error"}}
                self.send(reply.status, "application/json", json.dumps(error))

    def complete(self, reply: Reply, request: Json) -> None:
        number = next(self.server.numbers)
        message: Json = {"role": "assistant", "content": reply.text}
        for index, (name, arguments) in enumerate(reply.calls):
            call = {"index": index, "id": f"call_{number}_{index}", "type": "function"}
            function = {"name": name, "arguments": json.dumps(arguments)}
            message.setdefault("tool_calls", []).append({**call, "function": function})
        head = {"id": f"reply-{number}", "created": int(time.time()), "model": request["model"]}
        end = {"index": 0, "finish_reason": "tool_calls" if reply.calls else "stop"}
        if request.get("stream"):
            head["object"] = "chat.completion.chunk"
            chunks = [
                {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
                {**head, "choices": [{**end, "delta": {}}], "usage": USAGE},
            ]
            events = [*map(json.dumps, chunks), "[DONE]"]
            self.send(200, "text/event-stream", "".join(f"data: {it}\n\n" for it in events))
        else:
            whole = {**head, "choices": [{**end, "message": message}], "usage": USAGE}
            self.send(200, "application/json", json.dumps(whole))
        self.server.served += 1

    def send(self, status: int, kind: str, body: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())
