"""Records `headsup demo` in real tmux as the README's moving picture.

    "$(integration/python-tools.sh)/python" integration/demo_picture.py target/release

It needs tmux 3.2 or later, and the font DejaVu Sans Mono.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageColor, ImageDraw, ImageFont

COLUMNS, ROWS = 100, 20
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 15, 9, 18, 8
FRAME_SECONDS = 0.2
TIMEOUT_SECONDS = 20
FOREGROUND, BACKGROUND, DIM = "#d8dce6", "#14161e", "#8a8f9c"
ANSI_COLORS = "#14161e #e74c3c #4cc38a #e5c07b #3a82f5 #c678dd #56b6c2 #d8dce6".split()
STYLE_SEQUENCE = re.compile(r"\x1b\[([\d;]*)m")


@dataclass(frozen=True)
class Step:
    """Press `key`, wait for `text` on the screen, and go on recording for `seconds`."""

    key: str | None
    text: str
    seconds: float


STEPS = [
    Step(None, "wants to run", 4),
    Step("a", "allow", 3),
    Step("y", "working", 1.5),
    Step("q", "Watch the tabs", 3),
]


@dataclass(frozen=True)
class Style:
    foreground: str = FOREGROUND
    background: str = BACKGROUND
    bold: bool = False
    dim: bool = False
    underline: bool = False
    reverse: bool = False


@dataclass(frozen=True)
class Frame:
    screen: str
    key: str | None


def indexed_color(index: int) -> str:
    if index < 16:
        return DIM if index == 8 else ANSI_COLORS[index % 8]
    if index >= 232:
        return "#" + f"{8 + 10 * (index - 232):02x}" * 3
    levels = ((index - 16) // divisor % 6 for divisor in (36, 6, 1))
    return "#" + "".join(f"{55 + 40 * level if level else 0:02x}" for level in levels)


def extended_color(codes: Iterator[int]) -> str:
    if next(codes) == 5:
        return indexed_color(next(codes))
    return "#" + "".join(f"{next(codes):02x}" for _ in range(3))


def restyle(style: Style, parameters: str) -> Style:
    """Applies one SGR sequence. tmux turns an attribute off only by a full reset."""
    codes = (int(code or 0) for code in parameters.split(";"))
    for code in codes:
        match code:
            case 0:
                style = Style()
            case 1:
                style = replace(style, bold=True)
            case 2:
                style = replace(style, dim=True)
            case 4:
                style = replace(style, underline=True)
            case 7:
                style = replace(style, reverse=True)
            case 38 | 39:
                color = extended_color(codes) if code == 38 else FOREGROUND
                style = replace(style, foreground=color)
            case 48 | 49:
                color = extended_color(codes) if code == 48 else BACKGROUND
                style = replace(style, background=color)
            case _ if code // 10 in (3, 9):
                style = replace(style, foreground=indexed_color(code % 10 + 8 * (code >= 90)))
            case _ if code // 10 in (4, 10):
                style = replace(style, background=indexed_color(code % 10 + 8 * (code >= 100)))
    return style


def cells(screen: str) -> Iterator[tuple[int, int, str, Style]]:
    """Each character with its column and row. The demo has no wide characters."""
    style = Style()
    for row, line in enumerate(screen.splitlines()):
        column = 0
        for index, part in enumerate(STYLE_SEQUENCE.split(line)):
            if index % 2:
                style = restyle(style, part)
                continue
            for character in part:
                yield column, row, character, style
                column += 1


def draw(frame: Frame) -> Image.Image:
    regular = ImageFont.truetype("DejaVuSansMono.ttf", FONT_SIZE)
    bold = ImageFont.truetype("DejaVuSansMono-Bold.ttf", FONT_SIZE)
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN
    image = Image.new("RGB", (width, height), BACKGROUND)
    canvas = ImageDraw.Draw(image)
    for column, row, character, style in cells(frame.screen):
        ink, paper = DIM if style.dim else style.foreground, style.background
        if style.reverse:
            ink, paper = paper, ink
        left, top = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        right, bottom = left + CELL_WIDTH - 1, top + CELL_HEIGHT - 1
        canvas.rectangle((left, top, right, bottom), paper)
        canvas.text((left, top), character, ink, bold if style.bold else regular)
        if style.underline:
            canvas.line((left, bottom - 1, right, bottom - 1), ink)
    if frame.key:
        center_x, center_y = width - 110, height - 90
        box = (center_x - 60, center_y - 16, center_x + 60, center_y + 16)
        canvas.rounded_rectangle(box, 6, FOREGROUND)
        canvas.text((center_x, center_y), f"press {frame.key}", BACKGROUND, bold, anchor="mm")
    return image


def record(programs: Path, scratch: Path) -> list[Frame]:
    """The demo runs inside an outer tmux, whose pane then has the demo's bar and popup too."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(scratch), "LANG": "C.UTF-8"}

    def tmux(*arguments: str) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", str(scratch / "tmux"), *arguments]
        return subprocess.check_output(command, env=environment, encoding="utf-8")

    frames: list[Frame] = []

    def capture(key: str | None = None) -> str:
        time.sleep(FRAME_SECONDS)
        frames.append(Frame(tmux("capture-pane", "-p", "-e", "-N"), key))
        return STYLE_SEQUENCE.sub("", frames[-1].screen)

    def capture_until(text: str) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while text not in (screen := capture()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the demo never showed {text!r}:\n{screen}")

    size = ["-x", str(COLUMNS), "-y", str(ROWS)]
    tmux("new-session", "-d", *size, str(programs / "headsup"), "demo")
    try:
        # By then all four sessions have started.
        capture_until("1s")
        del frames[:-1]
        for step in STEPS:
            if step.key:
                for _ in range(round(1 / FRAME_SECONDS)):
                    capture(step.key)
                tmux("send-keys", step.key)
            capture_until(step.text)
            for _ in range(round(step.seconds / FRAME_SECONDS)):
                capture()
    finally:
        tmux("kill-server")
    return frames


def save(frames: list[Frame], out: Path) -> None:
    drawn = {frame: draw(frame) for frame in set(frames)}
    # With one palette for all frames, the file holds only what changes from each to the next.
    colors = {BACKGROUND, FOREGROUND, DIM}
    for frame in drawn:
        for _, _, _, style in cells(frame.screen):
            colors |= {style.foreground, style.background}
    palette = Image.new("P", (1, 1))
    palette.putpalette([value for color in sorted(colors) for value in shades(color)])
    first, *rest = (
        drawn[frame].quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
    )
    first.save(out, save_all=True, append_images=rest, duration=FRAME_SECONDS * 1000, loop=0)


def shades(color: str) -> Iterator[int]:
    """RGB values from the background up to `color`, for the smooth edges of letters."""
    channels = list(zip(ImageColor.getrgb(BACKGROUND), ImageColor.getrgb(color), strict=True))
    for eighths in range(1, 9):
        yield from (start + (end - start) * eighths // 8 for start, end in channels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the built programs")
    default = Path(__file__).parent.parent / "docs/images/demo.gif"
    parser.add_argument("--out", type=Path, default=default)
    arguments = parser.parse_args()
    # Under /tmp, where a socket's path is sure to be short enough.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        frames = record(arguments.programs.resolve(), Path(scratch))
    save(frames, arguments.out)
    print(f"{arguments.out}: {arguments.out.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
