/* exported jatos */
// The part of jatos.js that a pack uses, written from JATOS's manual. jatos_stand_in.py is its server.
"use strict";

const jatos = (() => {
  let session = { version: -1, data: {} };
  const query = Object.fromEntries(new URLSearchParams(location.search));

  async function call(what, body = {}) {
    const response = await fetch(`api/${what}`, { method: "POST", body: JSON.stringify({ run: query.PROLIFIC_PID, ...body }) });
    if (!response.ok) throw new Error(what);
    return response.json();
  }

  const listen = async () => (session = await call("session"));
  return {
    workerId: 1,
    urlQueryParameters: query,
    onLoad: (start) => listen().then(start),
    appendResultData: (data) => call("append", { data }),
    endStudy: () => call("end").then((address) => location.assign(address)),
    batchSession: {
      getAll: () => structuredClone(session.data),
      set: (key, value) => call("set", { key, value, version: session.version }).finally(listen),
    },
  };
})();
