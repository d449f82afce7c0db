"""Terminals with windows of their own, on X11 under Openbox."""

import subprocess

from scratch import Scratch, until

WAIT = "; exec sleep 3600"


class X11(Scratch):
    def setUp(self) -> None:
        super().setUp()
        # The daemon runs already, so it has to learn the desktop from each session.
        self.env["DISPLAY"] = ":" + self.first_line("Xvfb", "-displayfd", "1", "-nolisten", "tcp")
        self.env |= {"NO_AT_BRIDGE": "1", "GSETTINGS_BACKEND": "keyfile", "GTK_USE_PORTAL": "0"}
        self.env["DBUS_SESSION_BUS_ADDRESS"] = self.first_line(
            "dbus-daemon", "--session", "--print-address"
        )
        # Alacritty would give its shells the user's real home.
        self.at_home = ["-e", "env", f"HOME={self.home}"]
        self.start("openbox")
        until(lambda: self.attempt("wmctrl", "-m")[0], 0)

    def first_line(self, *command: str) -> str:
        child = subprocess.Popen(
            command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.children.append(child)
        assert child.stdout
        return self.enterContext(child.stdout).readline().decode().strip()

    def front(self) -> str:
        return self.attempt("xdotool", "getactivewindow", "getwindowname")[1]

    def titles(self) -> str:
        return self.attempt("wmctrl", "-l")[1]

    def cover(self) -> None:
        if "cover" not in self.titles():
            self.start("xterm", "-T", "cover", "-e", "sleep", "3600")
        until(lambda: self.attempt("wmctrl", "-a", "cover")[0] == 0 and self.front(), "cover")

    def check_two_panes(self, terminal: str, working: str, failed: str) -> None:
        """`api` and `web` run in it, and a window shows each one's title while it is in front."""
        self.hook("api", "UserPromptSubmit")
        self.hook("web", "StopFailure")
        self.assertEqual([self.session(it)["terminal"] for it in ["api", "web"]], [terminal] * 2)
        for command, title in [
            (["focus", "api"], working),
            (["next"], failed),
            (["focus", "api"], working),
        ]:
            self.cover()
            self.output("headsup", *command)
            until(lambda title=title: self.front()[: len(title)], title)  # type: ignore[misc]
        self.end("api")
        until(lambda: "🔵" in self.titles(), False)
        self.assert_nothing_failed()

    def test_alacritty(self) -> None:
        socket = f"{self.home}/alacritty"
        self.start("alacritty", "--socket", socket, *self.at_home, "sh", "-c", "agent api" + WAIT)
        self.pid("api")
        self.output(
            "alacritty", "msg", "--socket", socket, "create-window", *self.at_home, "agent", "web"
        )
        self.check_two_panes("alacritty", "🔵 Claude · api", "🔴 Claude · web")

    def test_xterm(self) -> None:
        for agent in ["api", "web"]:
            self.start("xterm", "-e", "sh", "-c", f"agent {agent}{WAIT}")
        self.check_two_panes("other", "🔵 Claude · api", "🔴 Claude · web")

    def test_gnome_terminal_tabs(self) -> None:
        self.write(
            ".config/glib-2.0/settings/keyfile",
            "[org/gnome/terminal/legacy]\nshell-integration-enabled=true\n",
        )
        self.output(
            "gnome-terminal",
            "--window",
            "-e",
            f"sh -c 'agent api{WAIT}'",
            "--tab",
            "-e",
            "agent web",
        )
        self.check_two_panes("gnome-terminal", "🔵 Claude · api", "🔴 Claude · web")

    def test_gnome_terminal_windows_without_its_search_provider(self) -> None:
        for agent in ["api", "web"]:
            self.output("gnome-terminal", "--", "sh", "-c", f"agent {agent}{WAIT}")
        self.check_two_panes("gnome-terminal", "🔵 Claude · api", "🔴 Claude · web")

    def test_konsole(self) -> None:
        tab = "title: {} ;; workdir: {} ;; command: agent {}\n"
        tabs = tab.format("50%: mine", self.home, "api") + tab.format("other", self.home, "web")
        self.start("konsole", "--tabs-from-file", str(self.write("tabs", tabs)))
        self.check_two_panes("konsole", "🔵 50%: mine", "🔴 other")
        self.assertTrue(self.front().startswith("50%: mine"), self.front())

    def test_terminals_that_were_started_from_tmux_leave_its_pane_alone(self) -> None:
        starts = {
            "alacritty": " ".join(["alacritty", *self.at_home]),
            "konsole": "konsole -e",
            "gnome-terminal": "gnome-terminal --",
        }
        line = " ".join(f"{start} agent {name} &" for name, start in starts.items())
        self.tmux("new", "-d", f"{line} exec sleep 3600")
        for name in starts:
            self.hook(name, "UserPromptSubmit")
            self.assertEqual(self.session(name)["terminal"], name)
        until(lambda: self.titles().count("🔵"), 3)
        self.assertEqual(self.tmux("display", "-p", "#{@headsup_state}"), "")

    def test_screen_in_alacritty(self) -> None:
        self.env["SCREENDIR"] = f"{self.home}/screens"
        self.write(
            ".screenrc", "startup_message off\nscreen -t one agent api\nscreen -t two agent web\n"
        )
        self.start("alacritty", *self.at_home, "screen", "-S", "main")
        self.hook("api", "PermissionRequest")
        self.hook("web", "UserPromptSubmit")
        self.cover()
        self.output("headsup", "next")
        until(self.front, "🟠 Claude · api")
        self.output("headsup", "stop")
        self.assertEqual(self.output("screen", "-S", "main", "-Q", "@number"), "0 (one)")
        self.assert_nothing_failed()
