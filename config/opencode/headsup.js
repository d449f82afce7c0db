// Written by `headsup install`, which also replaces and removes it.
// Tells headsup what each session is doing. A dialog's text and a turn's last reply go to the hook
// through a pipe, and an answer that the user gives in headsup comes back through another.

import { spawn } from "node:child_process";

const HOOK = "headsup-hook";

/**
 * @typedef {{ id?: string, type: string, properties?: any, data?: any, location?: any }} AgentEvent
 * @typedef {{ id: string, texts: Map<unknown, string> }} Reply A message, and the text of its parts.
 * @typedef {{ parent?: string, directory?: string, title?: string, reply?: Reply, inputs: Map<string, unknown> }} Session
 * @typedef {{ reply?: string, message?: string, answers?: string[][] }} Answer
 * @typedef {(answer: Answer) => unknown} Responder Gives opencode the answer to one request.
 * @typedef {{ id: string, fields: object, form?: any, respond?: Responder }} Dialog `id` is the session that asks.
 */

/** @type {any} */
const shared = globalThis;

/**
 * Version 2 sets a plugin up once for each open folder, and gives every copy every event.
 * @type {{ sessions: Map<string, Session>, dialogs: Map<string, Dialog>, contexts: Map<string, any>, heard: Set<string>, sent: Promise<unknown> }}
 */
const state = (shared[Symbol.for("headsup.state")] ??= {
  sessions: new Map(),
  dialogs: new Map(),
  contexts: new Map(),
  heard: new Set(),
  sent: Promise.resolve(),
});

/**
 * Hooks run one at a time, so that they reach the journal in order. One that waits for an answer
 * prints an empty line once its record is written, and exits when its dialog closes.
 * @param {object} payload @param {Responder} [respond]
 */
function runHook(payload, respond) {
  const run = () =>
    new Promise((resolve) => {
      const hook = spawn(HOOK, ["--agent", "opencode"], { stdio: ["pipe", "pipe", "ignore"] });
      let output = "";
      hook.stdout.setEncoding("utf8").on("data", (text) => resolve((output += text)));
      hook.on("error", resolve).on("close", async () => {
        resolve(undefined);
        try {
          if (output.trim()) await respond?.(JSON.parse(output));
        } catch {
          // The request was answered in the pane at the same moment.
        }
      });
      hook.stdin.on("error", resolve).end(JSON.stringify(payload));
    });
  state.sent = state.sent.then(run).catch(() => {});
  return state.sent;
}

/** @param {string} id @returns {Session} */
function session(id) {
  const known = state.sessions.get(id) ?? { inputs: new Map() };
  state.sessions.set(id, known);
  return known;
}

/** @param {string} id @param {string} message @param {unknown} part @param {string} text */
function noteReply(id, message, part, text) {
  const own = session(id);
  if (own.parent || !text) return;
  if (own.reply?.id !== message) own.reply = { id: message, texts: new Map() };
  own.reply.texts.set(part, text);
}

/** The words with which a turn ends. @param {string} id @param {string} [error] */
function takeEnding(id, error) {
  const own = session(id);
  const reply = own.reply && [...own.reply.texts.values()].join("\n");
  own.reply = undefined;
  return error === undefined ? { last_assistant_message: reply } : { error_details: error };
}

/** A subagent's events count under the session that started it. @param {string} id */
function rootOf(id) {
  for (let parent; (parent = session(id).parent);) id = parent;
  return id;
}

/** @param {string} id @param {object} fields @param {Responder} [respond] */
function report(id, fields, respond) {
  const root = rootOf(id);
  const { directory, title } = session(root);
  const payload = {
    session_id: root,
    subagent: root === id ? undefined : id,
    cwd: directory,
    // Until it has made one up, a session is named after the time.
    title: title?.startsWith("New session - ") ? undefined : title,
    // The TUI shortens a title of more than 40 characters to 37.
    title_mark: title && `OC | ${title.length > 40 ? title.slice(0, 37) : title}`,
    ...fields,
  };
  return runHook(payload, respond);
}

const ASKS = /^(permission\.asked|question\.asked|form\.created)$/;
const ANSWERS = /^(permission|question|form)\.(replied|rejected|cancelled)$/;
const TURN_ENDS = /^session\.(idle|deleted|execution\.(succeeded|failed|interrupted))$/;

/** The oldest open dialog that counts with this session. @param {string} id @param {boolean} isShared */
function firstDialog(id, isShared) {
  return [...state.dialogs.values()].find((open) => !isShared || rootOf(open.id) === rootOf(id));
}

/** What the hook is told of a dialog. @param {string} id @param {string} type @param {any} data */
function describeDialog(id, type, data) {
  if (type === "permission.asked") {
    const input = session(id).inputs.get(data.tool?.callID ?? data.source?.id);
    const request = { input, metadata: data.metadata, patterns: data.patterns ?? data.resources };
    return { kind: "asked_permission", tool: data.permission ?? data.action, request };
  }
  const fromForm = data.form?.fields?.map((/** @type {any} */ field) => ({
    question: field.description ?? field.title ?? field.key,
    options: field.options,
    multiple: field.type === "multiselect",
  }));
  const questions = data.questions ?? fromForm;
  return { kind: "asked_question", tool: "question", request: questions && { questions } };
}

/** @param {Dialog} dialog @param {boolean} isShared */
function reportDialog({ id, fields, respond }, isShared) {
  report(id, { ...fields, can_answer: Boolean(respond), shared: isShared }, respond);
}

/**
 * Several dialogs can be open at once. The oldest is reported, and the session waits until the last
 * is answered.
 * @param {string} id @param {string} type @param {any} data @param {boolean} isShared
 * @param {Responder} [respond] For the dialog that this event opens.
 */
function followDialogs(id, type, data, isShared, respond) {
  const before = firstDialog(id, isShared);
  const request = data.requestID ?? data.form?.id ?? data.id;
  if (ASKS.test(type)) {
    const fields = describeDialog(id, type, data);
    state.dialogs.set(request, { id, fields, form: data.form, respond });
  } else if (ANSWERS.test(type)) {
    state.dialogs.delete(request);
  } else if (TURN_ENDS.test(type)) {
    // Esc ends a turn with no reply to its dialogs.
    for (const [key, open] of state.dialogs) if (open.id === id) state.dialogs.delete(key);
    session(id).inputs.clear();
  }
  const after = firstDialog(id, isShared);
  if (after === before) return;
  if (after) reportDialog(after, isShared);
  else report(id, { kind: "answered", shared: isShared });
}

/**
 * The client of version 1 has no methods for these routes, so this uses its own transport.
 * @param {any} client @param {string} type @param {string} request @returns {Responder | undefined}
 */
function responderOfVersion1(client, type, request) {
  if (!client?._client?.post) return undefined;
  const subject = type.split(".")[0];
  return (body) => {
    const verb = subject === "question" && !body.answers ? "reject" : "reply";
    return client._client.post({ url: `/${subject}/${request}/${verb}`, body });
  };
}

/**
 * Version 1 runs inside the TUI, so its sessions share one pane.
 * @param {{ client: any, directory: string }} input
 */
async function server({ client, directory }) {
  const busy = new Set();
  /** Sessions whose context has overflowed. Unless a compaction follows, their turn has failed. */
  const overflowed = new Set();
  const isShared = process.argv.some((word) => word === "serve" || word === "web");
  let wasRefused = false;
  /** @param {string} id @param {object} ending @param {string} [error] */
  const end = (id, ending, error) => {
    const words = takeEnding(id, error);
    if (busy.delete(id) && busy.size === 0) report(id, { ...ending, ...words });
  };

  return {
    /** @param {{ event: AgentEvent }} input */
    event: async ({ event: { type, properties: data } }) => {
      const id = data?.sessionID;
      if (!id) return;
      session(id).directory ??= directory;
      if (type === "session.created" || type === "session.updated") {
        Object.assign(session(id), { parent: data.info?.parentID, title: data.info?.title });
      }
      // The text of a prompt has no time.
      if (type === "message.part.updated" && data.part?.type === "text" && data.part.time) {
        noteReply(id, data.part.messageID, data.part.id, data.part.text);
      }
      followDialogs(id, type, data, isShared, responderOfVersion1(client, type, data.id));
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
        if (data.error?.name === "MessageAbortedError") end(id, { kind: "stopped" });
        else end(id, { kind: "failed", error: "API error" }, data.error?.data?.message ?? "");
      } else if (type === "session.idle" && overflowed.delete(id)) {
        end(id, { kind: "failed", error: "context overflow" }, "");
      } else if (type === "session.idle") {
        end(id, { kind: wasRefused ? "stopped" : "finished" });
      }
    },
    /** @param {{ sessionID: string, callID: string }} call @param {{ args: unknown }} input */
    "tool.execute.before": async (call, input) => {
      session(call.sessionID).inputs.set(call.callID, input.args);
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

/**
 * A permission is answered through the context of its own folder. For a form, see `acceptOffer`.
 * @param {string} type @param {any} data @param {string} [directory] @returns {Responder | undefined}
 */
function responderOfVersion2(type, { sessionID, id: requestID }, directory) {
  const api = state.contexts.get(directory ?? "")?.permission;
  if (type !== "permission.asked" || !api?.reply) return undefined;
  return ({ reply, message }) =>
    api.reply({ sessionID, requestID, decision: reply, ...(message && { message }) });
}

const OBJECT = { type: "object" };
/** What this plugin and tui.js say to each other. */
const TUI_RPC = {
  id: "headsup",
  methods: { offer: { input: OBJECT, output: OBJECT } },
  events: { answered: { schema: OBJECT } },
};

/**
 * A TUI has offered to pass on the answer to a form, which makes that answerable.
 * @param {string} formID @param {(given: object) => unknown} tellTuis
 */
function acceptOffer(formID, tellTuis) {
  const dialog = state.dialogs.get(formID);
  if (dialog?.form?.metadata?.kind !== "question" || dialog.respond) return;
  dialog.respond = ({ answers, message }) => {
    const entries = answers?.map((chosen, index) => {
      const { key, type } = dialog.form.fields[index];
      return [key, type === "multiselect" ? chosen : chosen[0]];
    });
    const outcome = entries ? { answer: Object.fromEntries(entries) } : message && { message };
    return tellTuis({ sessionID: dialog.id, formID, ...outcome });
  };
  if (firstDialog(dialog.id, true) === dialog) reportDialog(dialog, true);
}

/** @param {any} context */
async function takeOffers(context) {
  const registration = await context.rpc.register(TUI_RPC, {
    offer: async (/** @type {{ formID: string }} */ { formID }) => {
      acceptOffer(formID, (given) => registration.events.emit("answered", given));
      return {};
    },
  });
}

/** @param {AgentEvent} event @param {string | undefined} directory */
function hear({ id: eventId, type, data, location }, directory) {
  const id = data?.sessionID ?? data?.form?.sessionID;
  if (!id || !eventId) return;
  const own = session(id);
  own.directory = location?.directory ?? own.directory ?? directory;
  if (type === "session.created") own.parent = data.parentID;
  if (type === "session.created" || type === "session.renamed") own.title = data.title;

  const hasText = type === "session.tool.called" || type === "session.text.ended";
  const matters = hasText || type in TURNS || ASKS.test(type) || ANSWERS.test(type);
  if (!matters || state.heard.has(eventId)) return;
  state.heard.add(eventId);
  if (state.heard.size > 1000) state.heard.delete(state.heard.values().next().value ?? "");
  if (type === "session.tool.called") own.inputs.set(data.id, data.input);
  if (type === "session.text.ended")
    noteReply(id, data.assistantMessageID, data.ordinal, data.text);
  followDialogs(id, type, data, true, responderOfVersion2(type, data, own.directory));
  const words = TURN_ENDS.test(type) && takeEnding(id, data.error?.message);
  if (type in TURNS && !own.parent) report(id, { ...TURNS[type], ...words, shared: true });
}

/** Version 2 runs in a server that all TUIs share. Version 1 calls this too, without events. @param {any} context */
function setup(context) {
  if (!context?.event) return;
  state.contexts.set(context.location?.directory, context);
  takeOffers(context).catch(() => {});
  (async () => {
    for await (const event of await context.event.subscribe())
      hear(event, context.location?.directory);
  })().catch(() => {});
}

export default { id: "headsup", server, setup };
