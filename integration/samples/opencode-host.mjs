// Usage: node opencode-host.mjs PLUGIN 1|2. Each time an event has been dealt with, it prints a line
// with all the calls that the plugin has made to the API.
import { readFileSync } from "node:fs";
import { EventEmitter, on } from "node:events";
import { createInterface } from "node:readline";

const [path, version] = process.argv.slice(2);
const load = async (path) =>
  (await import(`data:text/javascript,${encodeURIComponent(readFileSync(path, "utf8"))}`)).default;
const plugin = await load(path);

const bus = new EventEmitter();
const events = async function* (source) {
  for await (const [event] of source) yield event;
};
// Version 2 sets the plugin up once for each open folder; version 1 calls it without events.
const calls = [];
const methods = {};
const contextOf = (directory) => ({
  location: { directory },
  event: version === "2" && { subscribe: () => events(on(bus, "event")) },
  permission: { reply: async (call) => calls.push({ directory, ...call }) },
  rpc: {
    register: async ({ id }, handlers) => {
      methods[`${directory} ${id}`] = handlers;
      const emit = (name, data) => bus.emit("event", { type: `rpc.${id}.${name}`, data });
      return { events: { emit } };
    },
  },
});
await Promise.all(["/home/dev/demo", "/home/dev/other"].map((it) => plugin.setup(contextOf(it))));
const client = { _client: { post: async (call) => calls.push(call) } };
const handlers = version === "1" && (await plugin.server({ client, directory: "/home/dev/demo" }));

// An event reaches a TUI of version 2 only after the server's own plugins.
const tuiContext = {
  data: { on: (type, handle) => bus.on("event", (it) => it.type === type && setImmediate(handle, it)) },
  client: {
    rpc: { call: (it) => methods[`${it.location.directory} ${it.rpcID}`][it.method](it.input) },
    session: { form: { reply: async (it) => calls.push(it), cancel: async (cancel) => calls.push({ cancel }) } },
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const event = JSON.parse(line);
  if (event === "dispose") await handlers.dispose();
  else if (event === "tui") (await load(path.replace(".js", "-tui/tui.js"))).setup(tuiContext);
  else if (event.call) await handlers["tool.execute.before"](event.call, { args: event.args });
  else if (handlers) await handlers.event({ event });
  else bus.emit("event", event);
  await new Promise(setImmediate);
  await globalThis[Symbol.for("headsup.state")].sent;
  console.log(JSON.stringify(calls));
}
