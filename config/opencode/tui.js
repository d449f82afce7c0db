// Written by `headsup install`, which also replaces and removes it.
// Runs in the TUI of opencode 2, since only a client can answer a question. It tells headsup.js, in
// the server, that it is there, and passes on the answer that the user gives in headsup.

/** @param {any} context */
function setup({ client, data }) {
  // A call fails if the question has just been answered in a pane, or by another TUI.
  const ignore = () => {};
  const stops = [
    data.on("form.created", (/** @type {any} */ { data: { form }, location }) => {
      const call = { rpcID: "headsup", method: "offer", input: { formID: form.id }, location };
      client.rpc.call(call).catch(ignore);
    }),
    data.on("rpc.headsup.answered", (/** @type {any} */ { data: given }) => {
      const { form } = client.session;
      (given.answer ? form.reply(given) : form.cancel(given)).catch(ignore);
    }),
  ];
  return () => stops.forEach((stop) => stop());
}

export default { id: "headsup-tui", setup };
