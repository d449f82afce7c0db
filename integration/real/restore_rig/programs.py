"""Each agent: where it comes from, and how to point it at the model."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

KEY = "made-up-key-for-the-scripted-model"


@dataclass
class Program:
    package: str
    command: str
    # What its screen shows at a free prompt.
    prompt: str
    # From the model's address and the projects: its variables, and the files of its scratch home.
    variables: Callable[[str], dict[str, str]]
    files: Callable[[str, list[Path]], dict[str, str]]
    # What it asks at its first start with our hooks. The second choice accepts them.
    trust_dialog: str = ""


def claude_files(_: str, projects: list[Path]) -> dict[str, str]:
    first_run_done = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]]},
        "projects": {str(project): {"hasTrustDialogAccepted": True} for project in projects},
    }
    return {".claude.json": json.dumps(first_run_done)}


def codex_files(url: str, projects: list[Path]) -> dict[str, str]:
    trusted = "".join(f'[projects."{project}"]\ntrust_level = "trusted"\n' for project in projects)
    provider = f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\n'
    top = 'model = "m"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
    return {".codex/config.toml": top + provider + trusted}


def gemini_files(_: str, __: list[Path]) -> dict[str, str]:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    return {".gemini/settings.json": json.dumps(settings)}


def opencode_files(url: str, _: list[Path]) -> dict[str, str]:
    options = {"baseURL": f"{url}/v1", "apiKey": KEY}
    mock = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {"name": "m"}}}
    settings = {"model": "mock/m", "autoupdate": False, "provider": {"mock": mock}}
    # It would otherwise spend minutes trying to fetch its plugins' types.
    return {".config/opencode/opencode.json": json.dumps(settings), ".npmrc": "offline=true\n"}


PROGRAMS = {
    "claude": Program(
        "@anthropic-ai/claude-code@2.1.358",
        "claude --model haiku",
        "❯",
        lambda url: {
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        },
        claude_files,
    ),
    "codex": Program(
        "@openai/codex@0.177.3", "codex", "› Ask", lambda _: {}, codex_files, "Trust all"
    ),
    "gemini": Program(
        "@google/gemini-cli@0.72.0",
        "gemini --model gemini-2.5-flash",
        "Type your message",
        lambda url: {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url},
        gemini_files,
    ),
    "opencode": Program(
        "opencode-ai@1.19.5", "opencode", "Ask anything", lambda _: {}, opencode_files
    ),
    "opencode2": Program(
        "@opencode/cli@2.2.5", "opencode", "Ask anything", lambda _: {}, opencode_files
    ),
}
