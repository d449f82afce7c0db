// Written by `headsup install`, which also replaces and removes it.
// Tells headsup what each session is doing. It passes on ids and kinds, never a prompt.

import { spawn } from "node:child_process";

const HOOK = "headsup-hook";

/**
 * @typedef {{ id?: string, type: string, properties?: any, data?: any, location?: any }} AgentEvent
 * @typedef {{ parent?: string, directory?: string, title?: string }} Session
 */

/** @type {any} */
const shared = globalThis;

/**
 * Version 2 sets a plugin up once for each open folder, and gives every copy every event.
 * @type {{ sessions: Map<string, Session>, heard: Set<string>, sent: Promise<unknown> }}
 */
const state = (shared[Symbol.for("headsup")] ??= {
  sessions: new Map(),
  heard: new Set(),
  sent: Promise.resolve(),
});

/** Hooks run one at a time, so that they reach the journal in order. @param {object} payload */
function runHook(payload) {
  const run = () =>
    new Promise((resolve) => {
      const hook = spawn(HOOK, ["--agent", "opencode"], { stdio: ["pipe", "ignore", "ignore"] });
      hook.on("error", resolve).on("close", resolve);
      hook.stdin.on("error", resolve).end(JSON.stringify(payload));
    });
  state.sent = state.sent.then(run).catch(() => {});
  return state.sent;
}

/** @param {string} id @returns {Session} */
function session(id) {
  const known = state.sessions.get(id) ?? {};
  state.sessions.set(id, known);
  return known;
}

/** A subagent's events count under the session that started it. @param {string} id @param {object} fields */
function report(id, fields) {
  let root = id;
  for (let parent; (parent = session(root).parent);) root = parent;
  const { directory, title } = session(root);
  return runHook({
    session_id: root,
    subagent: root === id ? undefined : id,
    cwd: directory,
    // The TUI shortens a title of more than 40 characters to 37.
    title_mark: title && `OC | ${title.length > 40 ? title.slice(0, 37) : title}`,
    ...fields,
  });
}

/** @param {string} type @param {any} data @returns {object | undefined} */
function dialog(type, data) {
  if (type === "permission.asked")
    return { kind: "asked_permission", tool: data.permission ?? data.action };
  if (type === "question.asked" || type === "form.created") return { kind: "asked_question" };
  if (/^(permission|question|form)\.(replied|rejected|cancelled)$/.test(type))
    return { kind: "answered" };
}

/** Version 1 runs inside the TUI, so its sessions share one pane. @param {{ directory: string }} input */
async function server({ directory }) {
  const busy = new Set();
  let wasRefused = false;
  /** @param {string} id @param {object} ending */
  const end = (id, ending) => busy.delete(id) && busy.size === 0 && report(id, ending);

  return {
    /** @param {{ event: AgentEvent }} input */
    event: async ({ event: { type, properties: data } }) => {
      const id = data?.sessionID;
      if (!id) return;
      session(id).directory ??= directory;
      if (type === "session.created" || type === "session.updated") {
        Object.assign(session(id), { parent: data.info?.parentID, title: data.info?.title });
      }
      const asked = dialog(type, data);
      if (asked) {
        wasRefused = data.reply === "reject" || type === "question.rejected";
        report(id, asked);
      } else if (session(id).parent) {
        // A subagent's turns lie inside its parent's.
      } else if (type === "session.status" && data.status?.type !== "idle") {
        wasRefused = false;
        if (!busy.has(id)) report(id, { kind: "working" });
        busy.add(id);
      } else if (type === "session.error") {
        const isEsc = data.error?.name === "MessageAbortedError";
        end(id, isEsc ? { kind: "stopped" } : { kind: "failed", error: "API error" });
      } else if (type === "session.idle") {
        end(id, { kind: wasRefused ? "stopped" : "finished" });
      }
    },
    dispose: () => runHook({ kind: "closed" }),
  };
}

/** @type {Record<string, object>} */
const TURNS = {
  "session.execution.started": { kind: "working" },
  "session.execution.succeeded": { kind: "finished" },
  "session.execution.failed": { kind: "failed", error: "API error" },
  "session.execution.interrupted": { kind: "stopped" },
  "session.renamed": { kind: "noted" },
  "session.deleted": { kind: "closed" },
};

/** @param {AgentEvent} event @param {string | undefined} directory */
function hear({ id: eventId, type, data, location }, directory) {
  const id = data?.sessionID ?? data?.form?.sessionID;
  if (!id || !eventId) return;
  const own = session(id);
  own.directory = location?.directory ?? own.directory ?? directory;
  if (type === "session.created") own.parent = data.parentID;
  if (type === "session.created" || type === "session.renamed") own.title = data.title;

  const fields = dialog(type, data) ?? (own.parent ? undefined : TURNS[type]);
  if (!fields || state.heard.has(eventId)) return;
  state.heard.add(eventId);
  if (state.heard.size > 1000) state.heard.delete(state.heard.values().next().value ?? "");
  report(id, { ...fields, shared: true });
}

/** Version 2 runs in a server that all TUIs share. Version 1 calls this too, without events. @param {any} context */
function setup(context) {
  if (!context?.event) return;
  (async () => {
    for await (const event of await context.event.subscribe())
      hear(event, context.location?.directory);
  })().catch(() => {});
}

export default { id: "headsup", server, setup };
