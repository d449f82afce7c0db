"""Zellij, attached in a tmux pane, which lets a test read its screen and press its keys."""

import json
import os
import urllib.error
import urllib.request
from typing import Any

from scratch import NO_BREAK, PATIENCE, Scratch, until
from websockets.sync.client import connect

CONFIG = "show_startup_tips false\nshow_release_notes false\nsession_serialization false\n"
BLUE, ORANGE, RED = (dot + NO_BREAK for dot in "🔵🟠🔴")

# It has one turn of the conversation that its second argument names.
CLAUDE = r"""#!/bin/sh
echo "$1 $PWD" > "$HOME/$2.started"
echo $$ > "$HOME/$2.pid"
history=$HOME/.claude/projects/p/$2.jsonl
mkdir -p "${history%/*}" && echo turn >> "$history"
for event in SessionStart UserPromptSubmit Stop; do
    printf '{"hook_event_name":"%s","session_id":"%s","transcript_path":"%s","cwd":"%s"}' \
        $event "$2" "$history" "$PWD" | CLAUDE_PID=$$ headsup-hook
done
read -r line
"""


class Session(Scratch):
    """`api` and `docs` share the tab `mine`, and `web` has the second tab and the focus."""

    variable = "ZELLIJ"

    def setUp(self) -> None:
        super().setUp()
        self.name = "main"
        (self.home / "bin/zellij").symlink_to(os.environ[self.variable])
        self.write(".config/zellij/config.kdl", CONFIG)
        self.attach("main")
        self.action("rename-tab", "mine")
        self.type_in("agent api")
        self.pid("api")
        self.open("docs", "new-pane", "--direction", "right")
        self.open("web", "new-tab")

    def attach(self, name: str) -> None:
        self.tmux(
            "new",
            "-d",
            "-s",
            name,
            "-x",
            "120",
            "-y",
            "30",
            f"zellij attach --create {name}; exec sleep 3600",
        )
        # Zellij 0.45.1 panics if a command connects and leaves before its session is set up.
        until(lambda: "Tab #1" in self.tmux("capture-pane", "-p", "-t", f"{name}:"))
        listing = ["timeout", "6", "zellij", "--session", name, "action", "list-clients"]
        until(lambda: "terminal_" in self.attempt(*listing)[1])

    def open(self, agent: str, *action: str, line: str = "") -> None:
        before = self.focused()
        self.action(*action)
        until(lambda: self.focused() not in [before, ""])
        self.type_in(line or f"agent {agent}")
        self.pid(agent)

    def type_in(self, line: str) -> None:
        self.action("write-chars", line + "\r")

    def action(self, *arguments: str) -> str:
        """On a busy machine, Zellij's own command now and then gets no answer."""
        command = ["timeout", "6", "zellij", "--session", self.name, "action", *arguments]
        is_query = arguments[0].startswith(("list-", "query-", "dump-"))
        for _ in range(5):
            printed = self.attempt(*command)[1]
            if printed or not is_query:
                break
        return printed

    def focused(self) -> str:
        return "".join(line.split()[1] for line in self.action("list-clients").splitlines()[1:2])

    def tabs(self) -> list[str]:
        return self.action("query-tab-names").splitlines()

    def outer_state(self, name: str = "main") -> str:
        return self.tmux("display", "-p", "-t", f"{name}:", "#{@headsup_state}")

    def check_focus_and_the_outer_terminal(self) -> None:
        self.attach("other")
        self.hook("docs", "UserPromptSubmit")
        until(self.outer_state, "working")
        self.hook("api", "StopFailure")
        until(self.outer_state, "error")
        self.assertEqual(self.outer_state("other"), "")
        panes = [(self.session(it)["terminal"], self.session(it)["pane"]) for it in ["api", "docs"]]
        self.assertEqual(panes, [("zellij", "0"), ("zellij", "1")])

        self.output("headsup", "next")
        self.assertEqual(self.focused(), "terminal_0")
        until(lambda: "🔴 Claude · api" in self.tmux("capture-pane", "-p", "-t", "main:"))
        self.output("headsup", "focus", "docs")
        self.assertEqual(self.focused(), "terminal_1")

        self.tmux("send-keys", "-t", "main:", "C-o")
        until(lambda: "etach" in self.tmux("capture-pane", "-p", "-t", "main:"))
        self.tmux("send-keys", "-t", "main:", "d")
        until(self.outer_state, "")
        self.assertIn("zellij attach main", self.output("headsup", "focus", "api"))
        self.assert_nothing_failed()


class Zellij(Session):
    def test_focus_and_the_outer_terminal(self) -> None:
        self.check_focus_and_the_outer_terminal()

    def test_focus_on_the_pane_that_has_it(self) -> None:
        self.hook("web", "PermissionRequest")
        self.output("headsup", "focus", "web")
        self.assertEqual(self.focused(), "terminal_2")

    def test_tab_names(self) -> None:
        self.hook("api", "UserPromptSubmit")
        self.hook("web", "PermissionRequest")
        until(self.tabs, [BLUE + "mine", ORANGE + "Tab #2"])
        self.hook("docs", "StopFailure")
        until(self.tabs, [RED + "mine", ORANGE + "Tab #2"])
        self.assertEqual(self.focused(), "terminal_2")

        self.action("rename-tab", "🔵 my own")
        until(self.tabs, [RED + "mine", ORANGE + "🔵 my own"])
        self.action("rename-session", "renamed")
        self.name = "renamed"
        self.end("docs")
        until(self.tabs, [BLUE + "mine", ORANGE + "🔵 my own"])

        self.daemon.kill()
        self.daemon.wait()
        self.end("api")
        self.start_daemon()
        until(self.tabs, ["mine", ORANGE + "🔵 my own"])
        self.output("headsup", "stop")
        until(self.tabs, ["mine", "🔵 my own"])
        self.assert_nothing_failed()

    def test_a_key_in_a_waiting_pane_is_a_look(self) -> None:
        for agent in ["api", "web"]:
            self.hook(agent, "StopFailure")
        until(self.tabs, [RED + "mine", RED + "Tab #2"])
        self.assertFalse(self.session("web")["seen"])
        until(lambda: self.tmux("send-keys", "-t", "main:", "x") or self.session("web")["seen"])
        self.assertFalse(self.session("api")["seen"])

    def test_send(self) -> None:
        self.hook("api", "SessionStart")
        self.output("headsup", "send", "api", "-a $b\nc")
        self.assertEqual(self.read("api.typed"), "\x1b[200~-a $b\x1b[201~\x1b[200~\nc\x1b[201~\r")
        self.assertEqual(
            [self.read("docs.typed"), self.read("web.typed"), self.focused()],
            ["", "", "terminal_2"],
        )
        self.hook("web", "SessionStart")
        self.action("write-chars", "x")
        until(lambda: "draft" in self.action("dump-screen"))
        self.assertIn("a draft", self.attempt("headsup", "send", "web", "hi")[1])

    def test_diagnose(self) -> None:
        self.assertIn(
            "zellij has taken a colour",
            self.attempt("headsup", "diagnose", env=self.as_agent("api"))[1],
        )

    def test_preview(self) -> None:
        self.hook("api", "SessionStart")
        self.tmux("new", "-d", "-s", "top", "-x", "120", "-y", "40", "headsup top")
        until(lambda: "the screen of api" in self.tmux("capture-pane", "-p", "-t", "top:"))

    def test_dashboard(self) -> None:
        self.hook("api", "UserPromptSubmit")
        until(self.tabs, [BLUE + "mine", "Tab #2"])
        address, token = self.output("headsup", "dashboard", "--no-open", "--port", "0").split(
            "/?token="
        )

        def post(path: str, body: object) -> None:
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            request = urllib.request.Request(address + path, json.dumps(body).encode(), headers)
            try:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
            except urllib.error.HTTPError as refusal:
                self.fail(refusal.read().decode())

        page = self.enterContext(
            connect(f"{address.replace('http', 'ws')}/ws?token={token}", proxy=None)
        )
        page.send(json.dumps({"screens": True}))

        def next_with(text: str) -> dict[str, Any]:
            while text not in (message := str(page.recv(PATIENCE))):
                pass
            return dict(json.loads(message))

        [window] = next_with("Tab #2")["windows"]
        self.assertEqual(
            [window["name"], *(tab["name"] for tab in window["tabs"])], ["main", "mine", "Tab #2"]
        )
        next_with("the screen of docs")
        post("/page/rename", {"key": window["tabs"][0]["key"], "name": "-new"})
        post("/page/new-tab", {"window": window["key"], "preset": "grid"})
        until(self.tabs, [BLUE + "-new", "Tab #2", "Tab #3"])
        self.assertEqual(
            sorted(self.corners(2)), [(False, False), (False, True), (True, False), (True, True)]
        )

    def test_restore(self) -> None:
        self.write("bin/claude", CLAUDE).chmod(0o755)
        for name, action in [
            ("a", ["new-tab", "--name", "shop"]),
            ("b", ["new-pane", "-d", "down"]),
        ]:
            (self.home / name).mkdir()
            self.open(name, *action, line=f"cd ~/{name}; claude --new {name}")
        state = ".local/state/headsup/"
        until(lambda: self.read(state + "layouts.json").count('"shop"'), 2)
        until(lambda: self.read(state + "sessions.json").count('"done"') >= 2)
        self.end_all()

        self.start_daemon()
        self.attach("main")
        self.output("headsup", "restore", "--yes")
        until(
            lambda: [self.read(f"{it}.started") for it in "ab"],
            [f"--resume {self.home}/{it}\n" for it in "ab"],
        )
        self.assertEqual([name.split(NO_BREAK)[-1] for name in self.tabs()], ["Tab #1", "shop"])
        self.assertEqual(self.corners(1), [(False, False), (False, True)])

    def corners(self, tab: int) -> list[tuple[bool, bool]]:
        """For each pane of the tab, whether it is at the right, and whether at the bottom."""
        panes: Any = json.loads(self.action("list-panes", "--json"))
        own = [it for it in panes if it["tab_position"] == tab and not it["is_plugin"]]
        return [(it["pane_x"] > 0, it["pane_y"] > 1) for it in own]


class OldZellij(Session):
    variable = "OLD_ZELLIJ"

    def test_focus_and_the_outer_terminal(self) -> None:
        self.check_focus_and_the_outer_terminal()

    def test_what_it_cannot_do_is_said(self) -> None:
        self.hook("api", "SessionStart")
        self.assertIn("0.44 or later", self.attempt("headsup", "send", "api", "hi")[1])
        self.assertIn(
            "0.44 or later", self.attempt("headsup", "diagnose", env=self.as_agent("api"))[1]
        )
        self.assertEqual([self.read("api.typed"), self.tabs()], ["", ["mine", "Tab #2"]])
