"""What each agent is put through. Most is done twice, since a second turn often differs."""

from .model import TOKENS_A_REPLY, Reply
from .programs import Call
from .rig import HOLD_SECONDS, Rig


def shell(rig: Rig, command: str) -> Call:
    return (rig.program.shell_tool, {"command": command, "description": "Run it"})


def plain_turn(rig: Rig, text: str) -> None:
    rig.submit(Reply(text, is_held=True))
    rig.expect("working")
    rig.release()
    rig.expect("done", text)


def turns(rig: Rig) -> None:
    """Plain turns, tools that need no approval, a name, a compaction, a new conversation."""
    rig.start()
    for turn in (1, 2):
        plain_turn(rig, f"Reply {turn}.")
        rig.submit(
            Reply(calls=[rig.program.needs_no_approval]), Reply(f"Listed {turn}.", is_held=True)
        )
        rig.expect("working")
        rig.release()
        rig.expect("done", f"Listed {turn}.")
    rig.type(f"{rig.program.rename} Fix the login")
    rig.until(lambda: rig.sessions()[0]["title"] == "Fix the login")
    rig.recording.note("title", text="Fix the login")
    rig.type(rig.program.compact)
    rig.expect("done")
    rig.type(rig.program.clear)
    rig.expect("idle")
    plain_turn(rig, "Reply 3.")
    rig.type(rig.program.quit)
    rig.expect("ended")


def queued(rig: Rig) -> None:
    """A prompt that is typed during a turn."""
    rig.start()
    for turn in (1, 2):
        rig.submit(Reply("First.", is_held=True))
        rig.expect("working")
        rig.submit(Reply(f"Second {turn}.", is_held=True))
        rig.release()
        rig.until(lambda: bool(rig.model.held))
        rig.expect("working")
        rig.release()
        rig.expect("done", f"Second {turn}.")


def dialogs(rig: Rig) -> None:
    """Approvals, refusals, questions, and two requests in one reply."""
    rig.start()
    for turn in (1, 2):
        slow = f"touch a{turn}; timeout 6 tail -f /dev/null"
        rig.submit(Reply(calls=[shell(rig, slow)]), Reply(f"Built {turn}."))
        rig.expect("needs_input", asks=f"touch a{turn}")
        rig.press("Enter")
        rig.expect("working")
        rig.expect("done", f"Built {turn}.")
        rig.submit(Reply(calls=[shell(rig, f"touch b{turn}")]), Reply("Left alone."))
        rig.expect("needs_input", asks=f"touch b{turn}")
        rig.press("Escape")
        rig.expect("done")
        rig.submit(Reply(calls=[rig.program.question]), Reply(f"Noted {turn}.", is_held=True))
        rig.expect("needs_input", asks="Which colour?")
        rig.press(*rig.program.choose)
        rig.expect("working")
        rig.release()
        rig.expect("done", f"Noted {turn}.")
    rig.submit(Reply(calls=[shell(rig, "touch c1"), shell(rig, "touch c2")]), Reply("Both made."))
    for _ in range(2):
        rig.expect("needs_input")
        rig.press("Enter")
    rig.expect("done", "Both made.")


def interrupt(rig: Rig, state: str) -> None:
    rig.expect("working")
    rig.press(*rig.program.interrupt)
    rig.model.forget_held()
    rig.expect(state)
    rig.press("C-u")


def failures(rig: Rig) -> None:
    """Esc before a reply and during a tool, API errors, and kills."""
    rig.start()
    for turn in (1, 2):
        rig.submit(Reply("Never sent.", is_held=True))
        interrupt(rig, "idle" if turn == 1 and rig.program.withdraws_prompt else "done")
        rig.submit(Reply(calls=[shell(rig, "touch a; tail -f /dev/null")]))
        rig.expect("needs_input")
        rig.press("Enter")
        interrupt(rig, "done")
        rig.submit(Reply(status=400))
        rig.expect("error", "Scripted failure")
        plain_turn(rig, f"Recovered {turn}.")
    rig.submit(Reply("Never sent.", is_held=True))
    rig.expect("working")
    rig.kill()
    rig.model.forget_held()
    rig.start()
    rig.submit(Reply(calls=[shell(rig, "touch b")]))
    rig.expect("needs_input")
    rig.kill()


def subagents(rig: Rig) -> None:
    """Subagents that ask, that fail, and that outlast their turn."""

    def delegate(child: str, is_background: bool, *replies: Reply) -> None:
        rig.submit(Reply(calls=[rig.program.subagent(child, is_background)]), *replies)
        if rig.program.asks_before_a_subagent:
            rig.expect("needs_input")
            rig.press("Enter")

    rig.start()
    for turn in (1, 2):
        child = rig.script(Reply(calls=[shell(rig, "touch a")]), Reply("Seen.", is_held=True))
        delegate(child, False, Reply(f"Summed up {turn}.", is_held=True))
        if rig.program.has_own_subagents:
            rig.expect("needs_input", asks="touch a")
            rig.press("Enter")
        for _ in ("the subagent's reply", "the session's"):
            rig.expect("working")
            rig.release()
        rig.expect("done", f"Summed up {turn}.")
    delegate(rig.script(Reply(status=400)), False, Reply("It failed.", is_held=True))
    rig.expect("working")
    rig.release()
    rig.expect("done", "It failed.")
    for turn in (1, 2) if rig.program.has_own_subagents else ():
        delegate(rig.script(Reply("Seen.", is_held=True)), True, Reply(f"Started {turn}."))
        rig.expect("working", f"Started {turn}.")
        rig.release()
        rig.expect("done")


def resume(rig: Rig) -> None:
    """`headsup resume` brings a killed session's conversation back, with its unread reply."""
    rig.start()
    plain_turn(rig, "Before the kill.")
    session_id = rig.sessions()[0]["session_id"]
    rig.kill()
    rig.launch(f"headsup resume {session_id}")
    rig.expect("done", "Before the kill.")
    plain_turn(rig, "After it.")
    rig.check("the session's id", rig.sessions()[0]["session_id"], session_id)
    tokens = rig.headsup("usage", "daily", "--agent", rig.program.name)["totals"]["totalTokens"]
    rig.check("the tokens", tokens, rig.model.served * TOKENS_A_REPLY)


def headless(rig: Rig) -> None:
    """A run with `-p` leaves its pane's colour alone."""
    prompt = rig.script(Reply("Printed.", is_held=True))
    pipe = " | cat" if rig.program.hides_its_flags else ""
    rig.type(f"{rig.program.name} -p '{prompt}'{pipe}")
    rig.until(lambda: bool(rig.model.held), HOLD_SECONDS)
    listed = [it["unattended"] for it in rig.headsup("status")["sessions"]]
    rig.check("unattended", listed, [True])
    rig.check("the pane's state", rig.tmux("display", "-p", "#{@headsup_state}").strip(), "")
    rig.release()
    rig.until(lambda: rig.screen_state() == "ended")


def missing_hook(rig: Rig) -> None:
    """With headsup's programs gone and its wiring left, the agent works and says nothing of it."""
    (rig.bin / "headsup-hook").unlink()
    rig.is_wired = False
    rig.start()
    rig.submit(Reply(calls=[shell(rig, "touch a")]), Reply(calls=[rig.program.question]))
    rig.expect("needs_input")
    rig.press("Enter")
    rig.expect("needs_input", "Which colour?")
    rig.press(*rig.program.choose)
    rig.expect("done", "Nothing more.")
    rig.check("the tool ran", (rig.project / "a").exists(), True)
    rig.check("a complaint shows", "hook" in rig.screen().lower(), False)


RECORDED = [turns, queued, dialogs, failures, subagents]
SCENARIOS = {
    scenario.__name__: scenario for scenario in [*RECORDED, resume, headless, missing_hook]
}
