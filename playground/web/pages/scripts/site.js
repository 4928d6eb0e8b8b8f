// The static site's transport: a Web Worker that speaks a room's messages, in the guise of a WebSocket.

import { hideNotice, showNotice, showWarning, terminal } from "./notices.js";

const NOT_KEPT = {
  blocked: "This browser blocks storage, so your work and progress end with this page. Ctrl+S downloads your work.",
  full: "This browser's storage is full, so your latest work is not kept. Ctrl+S downloads it.",
};
const CRASHED = "The playground has stopped. Continue starts it again, with the work that was kept.";

let worker;
let socket;

export function sendKeys(text) {
  worker.postMessage(JSON.stringify(["stdin", text]));
}

function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

function showProgress(bytes) {
  const size = Number(terminal.dataset.siteSize);
  const megabytes = (count) => (count / 1e6).toFixed(1);
  const text = bytes < size ? `Loading Python: ${megabytes(bytes)} of ${megabytes(size)} MB` : "Starting Python…";
  showNotice(text, { share: bytes / size });
}

// A tab's name outlasts a reload. Where the session's storage is blocked, the worker chooses.
function remembered(tab) {
  try {
    if (tab) sessionStorage.setItem(location.pathname, tab);
    return sessionStorage.getItem(location.pathname);
  } catch {
    return null;
  }
}

// Browsers allow this only on https and on loopback.
async function keepForOffline() {
  try {
    await navigator.serviceWorker.register("offline.js");
    await navigator.serviceWorker.ready;
    terminal.dataset.offline = "ready";
  } catch {
    terminal.dataset.offline = "unavailable";
  }
}

function fail(reason) {
  showNotice(`The playground could not start: ${reason}`, { onContinue: () => location.reload() });
}

export function connect(onReady) {
  let hasStarted = false;
  const handlers = {
    progress: (bytes) => hasStarted || showProgress(bytes),
    tab: remembered,
    storage: (problem) => showWarning(NOT_KEPT[problem] ?? ""),
    download,
    failed: (reason) => (hasStarted ? showNotice(CRASHED, { onContinue: () => location.reload() }) : fail(reason)),
    output(bytes) {
      socket.dispatchEvent(new MessageEvent("message", { data: bytes }));
    },
    ready() {
      hasStarted = true;
      hideNotice();
      onReady();
      keepForOffline();
    },
  };
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.addEventListener("error", () => fail("its files did not load."));
  worker.addEventListener("message", ({ data: [kind, detail] }) => handlers[kind](detail));
  worker.postMessage({ site: new URL(".", location.href).href, tab: remembered() });
  showProgress(0);

  window.WebSocket = class extends EventTarget {
    constructor(url) {
      super();
      socket = this;
      const query = new URLSearchParams(url.split("?")[1]);
      this.send(JSON.stringify(["resize", { width: Number(query.get("width")), height: Number(query.get("height")) }]));
      setTimeout(() => this.dispatchEvent(new Event("open")));
    }
    send(message) {
      worker.postMessage(message);
    }
  };
}
