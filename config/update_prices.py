#!/usr/bin/env python3
"""Writes prices.toml, beside this file, from the table in LiteLLM's newest release on PyPI."""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Fields = dict[str, Any]

TABLE = "litellm/model_prices_and_context_window_backup.json"
RATES = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cache_write_5m": "cache_creation_input_token_cost",
    "cache_write_1h": "cache_creation_input_token_cost_above_1hr",
    "cache_read": "cache_read_input_token_cost",
}
CLOUD_FACTORS = {"regional": ("us.", 1.1), "us_gov": ("us-gov.", 1.2)}
# A model's own maker comes first. Retired models are listed only by the clouds.
PREFIXES = [
    "",
    "gemini/",
    "vertex_ai/",
    "global.anthropic.",
    "us.anthropic.",
    "anthropic.",
    "openai.",
]
WANTED = re.compile(r"(claude-(\d|[a-z]+-(\d|preview))|gpt-(4[o.]|[5-9]|oss)|o\d|gemini-\d)")
UNWANTED = re.compile(r"audio|image|tts|search|computer-use|live|latest|[@/]")

# What LiteLLM lacks. Each applies only while it does.
ADDITIONS: dict[str, Fields] = {
    # Regions have cost more only since the 4.5 models.
    "claude-3-haiku": {"regional": 1},
    "claude-3-sonnet": {"regional": 1},
    # From ccusage 20.0.24.
    "claude-opus-4-6": {"fast": 6},
    "claude-opus-4-7": {"fast": 6},
    "claude-opus-4-8": {"fast": 2},
    # Not published. The previous models' rates reproduce Claude Code 2.1.358's own cost figure.
    "claude-opus-5-6": {"like": "claude-opus-5-5"},
    "claude-sonnet-5-6": {"like": "claude-sonnet-5-5"},
    # Its prompts could be this long only in a beta that was billed like Sonnet 4's.
    "claude-sonnet-4-5": {"like": "claude-sonnet-4", "only": "long"},
    # OpenAI has said which models did these reviews, and from when.
    "codex-auto-review": {
        "like": "gpt-5.6-luna",
        "earlier": {"model": "gpt-5.4", "until": "2026-07-30"},
    },
}

# Anthropic's own price, where LiteLLM has only a cloud's.
REPLACEMENTS: dict[str, Fields] = {
    "claude-3-5-haiku": {"input": 0.8, "output": 4, "cache_read": 0.08, "regional": 1},
}

HEADER = """\
# API prices, in US dollars for a million tokens. `python3 config/update_prices.py` writes this file
# from the table of LiteLLM {version} (MIT licence), and names the source of each addition.
#
# To change or add a model, put its entry in prices.toml beside your config.toml. There you need
# only the keys that differ; see docs/reference/usage.md.

date = "{date}"
# Dollars for one web search.
web_search = 0.01
# The factors for a cloud's regional ids, such as "us.anthropic.claude-opus-5", and for those under
# "us-gov.". A model may have its own.
regional = 1.1
us_gov = 1.2

# Unless it is given, a cache write costs 1.25 (5m) or 2 (1h) times input, and a read 0.1 times.
# "fast" is the factor for fast mode or the priority tier, and "us_only" for inference in the US.
# "long" holds the rates of a whole request whose prompt has more than "above" tokens.
[models]
"""


def download() -> tuple[str, Fields]:
    """Returns LiteLLM's version and its table."""
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--only-binary=:all:", "--dest", folder, "litellm"], check=True)
        wheel = next(Path(folder).glob("*.whl"))
        with zipfile.ZipFile(wheel) as archive:
            return wheel.name.split("-")[1], json.loads(archive.read(TABLE))


def listings(table: Fields, prefix: str) -> Iterator[tuple[str, Fields]]:
    """The chat models under a prefix, by their ids without a date or a cloud's version."""
    for key, fields in sorted(table.items()):
        name = re.sub(r"(-\d{8}|-\d{4}-\d\d-\d\d)?(-v\d)?(:\d)?$", "", key.removeprefix(prefix))
        is_chat = fields.get("mode") in ("chat", "responses") and fields.get(RATES["input"])
        if key.startswith(prefix) and is_chat and WANTED.match(name) and not UNWANTED.search(name):
            yield name, fields


def rates(fields: Fields, suffix: str) -> Fields:
    return {
        ours: round(fields[theirs + suffix] * 1e6, 6)
        for ours, theirs in RATES.items()
        if fields.get(theirs + suffix) is not None
    }


def entry(fields: Fields) -> Fields:
    result = rates(fields, "")
    factors = fields.get("provider_specific_entry", {})
    priority = fields.get(RATES["input"] + "_priority", 0) / fields[RATES["input"]]
    if fast := factors.get("fast", round(priority, 3)):
        result["fast"] = fast
    if "us" in factors:
        result["us_only"] = factors["us"]
    for key in fields:
        if tier := re.fullmatch(RATES["input"] + r"(_above_(\d+)k_tokens)", key):
            result["long"] = {"above": int(tier[2]) * 1000, **rates(fields, tier[1])}
    return result


def models(table: Fields) -> dict[str, Fields]:
    result: dict[str, Fields] = {}
    for prefix in PREFIXES:
        for name, fields in listings(table, prefix):
            result.setdefault(name, entry(fields))
    for key, (region, usual) in CLOUD_FACTORS.items():
        for vendor in ("anthropic.", "openai."):
            for name, fields in listings(table, region + vendor):
                if name in result:
                    factor = round(fields[RATES["input"]] * 1e6 / result[name]["input"], 3)
                    result[name] |= {key: factor} if factor != usual else {}
    for name, addition in ADDITIONS.items():
        own = {key: value for key, value in addition.items() if key not in ("like", "only")}
        like = result[addition["like"]] if "like" in addition else {}
        if "only" in addition:
            like = {addition["only"]: like[addition["only"]]}
        elif like and name in result:
            continue
        listed = result.get(name, {})
        result[name] = listed | {k: v for k, v in (like | own).items() if k not in listed}
    return result | REPLACEMENTS


def toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value).removesuffix(".0")


def main() -> None:
    version, table = download()
    header = HEADER.format(version=version, date=datetime.now(UTC).date())
    lines = (f'"{name}" = {toml(fields)}\n' for name, fields in sorted(models(table).items()))
    Path(__file__).with_name("prices.toml").write_text(header + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
