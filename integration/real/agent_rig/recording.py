"""Collects what an agent gives its hooks and writes to disk, and saves what the tests read."""

import json
import re
import threading
import time
from pathlib import Path
from typing import Any

from .model import Json
from .programs import Program

# Stands where headsup's hook would. It copies the histories too, since what a hook's record means
# depends on how long they were at that moment.
HOOK = """#!/bin/sh
note={notes}/$(date +%s.%N)
mkdir "$note" && cat >"$note/payload" && env >"$note/variables"
(cd "$HOME" && cp --parents {histories} "$note" 2>/dev/null)
exec {hook} "$@" <"$note/payload"
"""

KEPT_VARIABLES = ("COPILOT_CLI=", "COPILOT_HOOK_EVENT")
# Kept with all that is in them.
WHOLE = {"tool_input", "toolArgs"}
KEPT_KEYS = WHOLE | set(
    """
    hook_event_name session_id sessionId transcript_path history cwd agent_id agentId parentAgentId
    source reason trigger notification_type tool_name toolName message error error_details status
    last_assistant_message background_tasks source_kind source_id kind title dialog unattended
    type subtype id uuid timestamp time data context content usage model errorType executionMode
    compactionTokensUsed inputTokens outputTokens cacheReadTokens cacheWriteTokens provenance parts
    text systemPayload uiEvent event.name event.timestamp response_id input_token_count customTitle
    output_token_count cached_content_token_count thoughts_token_count total_token_count titleSource
    input origin inputOther output inputCacheRead inputCacheCreation code info taskId event part
    requestId submitted_prompt titleKind role errorMessage cacheRead cacheWrite
    """.split()
)
KEPT_YAML = ("name:", "user_named:")


def trimmed(value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, dict):
        kept = {key: it for key, it in value.items() if key in KEPT_KEYS}
        return {key: it if key in WHOLE else trimmed(it) for key, it in kept.items()}
    if isinstance(value, list):
        return [trimmed(it) for it in value]
    return value[:200] if isinstance(value, str) else value


def line_type(line: Json) -> str:
    message = line.get("message", {}) if line["type"] == "message" else {}
    detail = line.get("subtype") or message.get("role") or line.get("event", {}).get("type")
    return f"{line['type']}/{detail}" if detail else line["type"]


class Recording:
    def __init__(self, program: Program, home: Path, notes: Path) -> None:
        self.program, self.home, self.notes = program, home, notes
        self.started = time.time()
        self.events: list[tuple[float, Json]] = []
        self.is_over = threading.Event()
        threading.Thread(target=self.watch, daemon=True).start()

    def note(self, kind: str, **fields: object) -> None:
        self.events.append((time.time(), {"kind": kind, **fields}))

    def files_in(self, folder: Path) -> list[Path]:
        return [path for pattern in self.program.histories for path in folder.glob(pattern)]

    def copy_of(self, path: Path, folder: Path) -> Json:
        text = path.read_text(errors="replace")
        return {"kind": "copy", "file": str(path.relative_to(folder)), "text": text}

    def watch(self) -> None:
        stamps: dict[Path, int] = {}
        while not self.is_over.wait(0.03):
            for path in self.files_in(self.home):
                try:
                    stamp = path.stat().st_mtime_ns
                    if stamps.get(path) != stamp:
                        stamps[path] = stamp
                        self.events.append((time.time(), self.copy_of(path, self.home)))
                except FileNotFoundError:
                    continue

    def hooks(self) -> list[tuple[float, Json]]:
        events: list[tuple[float, Json]] = []
        for note in self.notes.iterdir():
            at = float(note.name)
            lines = (note / "variables").read_text().splitlines()
            env = dict(line.split("=", 1) for line in lines if line.startswith(KEPT_VARIABLES))
            payload = trimmed(json.loads((note / "payload").read_text()))
            events += [(at, self.copy_of(path, note)) for path in self.files_in(note)]
            events.append((at, {"kind": "hook", "payload": payload, "env": env}))
        return events

    def changes(self, file: str, before: str, after: str) -> list[Json]:
        if not file.endswith(".jsonl"):
            texts = [self.document(file, text) for text in (before, after)]
            is_new = texts[1] and texts[0] != texts[1]
            return [{"kind": "document", "file": file, "text": texts[1]}] if is_new else []
        old, new = self.lines(before), self.lines(after)
        same = next((at for at, line in enumerate(old) if new[at : at + 1] != [line]), len(old))
        cut: list[Json] = [{"kind": "cut", "file": file, "lines": same}] if same < len(old) else []
        return cut + [{"kind": "transcript", "file": file, "line": line} for line in new[same:]]

    def lines(self, text: str) -> list[Json]:
        lines = map(json.loads, text.split("\n")[:-1])
        return [trimmed(it) for it in lines if re.fullmatch(self.program.line_types, line_type(it))]

    def document(self, file: str, text: str) -> str:
        if file.endswith(".json") and text:
            return json.dumps(trimmed(json.loads(text)))
        return "".join(line for line in text.splitlines(True) if line.startswith(KEPT_YAML))

    def save(self, path: Path) -> None:
        texts: dict[str, str] = {}
        saved = []
        for at, event in sorted(self.events + self.hooks(), key=lambda event: event[0]):
            events = [event]
            if event["kind"] == "copy":
                before = texts.get(event["file"], "")
                # A hook's copy can be a little older than the watcher's last.
                if before.startswith(event["text"]):
                    continue
                texts[event["file"]] = event["text"]
                events = self.changes(event["file"], before, event["text"])
            saved += [{"t_ms": max(0, round((at - self.started) * 1000)), **it} for it in events]
        text = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in saved)
        # Agents name a project's folder after its path.
        dashed = re.sub(r"\W|_", "-", str(self.home))
        path.parent.mkdir(exist_ok=True)
        path.write_text(text.replace(str(self.home), "/home/dev").replace(dashed, "-home-dev"))
