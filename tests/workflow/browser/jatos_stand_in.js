// The part of jatos.js that a pack uses, with the ways in which the real one fails.
// jatos_stand_in.py is its server.

window.jatos = (() => {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  const run = query.run ?? query.PROLIFIC_PID ?? "no id";
  let session = { version: -1, data: {} };
  let hasChannel = false;
  let queue = Promise.resolve();

  async function call(what, body = {}) {
    const request = { method: "POST", body: JSON.stringify({ run, ...body }) };
    const response = await fetch(`api/${what}`, request);
    if (!response.ok) throw new Error(what);
    return response.json();
  }

  /** In turn, and a second time before the promise fails. */
  function queued(what, body) {
    const result = queue.then(() => call(what, body).catch(() => call(what, body)));
    queue = result.catch(() => null);
    return result;
  }

  const listen = async () => (session = await call("session").catch(() => session));

  async function start() {
    window.name ||= `tab ${Math.random()}`;
    const reloaded = performance.getEntriesByType("navigation")[0].type === "reload";
    await call("init", { tab: window.name, reloaded });
    Object.assign(window.jatos, { workerId: 1, urlQueryParameters: query });
    await call("channel", { tab: window.name });
    hasChannel = true;
    await listen();
  }

  async function set(key, value) {
    if (!hasChannel) throw new Error("No open batch channel");
    await call("set", { key, value, version: session.version }).finally(listen);
    for (const ms of [150, 400, 900]) setTimeout(listen, ms); // the channel brings others' changes
  }

  return {
    onLoad: (started) => start().then(started, started), // even after a failure
    appendResultData: (data) => queued("append", { data }),
    endStudy: () => location.assign(`end?run=${run}`),
    batchSession: { getAll: () => structuredClone(session.data), set },
  };
})();
