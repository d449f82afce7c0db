"""One run for each agent: converse, kill everything, restore, and read the screens."""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .model import NEVER, Json, Model
from .programs import PROGRAMS

TIMEOUT_SECONDS = 120


class Run:
    def __init__(self, name: str, count: int, options: argparse.Namespace) -> None:
        self.program = PROGRAMS[name]
        self.model = Model()
        self.home = Path(tempfile.mkdtemp(prefix="restore"))
        # The first two share a window.
        self.places = ["work:0.0", "work:0.1"] + [f"work:{n}.0" for n in range(1, count - 1)]
        self.projects = [self.home / f"project{n}" for n in range(count)]
        node = Path(shutil.which("node") or "").parent
        path = f"{options.programs}:{options.tools}/{name}/node_modules/.bin:{node}:/usr/bin:/bin"
        self.variables = {
            **{name: str(self.home) for name in ("HOME", "TMPDIR", "TMUX_TMPDIR")},
            **{"PATH": path, "SHELL": "/bin/bash", "LANG": "C.UTF-8"},
            **self.program.variables(self.model.url),
        }
        # A login shell would otherwise take the machine's own PATH.
        files = {".bash_profile": f"PATH={path}\n"}
        for name, text in (files | self.program.files(self.model.url, self.projects)).items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)

    def run(self, *command: str) -> str:
        return subprocess.check_output(
            command, env=self.variables, cwd=self.home, text=True, stdin=subprocess.DEVNULL
        )

    def screen(self, place: str) -> str:
        return self.run("tmux", "capture-pane", "-pJ", "-S-", "-t", place)

    def sessions(self) -> dict[str, Json]:
        sessions = json.loads(self.run("headsup", "status", "--json"))["sessions"]
        return {Path(session["cwd"]).name: session for session in sessions}

    def until(self, what: str, place: str, is_so: Callable[[], bool]) -> None:
        deadline = time.time() + TIMEOUT_SECONDS
        while not is_so():
            if time.time() > deadline:
                raise TimeoutError(f"no {what} in {place}:\n{self.screen(place)}{self.sessions()}")
            time.sleep(0.2)

    def await_text(self, place: str, text: str) -> None:
        self.until(repr(text), place, lambda: text in self.screen(place))

    def await_state(self, index: int, state: str, detail: str | None = None) -> None:
        def is_so() -> bool:
            session = self.sessions().get(self.projects[index].name, {})
            facts = [session.get(key) for key in ("state", "detail")]
            return facts == [state, detail] and session["pane"] is not None

        self.until(f"{state} ({detail})", self.places[index], is_so)

    def type(self, place: str, text: str) -> None:
        self.run("tmux", "send-keys", "-t", place, "-l", text)
        # An Enter that follows at once is taken as part of a paste.
        time.sleep(0.8)
        self.run("tmux", "send-keys", "-t", place, "Enter")

    def say(self, place: str, word: str) -> None:
        def is_submitted() -> bool:
            # An agent that is busy starting can miss an Enter.
            time.sleep(1)
            if word not in self.model.heard:
                self.run("tmux", "send-keys", "-t", place, "Enter")
            return word in self.model.heard

        self.type(place, f"say {word} please")
        self.until("request", place, is_submitted)

    def start(self, place: str) -> None:
        self.type(place, self.program.command)
        if self.program.trust_dialog and place == self.places[0]:
            self.await_text(place, self.program.trust_dialog)
            time.sleep(1)
            self.run("tmux", "send-keys", "-t", place, "Down", "Enter")
        self.await_text(place, self.program.prompt)
        # A prompt shows a moment before it takes keys.
        time.sleep(2)

    def converse(self) -> None:
        self.run("headsup", "install", "--yes", "--no-service")
        makers = [["new-session", "-swork", "-x200", "-y50"], ["split-window", "-h"]]
        for index, (place, project) in enumerate(zip(self.places, self.projects, strict=True)):
            project.mkdir()
            maker = makers[index] if index < len(makers) else ["new-window"]
            self.run("tmux", *maker, "-d", "-c", str(project))
            self.start(place)
            self.say(place, f"word{index}")
            self.await_text(place, f"heard word{index}")
            self.await_state(index, "done")
        self.say(self.places[1], NEVER)
        self.await_state(1, "working")

    def evidence(self) -> str:
        """What explains a failure. The home is deleted afterwards."""
        panes = "#{session_name}:#{window_index}.#{pane_index} #{pane_id} #{pane_current_path}"
        parts = []
        for command in (["tmux", "list-panes", "-aF", panes], ["headsup", "recent", "--json"]):
            with suppress(subprocess.CalledProcessError):
                parts.append(self.run(*command))
        for name in ("layouts.json", "headsup.log"):
            parts += [path.read_text() for path in self.home.rglob(name)]
        return "\n".join(parts)

    def kill_everything(self) -> None:
        """Stops all first, so that nothing gets to react to the end of anything else."""
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    if f"HOME={self.home}\0".encode() in (process / "environ").read_bytes():
                        os.kill(int(process.name), number)

    def restore(self) -> str:
        heard = list(self.model.heard)
        start = time.time()
        print(self.run("headsup", "restore", "--yes"), flush=True)
        returned = time.time() - start
        for index, place in enumerate(self.places):
            self.await_text(place, f"heard word{index}")
        shown = time.time() - start
        # Long enough for whatever an agent does by itself as it starts.
        time.sleep(5)
        for index in range(len(self.places)):
            self.await_state(index, "done", "turn cut off" if index == 1 else "unread reply")
        assert self.model.heard == heard, "a prompt was submitted"
        assert "Nothing to restore" in self.run("headsup", "restore", "--yes")
        self.say(self.places[0], "more")
        self.await_state(0, "done")
        listed = json.loads(self.run("headsup", "status", "--json"))["sessions"]
        assert len(listed) == len(self.places), listed
        return f"restore took {returned:.1f} s, and all words showed after {shown:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--tools", type=Path, required=True)
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--fetch", action="store_true")
    parser.add_argument("--sessions", type=int, default=3)
    parser.add_argument("agents", nargs="*", default=list(PROGRAMS))
    options = parser.parse_args()
    for name in options.agents:
        folder = options.tools / name
        if options.fetch:
            if not folder.exists():
                subprocess.check_call(
                    ["npm", "install", "--prefix", folder, PROGRAMS[name].package]
                )
            continue
        if len(Path("/proc/self/net/route").read_text().splitlines()) > 1:
            sys.exit("the agents may run only with no network; use restore.sh")
        run = Run(name, options.sessions, options)
        try:
            run.converse()
            # What a resume needs is on disk within this time.
            time.sleep(2)
            run.kill_everything()
            print(
                f"{run.program.package}, {options.sessions} sessions: {run.restore()}", flush=True
            )
        except Exception:
            print(run.evidence(), flush=True)
            raise
        finally:
            run.kill_everything()
            shutil.rmtree(run.home, ignore_errors=True)


main()
