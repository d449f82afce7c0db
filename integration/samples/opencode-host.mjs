// Usage: node opencode-host.mjs PLUGIN 1|2. Prints a line each time an event has been dealt with.
import { readFileSync } from "node:fs";
import { EventEmitter, on } from "node:events";
import { createInterface } from "node:readline";

const [path, version] = process.argv.slice(2);
const plugin = (await import(`data:text/javascript,${encodeURIComponent(readFileSync(path, "utf8"))}`)).default;

const bus = new EventEmitter();
const events = async function* (source) {
  for await (const [event] of source) yield event;
};
// Version 2 sets the plugin up once for each open folder; version 1 calls it without events.
const context = version === "2" ? { event: { subscribe: () => events(on(bus, "event")) } } : {};
await Promise.all([plugin.setup(context), plugin.setup(context)]);
const handlers = version === "1" && (await plugin.server({ directory: "/home/dev/demo" }));

for await (const line of createInterface({ input: process.stdin })) {
  const event = JSON.parse(line);
  if (event === "dispose") await handlers.dispose();
  else if (handlers) await handlers.event({ event });
  else bus.emit("event", event);
  await new Promise(setImmediate);
  await globalThis[Symbol.for("headsup")].sent;
  console.log();
}
