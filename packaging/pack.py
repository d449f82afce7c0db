#!/usr/bin/env python3
"""Packs built programs into a release: archives, checksums, an installer, a formula, npm packages.

The output folder is laid out as GitHub lays out releases, so it can also be served as a mirror.
"""

import argparse
import hashlib
import io
import json
import re
import shlex
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = ["headsup", "headsup-hook", "headsup-statusline", "headsup-notifier"]
# The Linux packages carry it, for WSL.
WINDOWS_NOTIFIER = "headsup-notifier.exe"
# Each target's system and processor, as npm names them.
TARGETS = {
    "aarch64-apple-darwin": ("darwin", "arm64"),
    "x86_64-apple-darwin": ("darwin", "x64"),
    "aarch64-unknown-linux-musl": ("linux", "arm64"),
    "x86_64-unknown-linux-musl": ("linux", "x64"),
}
HOMEBREW_BLOCKS = {"darwin": "on_macos", "linux": "on_linux", "arm64": "on_arm", "x64": "on_intel"}

Files = dict[str, bytes]


def from_manifest(key: str) -> str:
    return re.findall(f'^{key} = "(.*)"$', (HERE.parent / "Cargo.toml").read_text(), re.M)[0]


def filled_in(script: Path, variable: str, value: str) -> bytes:
    before, after = script.read_text().split(f"\n{variable}=\n")
    return f"{before}\n{variable}={shlex.quote(value)}\n{after}".encode()


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


class Release:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.version: str = options.version
        self.path = f"download/v{self.version}"
        self.folder: Path = options.out / self.path
        self.folder.mkdir(parents=True)

    def write_archive(self, name: str, top: str, files: Files) -> None:
        licence = {"LICENSE": (HERE.parent / "LICENSE").read_bytes()}
        level = self.options.compression
        with tarfile.open(self.folder / name, "w:gz", compresslevel=level) as archive:
            for file, contents in (files | licence).items():
                entry = tarfile.TarInfo(f"{top}/{file}")
                is_program = file in (*PROGRAMS, WINDOWS_NOTIFIER)
                entry.size, entry.mode = len(contents), 0o755 if is_program else 0o644
                archive.addfile(entry, io.BytesIO(contents))

    def write_npm_package(self, name: str, files: Files, **fields: object) -> None:
        manifest = {
            "name": name,
            "version": self.version,
            "description": from_manifest("description"),
            "license": from_manifest("license"),
            **fields,
        }
        files = files | {"package.json": json.dumps(manifest, indent=2).encode()}
        file = f"npm-{name.lstrip('@').replace('/', '-')}-{self.version}.tgz"
        self.write_archive(file, "package", files)

    def formula(self, targets: list[str]) -> str:
        lines = [
            "class Headsup < Formula",
            f"  desc {json.dumps(from_manifest('description'))}",
            f"  homepage {json.dumps(self.options.address.removesuffix('/releases'))}",
            f'  version "{self.version}"',
            f'  license "{from_manifest("license")}"',
        ]
        for system in sorted({TARGETS[target][0] for target in targets}):
            lines += ["", f"  {HOMEBREW_BLOCKS[system]} do"]
            for target in (it for it in targets if TARGETS[it][0] == system):
                archive = f"headsup-{self.version}-{target}.tar.gz"
                lines += [
                    f"    {HOMEBREW_BLOCKS[TARGETS[target][1]]} do",
                    f"      url {json.dumps(f'{self.options.address}/{self.path}/{archive}')}",
                    f'      sha256 "{sha256(self.folder / archive)}"',
                    "    end",
                ]
            lines.append("  end")
        return "\n".join([*lines, "", (HERE / "formula-body.txt").read_text()])

    def write(self, builds: dict[str, Path]) -> None:
        npm_name, platform_packages = self.options.npm_name, {}
        for target, folder in builds.items():
            programs = {name: (folder / name).read_bytes() for name in PROGRAMS}
            system, processor = TARGETS[target]
            if system == "linux" and self.options.windows_notifier:
                programs[WINDOWS_NOTIFIER] = self.options.windows_notifier.read_bytes()
            name = f"headsup-{self.version}-{target}"
            self.write_archive(f"{name}.tar.gz", name, programs)
            package = f"{npm_name}-{system}-{processor}"
            self.write_npm_package(package, programs, os=[system], cpu=[processor])
            platform_packages[package] = self.version
        launcher = {
            "headsup": filled_in(HERE / "npm/headsup.sh", "version", self.version),
            "copy.js": (HERE / "npm/copy.js").read_bytes(),
            "README.md": (HERE.parent / "README.md").read_bytes(),
        }
        self.write_npm_package(
            npm_name, launcher, bin={"headsup": "headsup"}, optionalDependencies=platform_packages
        )
        installer = filled_in(HERE / "install.sh", "published_at", self.options.address)
        (self.folder / "install.sh").write_bytes(installer)
        (self.folder / "headsup.rb").write_text(self.formula(list(builds)))
        for file in self.options.also:
            (self.folder / file.name).write_bytes(file.read_bytes())
        sums = [f"{sha256(file)}  {file.name}\n" for file in sorted(self.folder.iterdir())]
        (self.folder / "SHA256SUMS").write_text("".join(sums))

        latest = self.options.out / "latest/download"
        latest.parent.mkdir(exist_ok=True)
        latest.unlink(missing_ok=True)
        latest.symlink_to(f"../{self.path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", required=True, help="where the output will be served")
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--version", default=from_manifest("version"))
    parser.add_argument("--npm-name", default="headsup")
    parser.add_argument("--compression", default=9, type=int, help="gzip's level")
    parser.add_argument("--also", action="append", default=[], type=Path, help="one more file")
    parser.add_argument("--windows-notifier", type=Path, help=f"the built {WINDOWS_NOTIFIER}")
    parser.add_argument("builds", nargs="+", type=Path, help="folders named after their targets")
    options = parser.parse_args()
    for folder in options.builds:
        if folder.name not in TARGETS:
            parser.error(f"{folder.name} is none of {', '.join(TARGETS)}")
    Release(options).write({folder.name: folder for folder in options.builds})


if __name__ == "__main__":
    main()
