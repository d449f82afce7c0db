"""Each agent: where it comes from, how to point it at the model, and how to read its screen."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from .model import Json

Call = tuple[str, Json]

OPTIONS = [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]
QUESTIONS = {"questions": [{"question": "Which colour?", "header": "Colour", "options": OPTIONS}]}

# pi asks nothing by itself. Its users add an extension such as this.
PI_DIALOGS = """
export default (pi) => pi.on("tool_call", async ({ input }, { ui, hasUI }) => {
  if (input.command?.includes("colour")) await ui.select("Which colour?", ["Red", "Blue"]);
  if (hasUI && input.command?.includes("touch") && !(await ui.confirm(`Run ${input.command}?`, "")))
    return { block: true, reason: "Refused" };
});
"""


@dataclass
class Program:
    name: str
    package: str
    version: str
    # From the model's address: its variables, and the files of its scratch home.
    variables: Callable[[str], dict[str, str]]
    files: Callable[[str], dict[str, str]]
    # Patterns of its screen. A dialog outranks work, and that a free prompt.
    dialog: str
    busy: str
    free: str
    # The history of each session and subagent, and what else a recording needs.
    histories: list[str]
    # The types of history line that headsup reads.
    line_types: str
    shell_tool: str
    needs_no_approval: Call
    question: Call
    # From the subagent's prompt, and whether it runs in the background.
    subagent: Callable[[str, bool], Call]
    rename: str
    compact: str = "/compact"
    clear: str = "/new"
    quit: str = "/exit"
    interrupt: list[str] = field(default_factory=lambda: ["Escape"])
    choose: list[str] = field(default_factory=lambda: ["Enter"])
    asks_to_trust: bool = False
    asks_before_a_subagent: bool = False
    has_own_subagents: bool = True
    # Whether Esc before any reply also takes the prompt off the screen.
    withdraws_prompt: bool = False
    # Whether a run with `-p` can be told only by its redirected input or output.
    hides_its_flags: bool = False


COPILOT = Program(
    name="copilot",
    package="@github/copilot",
    version="1.0.102",
    variables=lambda url: {
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_OFFLINE": "true",
        "COPILOT_MODEL": "gpt-4.1",
    },
    files=lambda _: {},
    dialog=r"esc (to )?cancel",
    busy=r"esc (interrupt|edit prompt|stop agents)|Compacting",
    free=r"Manual Approval",
    histories=[".copilot/session-state/*/events.jsonl", ".copilot/session-state/*/workspace.yaml"],
    line_types=r"session\.(start|usage_\w+|error|compaction_\w+)|(user|assistant)\.message|abort"
    r"|permission\..*|subagent\.(started|completed|failed)",
    shell_tool="bash",
    needs_no_approval=("bash", {"command": "ls", "description": "List"}),
    question=(
        "ask_user",
        {
            "message": "Which colour?",
            "requestedSchema": {"properties": {"it": {"type": "string", "enum": ["Red", "Blue"]}}},
        },
    ),
    subagent=lambda prompt, is_background: (
        "task",
        {
            "description": "Look",
            "prompt": prompt,
            "agent_type": "general-purpose",
            "name": "helper",
            "mode": "background" if is_background else "sync",
        },
    ),
    rename="/rename",
    clear="/clear",
    interrupt=["Escape", "Escape"],
    asks_to_trust=True,
    withdraws_prompt=True,
)

QWEN_SETTINGS = {
    "security": {"auth": {"selectedType": "openai"}},
    "tools": {"approvalMode": "default"},
    "general": {"enableAutoUpdate": False},
    # A survey would take the next key, and a suggestion would fill the prompt.
    "ui": {"enableUserFeedback": False, "enableFollowupSuggestions": False},
}

QWEN = Program(
    name="qwen",
    package="@qwen-code/qwen-code",
    version="0.24.4",
    variables=lambda url: {
        "OPENAI_BASE_URL": url,
        "OPENAI_API_KEY": "made-up",
        "OPENAI_MODEL": "scripted",
    },
    files=lambda _: {".qwen/settings.json": json.dumps(QWEN_SETTINGS)},
    dialog=r"Waiting for user confirmation",
    busy=r"esc to cancel|\d local agent|Compressing",
    free=r"Ask permissions",
    histories=[".qwen/projects/*/chats/*.jsonl"],
    line_types=r"user|assistant|system/(ui_telemetry|custom_title)|user/.*",
    shell_tool="run_shell_command",
    needs_no_approval=("run_shell_command", {"command": "ls"}),
    question=("ask_user_question", QUESTIONS),
    subagent=lambda prompt, is_background: (
        "agent",
        {
            "description": "Look",
            "prompt": prompt,
            "subagent_type": "general-purpose",
            "run_in_background": is_background,
        },
    ),
    rename="/rename",
    compact="/compress",
    clear="/clear",
    quit="/quit",
    asks_before_a_subagent=True,
    withdraws_prompt=True,
)

KIMI = Program(
    name="kimi",
    package="@moonshot-ai/kimi-code",
    version="2.1.0",
    variables=lambda url: {
        "KIMI_MODEL_BASE_URL": url,
        "KIMI_MODEL_API_KEY": "made-up",
        "KIMI_MODEL_NAME": "scripted",
        "KIMI_MODEL_PROVIDER_TYPE": "openai",
        "KIMI_DISABLE_TELEMETRY": "1",
        "KIMI_CODE_NO_AUTO_UPDATE": "1",
    },
    files=lambda _: {},
    dialog=r"↑/?↓ (select|navigate)",
    busy=r"[🌑-🌘⠀-⣿]|agents? running|Compacting",
    free=r"│ >",
    histories=[".kimi-code/sessions/*/*/agents/*/wire.jsonl", ".kimi-code/sessions/*/*/state.json"],
    line_types=r"turn\.(prompt|steer|ended)|prompt\.completed|task\..*|full_compaction\..*"
    r"|llm\.request|usage\.record|interaction\..*|context\.append_loop_event/content\.part",
    shell_tool="Bash",
    needs_no_approval=("Glob", {"pattern": "*.md"}),
    question=("AskUserQuestion", QUESTIONS),
    subagent=lambda prompt, is_background: (
        "Agent",
        {"description": "Look", "prompt": prompt, "run_in_background": is_background},
    ),
    rename="/title",
    choose=["Enter", "Enter"],
    hides_its_flags=True,
    asks_to_trust=True,
)


def pi_files(url: str) -> dict[str, str]:
    provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "made-up"}
    models = {"providers": {"local": {**provider, "models": [{"id": "scripted"}]}}}
    settings = {
        "defaultProvider": "local",
        "defaultModel": "scripted",
        "compaction": {"keepRecentTokens": 1},
    }
    return {
        ".pi/agent/models.json": json.dumps(models),
        ".pi/agent/settings.json": json.dumps(settings),
        ".pi/agent/extensions/dialogs.js": PI_DIALOGS,
    }


PI = Program(
    name="pi",
    package="@earendil-works/pi-coding-agent",
    version="1.11.0",
    variables=lambda _: {"PI_OFFLINE": "1"},
    files=pi_files,
    dialog=r"↑↓ navigate",
    busy=r"[⠀-⣿]",
    free=r"scripted",
    histories=[".pi/agent/sessions/*/*.jsonl"],
    line_types=r"session|message/(user|assistant)|compaction|usage",
    shell_tool="bash",
    needs_no_approval=("bash", {"command": "ls"}),
    question=("bash", {"command": "echo colour"}),
    subagent=lambda prompt, _: ("bash", {"command": f"pi --print '{prompt}' </dev/null"}),
    rename="/name",
    quit="/quit",
    has_own_subagents=False,
)

PROGRAMS = {program.name: program for program in [COPILOT, QWEN, KIMI, PI]}
