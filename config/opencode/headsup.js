// Written by `headsup install`, which also replaces and removes it.
// Tells headsup what each session is doing. It passes on ids and kinds, never a prompt.

import { spawn } from "node:child_process";

const HOOK = "headsup-hook";

/**
 * @typedef {{ id?: string, type: string, properties?: any, data?: any, location?: any }} AgentEvent
 * @typedef {{ parent?: string, directory?: string, title?: string }} Session
 * @typedef {{ id: string, fields: object }} Dialog The session that asks, and what to report.
 */

/** @type {any} */
const shared = globalThis;

/**
 * Version 2 sets a plugin up once for each open folder, and gives every copy every event.
 * @type {{ sessions: Map<string, Session>, dialogs: Map<string, Dialog>, heard: Set<string>, sent: Promise<unknown> }}
 */
const state = (shared[Symbol.for("headsup")] ??= {
  sessions: new Map(),
  dialogs: new Map(),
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

/** A subagent's events count under the session that started it. @param {string} id */
function rootOf(id) {
  for (let parent; (parent = session(id).parent);) id = parent;
  return id;
}

/** @param {string} id @param {object} fields */
function report(id, fields) {
  const root = rootOf(id);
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

const ASKS = /^(permission\.asked|question\.asked|form\.created)$/;
const ANSWERS = /^(permission|question|form)\.(replied|rejected|cancelled)$/;
const TURN_ENDS = /^session\.(idle|deleted|execution\.(succeeded|failed|interrupted))$/;

/** The oldest open dialog that counts with this session. @param {string} id @param {boolean} isShared */
function firstDialog(id, isShared) {
  return [...state.dialogs.values()].find((open) => !isShared || rootOf(open.id) === rootOf(id));
}

/**
 * Several dialogs can be open at once, and the session waits until the last is answered.
 * @param {string} id @param {string} type @param {any} data @param {boolean} isShared
 */
function followDialogs(id, type, data, isShared) {
  const before = firstDialog(id, isShared);
  const request = data.requestID ?? data.form?.id ?? data.id;
  if (type === "permission.asked") {
    const tool = data.permission ?? data.action;
    state.dialogs.set(request, { id, fields: { kind: "asked_permission", tool } });
  } else if (ASKS.test(type)) {
    state.dialogs.set(request, { id, fields: { kind: "asked_question", tool: "question" } });
  } else if (ANSWERS.test(type)) {
    state.dialogs.delete(request);
  } else if (TURN_ENDS.test(type)) {
    // Esc ends a turn with no reply to its dialogs.
    for (const [key, open] of state.dialogs) if (open.id === id) state.dialogs.delete(key);
  }
  const after = firstDialog(id, isShared);
  if (after === before) return;
  if (after) report(after.id, { ...after.fields, shared: isShared });
  else report(id, { kind: "answered", shared: isShared });
}

/** Version 1 runs inside the TUI, so its sessions share one pane. @param {{ directory: string }} input */
async function server({ directory }) {
  const busy = new Set();
  /** Sessions whose context has overflowed. Unless a compaction follows, their turn has failed. */
  const overflowed = new Set();
  const isShared = process.argv.some((word) => word === "serve" || word === "web");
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
      followDialogs(id, type, data, isShared);
      if (ASKS.test(type) || ANSWERS.test(type)) {
        wasRefused = data.reply === "reject" || type === "question.rejected";
      } else if (session(id).parent) {
        // A subagent's turns lie inside its parent's.
      } else if (type === "session.status" && data.status?.type !== "idle") {
        wasRefused = false;
        if (!busy.has(id) && !firstDialog(id, isShared)) report(id, { kind: "working" });
        busy.add(id);
      } else if (type === "session.error" && data.error?.name === "ContextOverflowError") {
        overflowed.add(id);
      } else if (type === "session.compacted") {
        overflowed.delete(id);
      } else if (type === "session.error") {
        const isEsc = data.error?.name === "MessageAbortedError";
        end(id, isEsc ? { kind: "stopped" } : { kind: "failed", error: "API error" });
      } else if (type === "session.idle" && overflowed.delete(id)) {
        end(id, { kind: "failed", error: "context overflow" });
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

  const matters = type in TURNS || ASKS.test(type) || ANSWERS.test(type);
  if (!matters || state.heard.has(eventId)) return;
  state.heard.add(eventId);
  if (state.heard.size > 1000) state.heard.delete(state.heard.values().next().value ?? "");
  followDialogs(id, type, data, true);
  if (type in TURNS && !own.parent) report(id, { ...TURNS[type], shared: true });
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
