"""A scratch home with a daemon, and a stand-in agent that runs in a real pane."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

BUILT = Path(__file__).resolve().parents[3] / "target/debug"
PROGRAMS = Path(os.environ.get("HEADSUP_PROGRAMS") or BUILT).resolve()
PATIENCE = 40
NO_BREAK = "\u00a0"

# It draws Claude Code's prompt, records each byte that it is typed, and starts a turn at Enter.
AGENT = r"""#!/bin/sh
stty raw -echo
draw() {
    printf '\033[?2004h\033[H\033[Jthe screen of %s\r\n──\r\n❯\302\240%s\r\n──' "$name" "$1"
}
name=$1
draw ''
echo $$ > "$HOME/$name.pid"
while key=$(dd bs=1 count=1 2>/dev/null | tee -a "$HOME/$name.typed" | od -An -tx1) && [ "$key" ]
do
    case $key in
        *0d) draw ''; echo '{"hook_event_name":"UserPromptSubmit"}' | CLAUDE_PID=$$ headsup-hook ;;
        *) draw draft ;;
    esac
done
"""


def environment_of(pid: int | str) -> dict[str, str]:
    pairs = Path(f"/proc/{pid}/environ").read_bytes().decode(errors="replace").split("\0")
    return dict(pair.split("=", 1) for pair in pairs if "=" in pair)


def until(look: Callable[[], object], expected: object = True) -> None:
    deadline = time.monotonic() + PATIENCE
    while (found := look()) != expected:
        if time.monotonic() > deadline:
            raise AssertionError(f"expected {expected!r}, but it stays {found!r}")
        time.sleep(0.1)


class Scratch(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(
            self.enterContext(tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True))
        )
        self.addCleanup(self.end_all)
        self.children: list[subprocess.Popen[bytes]] = []
        (self.home / "run").mkdir(mode=0o700)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.home}/bin:{PROGRAMS}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "TMPDIR": str(self.home),
            "XDG_RUNTIME_DIR": f"{self.home}/run",
            "DBUS_SESSION_BUS_ADDRESS": "unix:path=/dev/null",
            "HEADSUP_TEST_SPEED": "3",
        }
        self.write("bin/agent", AGENT).chmod(0o755)
        # Hooks then start no daemon of their own.
        self.write(".local/state/headsup/stopped", "")
        self.start_daemon()

    def start_daemon(self) -> None:
        self.daemon = self.start("headsup", "daemon")
        until(lambda: (self.status()["daemon"] or {}).get("heartbeat") is not None)

    def end_all(self) -> None:
        """Servers leave their parents, so all that has this home in its environment is ended."""
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                if environment_of(pid).get("HOME") == str(self.home):
                    os.kill(int(pid), signal.SIGKILL)
        for child in self.children:
            child.kill()
            child.wait()

    def write(self, name: str, text: str) -> Path:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name: str) -> str:
        path = self.home / name
        return path.read_bytes().decode(errors="replace") if path.exists() else ""

    def start(self, *command: str, **more: str) -> "subprocess.Popen[bytes]":
        nothing = subprocess.DEVNULL
        env = self.env | more
        child = subprocess.Popen(
            command, env=env, cwd=self.home, stdin=nothing, stdout=nothing, stderr=nothing
        )
        self.children.append(child)
        return child

    def attempt(
        self, *command: str, env: dict[str, str] | None = None, text: str = ""
    ) -> tuple[int, str]:
        ran = subprocess.run(
            command,
            env=env or self.env,
            cwd=self.home,
            input=text,
            text=True,
            capture_output=True,
            timeout=PATIENCE,
        )
        return ran.returncode, (ran.stdout + ran.stderr if ran.returncode else ran.stdout).strip()

    def output(self, *command: str, env: dict[str, str] | None = None, text: str = "") -> str:
        code, printed = self.attempt(*command, env=env, text=text)
        self.assertEqual(code, 0, f"{command}: {printed}")
        return printed

    def status(self) -> dict[str, Any]:
        return dict(json.loads(self.output("headsup", "status", "--json")))

    def pid(self, agent: str) -> int:
        until(lambda: self.read(f"{agent}.pid").endswith("\n"))
        return int(self.read(f"{agent}.pid"))

    def session(self, agent: str) -> dict[str, Any]:
        return next((it for it in self.status()["sessions"] if it["pid"] == self.pid(agent)), {})

    def as_agent(self, agent: str) -> dict[str, str]:
        return environment_of(self.pid(agent)) | {"CLAUDE_PID": str(self.pid(agent))}

    def hook(self, agent: str, event: str) -> None:
        payload = {
            "hook_event_name": event,
            "session_id": agent,
            "cwd": f"{self.home}/{agent}",
            "error": "unknown",
        }
        self.output("headsup-hook", env=self.as_agent(agent), text=json.dumps(payload))
        until(lambda: bool(self.session(agent)))

    def end(self, agent: str) -> None:
        os.kill(self.pid(agent), signal.SIGKILL)

    def tmux(self, *arguments: str) -> str:
        return self.output("tmux", "-u", "-S", f"{self.home}/tmux", "-f", "/dev/null", *arguments)

    def assert_nothing_failed(self) -> None:
        lines = self.read(".local/state/headsup/headsup.log").splitlines()
        self.assertEqual([line for line in lines if "WARN" in line or "ERROR" in line], [])
