#!/usr/bin/env python3
"""Packs the programs in a folder, and installs them by each route from a server on loopback.

    integration/releases.py target/release [ROUTE...]

Each route gets an empty home with no Rust on its PATH. It must paint a tab, survive a broken
download, and update. Needs tmux, curl, git and npm. Homebrew and binstall are played by a few
lines that follow the formula and Cargo.toml.
"""

import base64
import functools
import hashlib
import http.server
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = (ROOT / "Cargo.toml").read_text()
VERSION = re.findall(r'^version = "(.*)"', MANIFEST, re.M)[0]
NEWER = "99.0.0"
TARGET = platform.machine().replace("arm64", "aarch64") + (
    "-apple-darwin" if sys.platform == "darwin" else "-unknown-linux-musl"
)
# Nothing may reach this machine's own agent, service manager or preferences, or a compiler.
BLOCKED = "claude systemctl loginctl launchctl osascript defaults codesign cargo rustc cc"

BREW = r"""#!/bin/sh
set -eu
cd "${0%/bin/brew}"
formula=$(curl -fsS "$(cat tap)/headsup.rb")
field() { echo "$formula" | sed -n "s/^ *$1 \"\(.*\)\"/\1/p"; }
keg=Cellar/headsup/$(field version)
[ ! -d "$keg" ] || exit 0
curl -fsS -o download "$(field url)"
echo "$(field sha256)  download" | shasum -a 256 -c
old=$(readlink opt/headsup || true)
mkdir -p "$keg/bin" opt && tar -xzf download --strip-components 1 -C "$keg/bin"
ln -sfn "../$keg" opt/headsup && ln -sf "../$keg/bin/headsup" bin/headsup
[ -z "$old" ] || rm -r "opt/$old"
"""


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def parse_request(self) -> bool:
        # Times in whole seconds cannot tell two releases apart.
        is_valid = super().parse_request()
        del self.headers["If-Modified-Since"]
        return is_valid


class Server:
    """A repository's releases, and an npm registry."""

    def __init__(self, folder: Path, programs: Path) -> None:
        self.folder, self.releases = folder, folder / "releases"
        handler = functools.partial(QuietHandler, directory=str(folder))
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}"
        (folder / "npm").mkdir(parents=True)
        (folder / TARGET).symlink_to(programs)
        (folder / "notifier.exe").write_text("#!/bin/sh\n")
        for version in (VERSION, NEWER):
            pack = [str(ROOT / "packaging/pack.py"), "--compression=1", f"--version={version}"]
            pack.append(f"--windows-notifier={folder}/notifier.exe")
            where = [f"--address={self.url}/releases", f"--out={self.releases}"]
            subprocess.run([*pack, *where, folder / TARGET], check=True)

    def publish(self, version: str) -> None:
        latest = self.releases / "latest/download"
        latest.unlink()
        latest.symlink_to(f"../download/v{version}")
        for file in latest.resolve().glob("npm-*.tgz"):
            with tarfile.open(file) as archive:
                text = archive.extractfile("package/package.json")
                assert text
                package = json.load(text)
            digest = base64.b64encode(hashlib.sha512(file.read_bytes()).digest()).decode()
            url = f"{self.url}/releases/download/v{version}/{file.name}"
            package["dist"] = {"tarball": url, "integrity": f"sha512-{digest}"}
            listing = {"dist-tags": {"latest": version}, "versions": {version: package}}
            (self.folder / "npm" / package["name"]).write_text(json.dumps(package | listing))

    @contextmanager
    def damaged(self, version: str) -> Iterator[None]:
        """The programs' archives still unpack, so only a checksum can tell."""
        folder = self.releases / f"download/v{version}"
        sizes = {it: it.stat().st_size for it in folder.iterdir() if it.stat().st_size > 1 << 20}
        for file, size in sizes.items():
            os.truncate(file, size + 512)
        yield
        for file, size in sizes.items():
            os.truncate(file, size)


def until(what: str, holds: Callable[[], object]) -> None:
    deadline = time.time() + 60
    while not holds():
        assert time.time() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


class User:
    def __init__(self, home: Path, tools: Path, server: Server) -> None:
        self.home, self.server = home, server
        home.mkdir()
        self.env = {
            "HOME": str(home),
            "PATH": f"{home}/.local/bin:{home}/prefix/bin:{tools}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HEADSUP_TEST_SPEED": "5",
            "DBUS_SESSION_BUS_ADDRESS": "unix:path=/dev/null",
            "npm_config_registry": f"{server.url}/npm/",
            "npm_config_audit": "false",
            "npm_config_fetch_retries": "0",
            "npm_config_update_notifier": "false",
        }

    def run(self, script: str, code: int | None = 0) -> str:
        ran = subprocess.run(
            ["/bin/sh", "-ec", script],
            env=self.env,
            cwd=self.home,
            input="",
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert code in (None, ran.returncode), f"{script}:\n{ran.stdout}{ran.stderr}"
        return ran.stdout + ran.stderr

    def tmux(self, *arguments: str, code: int | None = 0) -> str:
        return self.run(
            shlex.join(["tmux", "-f/dev/null", f"-S{self.home}/tmux", *arguments]), code
        ).strip()

    def hook(self) -> Path:
        settings = json.loads((self.home / ".claude/settings.json").read_text())
        return Path(settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"])

    def headsup(self, arguments: str, code: int | None = 0) -> str:
        """As a skill calls it."""
        return self.run(f"{self.hook().with_name('headsup')} {arguments}", code)

    def daemon(self) -> object:
        return (json.loads(self.headsup("status --json"))["daemon"] or {}).get("pid")

    def paints(self, *hooks: Path) -> int:
        """`cat` stands in for an agent. Returns how many events the hooks recorded."""
        journal = self.home / ".local/state/headsup/journal/current"
        session = f"session-{time.time_ns()}"
        event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": session})
        calls = "".join(f"echo '{event}' | CLAUDE_PID=$$ {hook}; " for hook in hooks)
        pane = self.tmux("new-session", "-dPF#{pane_id}", calls + "echo sent; exec cat")
        until("the hooks", lambda: "sent" in self.tmux("capture-pane", "-pt", pane))
        colour = ["display-message", "-pt", pane, "#{@headsup_color}"]
        until("a blue tab", lambda: self.tmux(*colour) == "#3a82f5")
        return journal.read_bytes().count(session.encode())

    def has_the_windows_notifier(self) -> None:
        is_there = os.access(self.hook().with_name("headsup-notifier.exe"), os.X_OK)
        assert is_there == (sys.platform == "linux")

    def updates(self) -> None:
        hook = self.hook()
        self.paints(hook)
        assert "up to date" in self.headsup("update")
        before = (hook.stat().st_ino, self.daemon())
        self.server.publish(NEWER)
        with self.server.damaged(NEWER):
            assert "the installed version stays" in self.headsup("update", code=1)
        assert (hook.stat().st_ino, self.daemon()) == before
        self.paints(hook)

        # A link keeps the old file, so that the new one cannot take its number.
        os.link(hook, self.home / "old-hook")
        self.headsup("update")
        assert hook.stat().st_ino != before[0] and self.daemon() not in (None, before[1])
        self.paints(hook)
        assert not [it for it in hook.parent.glob(".*") if it.is_dir()], "staging was left"


def installer(user: User) -> None:
    install = f"curl -fsSL {user.server.url}/releases/latest/download/install.sh | sh"
    with user.server.damaged(VERSION):
        assert "checksum" in user.run(install, code=1)
    assert "would put" in user.run(f"{install} -s -- --dry-run")
    assert not list((user.home / ".local/bin").iterdir())
    user.run(install)
    user.has_the_windows_notifier()
    user.updates()


def npm(user: User) -> None:
    user.run("npm install --global --prefix prefix headsup && headsup install")
    user.updates()
    assert "wired in ~/.claude" in user.run("headsup status --verbose")
    # Another Node's older package leaves the newer programs alone.
    user.server.publish(VERSION)
    before = user.hook().stat().st_ino
    user.run("npm install --global --prefer-online --prefix old headsup && old/bin/headsup status")
    assert user.hook().stat().st_ino == before
    user.run("headsup stop && rm .local/share/headsup/npm/headsup* && headsup start")
    # As when nvm removes a version of Node.
    shutil.rmtree(user.home / "prefix")
    user.paints(user.hook())


def npx(user: User) -> None:
    user.run("git init -q .claude && npx --yes headsup install --shared")
    assert "npm/headsup update" in user.run("cat .claude/skills/headsup-update/SKILL.md")
    user.run("npx --yes headsup uninstall --yes && rm -r .claude && npx --yes headsup install")
    user.has_the_windows_notifier()
    shutil.rmtree(user.home / ".npm")
    user.updates()


def homebrew(user: User) -> None:
    brew = user.home / "prefix/bin/brew"
    brew.parent.mkdir(parents=True)
    brew.write_text(BREW)
    brew.chmod(0o755)
    (user.home / "prefix/tap").write_text(f"{user.server.url}/releases/latest/download")
    user.run("brew install headsup && headsup install")
    user.updates()

    # An upgrade that headsup has no part in deletes the programs that are running.
    hook, daemon = user.hook(), user.daemon()
    user.server.publish(VERSION)
    user.run("brew upgrade headsup")
    if sys.platform == "linux":
        new = hook.with_name("headsup").resolve()
        until("the new program", lambda: Path(f"/proc/{daemon}/exe").resolve() == new)
    user.paints(hook)
    assert "Cellar" not in user.run("cat .claude/settings.json .claude/skills/*/SKILL.md")


def binstall(user: User) -> None:
    def template(key: str) -> str:
        values = {"repo": user.server.url, "name": "headsup", "version": VERSION, "target": TARGET}
        text = re.findall(f'^{key} = "(.*)"', MANIFEST, re.M)[0]
        return re.sub(r"{ (\w+) }", lambda it: values.get(it[1], "$program"), text)

    programs = " ".join(re.findall(r'\[\[bin]]\nname = "(.*)"', MANIFEST))
    user.run(f"""
        mkdir -p prefix/bin prefix/binstall
        curl -fsS {template("pkg-url")} | tar -xzf -
        for program in {programs}; do mv {template("bin-dir")} prefix/bin; done
        echo '{{"name":"other"}}{{"name":"headsup"}}' >prefix/binstall/crates-v1.json
        headsup install""")
    user.env["HEADSUP_RELEASES"] = f"{user.server.url}/releases"
    user.updates()


def plugin(user: User) -> None:
    marketplace = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())
    folder = ROOT / marketplace["plugins"][0]["source"]
    hook, setup = folder / "scripts/hook.sh", folder / "scripts/setup.sh"
    assert "/headsup:setup" in json.loads(user.run(f"{hook} SessionStart"))["systemMessage"]
    assert user.run(f"{hook} Stop") == ""

    clone = ".claude/plugins/marketplaces/headsup"
    user.run(f"git init -q {clone} && git -C {clone} remote add origin {user.server.url}.git")
    user.run(f"{setup} --programs-only")
    once = user.paints(hook)
    user.run(str(setup))
    assert user.paints(hook, user.hook()) == once == user.paints(user.hook())

    settings = user.home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace("/.local/bin/", "/gone/"))
    assert user.paints(hook) == once

    # Like shared settings, the plugin has to suit any client.
    def timeouts(file: Path) -> dict[str, int]:
        hooks = json.loads(file.read_text())["hooks"]
        return {event: groups[0]["hooks"][0]["timeout"] for event, groups in hooks.items()}

    assert timeouts(folder / "hooks/hooks.json") == timeouts(settings)


def main() -> None:
    routes = {it.__name__: it for it in (installer, npm, npx, homebrew, binstall, plugin)}
    # Not macOS's own temporary folder, which leaves little room for a socket's name.
    with tempfile.TemporaryDirectory(dir=Path("/tmp").resolve()) as folder:
        scratch, tools = Path(folder), Path(folder, "tools")
        tools.mkdir()
        links = {name: name for name in ("tmux", "node", "npm", "npx")}
        for name, program in (links | dict.fromkeys(BLOCKED.split(), "false")).items():
            (tools / name).symlink_to(shutil.which(program) or sys.exit(f"{program} is missing"))
        server = Server(scratch / "served", Path(sys.argv[1]).resolve())
        for name in sys.argv[2:] or routes:
            server.publish(VERSION)
            user = User(scratch / name, tools, server)
            try:
                routes[name](user)
            finally:
                user.run("headsup stop || .local/share/headsup/npm/headsup stop", code=None)
                user.tmux("kill-server", code=None)
            print(f"releases: {name} works", flush=True)


if __name__ == "__main__":
    main()
