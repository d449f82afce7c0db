"""One agent in one tmux pane, in a scratch home with headsup installed."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from .model import Json, Model, Reply
from .programs import Program
from .recording import HOOK, Recording

# The screen must show a state for this long, and headsup must then show it too.
HOLD_SECONDS = 1.5
TIMEOUT_SECONDS = 45


class Rig:
    def __init__(self, program: Program, tools: Path, programs: Path) -> None:
        self.program = program
        self.scratch = Path(tempfile.mkdtemp(prefix="rig"))
        self.home, self.bin = self.scratch / "home", self.scratch / "bin"
        self.project, notes = self.home / "project", self.scratch / "notes"
        for folder in (self.project, self.bin, notes):
            folder.mkdir(parents=True)
        self.model = Model()
        node = Path(shutil.which("node") or "").parent
        agent = tools / program.name / "node_modules/.bin"
        self.variables = {
            "HOME": str(self.home),
            "TMPDIR": str(self.scratch),
            "TMUX_TMPDIR": str(self.scratch),
            "PATH": f"{self.bin}:{agent}:{node}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            **program.variables(self.model.url),
        }
        for name, text in program.files(self.model.url).items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)
        for name in ("headsup", "headsup-statusline", "headsup-hook"):
            shutil.copy(programs / name, self.bin)
        hook = (self.bin / "headsup-hook").replace(self.bin / "real-hook")
        script = HOOK.format(notes=notes, histories=" ".join(program.histories), hook=hook)
        (self.bin / "headsup-hook").write_text(script)
        (self.bin / "headsup-hook").chmod(0o755)
        self.run("git", "init", "--quiet", "--initial-branch", "topic")
        self.run("headsup", "install", "--no-service")
        self.tmux("new-session", "-d", "-x", "120", "-y", "50", "bash --norc --noprofile")
        self.recording = Recording(program, self.home, notes)
        self.recording.note("start", version=program.version)
        self.checks = 0
        self.faults: list[str] = []
        self.unlisted = 0
        self.prompts = 0
        self.is_wired = True

    def close(self) -> None:
        self.recording.is_over.set()
        self.tmux("kill-server")
        self.run("headsup", "stop")
        self.model.shutdown()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def run(self, *command: str) -> str:
        return subprocess.check_output(
            command,
            env=self.variables,
            cwd=self.project,
            text=True,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def tmux(self, *arguments: str) -> str:
        return self.run("tmux", "-u", "-f", "/dev/null", *arguments)

    def headsup(self, *arguments: str) -> Json:
        return json.loads(self.run("headsup", *arguments, "--json"))

    def press(self, *keys: str) -> None:
        for key in keys:
            self.tmux("send-keys", key)
            time.sleep(0.3)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", text)
        # An Enter that follows at once is taken as part of a paste.
        time.sleep(0.8)
        self.press("Enter")

    def launch(self, command: str) -> None:
        self.type(f"clear; {command}")
        self.until(lambda: self.screen_state() in ("dialog", "free"))
        if self.program.asks_to_trust and self.screen_state() == "dialog":
            self.press("Enter")

    def start(self) -> None:
        self.launch(self.program.name)
        self.expect("idle")

    def script(self, *replies: Reply) -> str:
        """A new prompt, to which the model gives these replies."""
        prompt = f"task {len(self.model.scripts) + 1} please"
        self.model.scripts[prompt] = replies
        return prompt

    def submit(self, *replies: Reply) -> None:
        self.prompts += 1
        self.type(self.script(*replies))

    def release(self) -> None:
        self.until(lambda: bool(self.model.held))
        self.model.release()

    def foreground_group(self) -> int | None:
        shell = self.tmux("display", "-p", "#{pane_pid}").strip()
        group = Path(f"/proc/{shell}/stat").read_text().rpartition(")")[2].split()[5]
        return None if group == shell else int(group)

    def kill(self) -> None:
        group = self.foreground_group()
        assert group
        os.killpg(group, signal.SIGKILL)
        self.expect("ended")
        self.type("reset")

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def screen_state(self) -> str:
        if self.foreground_group() is None:
            return "ended"
        screen, program = self.screen(), self.program
        patterns = {"dialog": program.dialog, "busy": program.busy, "free": program.free}
        return next((name for name, it in patterns.items() if re.search(it, screen)), "starting")

    def until(self, is_so: Callable[[], bool], hold: float = 0.5) -> float:
        """Waits until `is_so` has held for `hold` seconds on end. Returns when that began."""
        deadline, since = time.time() + TIMEOUT_SECONDS, None
        while since is None or time.time() - since < hold:
            if time.time() > deadline:
                raise TimeoutError(f"the screen is {self.screen_state()}:\n{self.screen()}")
            since = (since or time.time()) if is_so() else None
            time.sleep(0.1)
        return since

    def expect(self, state: str, text: str = "", asks: str = "") -> None:
        """Waits for the screen to prove `state`. `text` tells a reply from an error."""
        shown = {"working": "busy", "needs_input": "dialog", "ended": "ended"}.get(state, "free")
        since = self.until(
            lambda: self.screen_state() == shown and text in self.screen(), HOLD_SECONDS
        )
        if state == "ended":
            self.recording.note("exit")
        held = 0 if state == "ended" else round((time.time() - since) * 1000)
        self.recording.note("expect", state=state, held_ms=held, **({"asks": asks} if asks else {}))
        if not self.is_wired:
            return
        states = [session["state"] for session in self.sessions()]
        # Some agents run no hook before the first prompt of a conversation.
        if state == "idle" and not states:
            self.checks += 1
            self.unlisted += 1
            return
        self.check(f"{state} {text}", states, [] if state == "ended" else [state])
        if asks or (text and state in ("done", "error")):
            texts = [item["text"] for item in self.headsup("inbox")["items"]]
            if not any((asks or text) in it for it in texts):
                self.faults.append(f"the inbox has {texts}, without {asks or text!r}")

    def sessions(self) -> list[Json]:
        return [it for it in self.headsup("status")["sessions"] if not it["unattended"]]

    def check(self, what: str, actual: object, expected: object) -> None:
        self.checks += 1
        if actual != expected:
            self.faults.append(f"check {self.checks}, {what}: {actual}, not {expected}")
