// Written by `headsup install`, which also replaces and removes it.
// Tells headsup what the session is doing. A dialog's title and a turn's last reply go to the hook
// through a pipe. No handler returns anything, so none can change what pi does.

import { spawn } from "node:child_process";

const HOOK = "headsup-hook";

/** @typedef {{ role: string, content?: any, stopReason?: string, errorMessage?: string }} Message */

/** @type {Promise<unknown>} */
let sent = Promise.resolve();

/** Hooks run one at a time, so that they reach the journal in order. @param {object} payload */
function runHook(payload) {
  const run = () =>
    new Promise((resolve) => {
      const hook = spawn(HOOK, ["--agent", "pi"], {
        stdio: ["pipe", "ignore", "ignore"],
        // pi waits for the last hook when it quits.
        timeout: 5000,
      });
      hook.on("error", resolve).on("close", resolve);
      hook.stdin.on("error", () => {}).end(JSON.stringify(payload));
    });
  sent = sent.then(run).catch(() => {});
}

/** @param {Message | undefined} reply @param {boolean} wasAborted */
function ending(reply, wasAborted) {
  /** @type {{ text?: string }[]} */
  const parts = Array.isArray(reply?.content) ? reply.content : [];
  const last_assistant_message = parts.flatMap((part) => part.text ?? []).join("\n");
  if (wasAborted || reply?.stopReason === "aborted") {
    return { kind: "stopped", last_assistant_message };
  }
  return reply?.stopReason === "error"
    ? { kind: "failed", error: "API error", error_details: reply.errorMessage }
    : { kind: "finished", last_assistant_message };
}

/** @param {any} pi */
export default function (pi) {
  /** @type {Message | undefined} */
  let reply;

  /** @param {string} name @param {(event: any) => object | false} toFields */
  const report = (name, toFields) =>
    pi.on(name, (/** @type {any} */ event, /** @type {any} */ context) => {
      const fields = toFields(event);
      if (!fields) return;
      runHook({
        session_id: context.sessionManager.getSessionId(),
        history: context.sessionManager.getSessionFile(),
        title: context.sessionManager.getSessionName() ?? "",
        cwd: context.cwd,
        unattended: context.mode !== "tui",
        ...fields,
      });
    });

  pi.on("message_end", (/** @type {{ message: Message }} */ { message }) => {
    if (message.role === "assistant") reply = message;
  });
  report("session_start", ({ reason }) => ({ kind: reason === "reload" ? "noted" : "opened" }));
  report("session_info_changed", () => ({ kind: "noted" }));
  report("agent_start", () => {
    reply = undefined;
    return { kind: "working" };
  });
  // Not `agent_end`, which a retry or a queued message may follow.
  report("agent_settled", ({ aborted }) => ending(reply, aborted));
  report("ui_prompt_start", ({ kind, title }) => ({
    kind: kind === "confirm" ? "asked_permission" : "asked_question",
    dialog: title,
  }));
  report("ui_prompt_end", () => ({ kind: "answered" }));
  for (const [name, kind] of Object.entries({
    session_before_compact: "compaction_started",
    session_compact: "compaction_finished",
    session_compact_failed: "compaction_finished",
  })) {
    report(name, ({ reason }) => reason === "manual" && { kind });
  }
  report("session_shutdown", ({ reason }) => reason === "quit" && { kind: "closed" });
  // Or pi would exit with its last events unsent.
  pi.on("session_shutdown", async () => void (await sent));
}
