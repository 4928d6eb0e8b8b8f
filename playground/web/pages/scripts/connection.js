// The socket: whether the host still answers, why it closed, and the way back.

import { hideNotice, showNotice, terminal } from "./notices.js";

const HOST_STOPPED = 1001;
const REASONS = {
  [HOST_STOPPED]: "The host has stopped the server. Your work is kept, and this page goes on when it is back.",
  4001: "Paused while you were away. Your work is kept.",
  4002: "Your work has moved to another tab.",
  4003: "Sorry, the room is full.",
};
const DROPPED = "The connection dropped. Your work is kept, and this page goes on when it is back.";
const SILENT = "The host does not answer, so typing is paused. Your last keys may not have arrived.";
const NEW_ROOM = "This is a new room. Work from your host's earlier one is not here.";
const [PING_EVERY, SILENT_AFTER, GIVE_UP_AFTER, RETRY_EVERY] = [1000, 2500, 12000, 2000];

let socket;
let state = "starting";
let askedAt = null;
let reconnecting = false;

export function sendKeys(text) {
  if (state === "alive") socket.send(JSON.stringify(["stdin", text]));
}

async function reloadOnceReachable() {
  if (reconnecting) return;
  reconnecting = true;
  while (state !== "alive") {
    await new Promise((resolve) => setTimeout(resolve, RETRY_EVERY / 2));
    const options = { cache: "no-store", signal: AbortSignal.timeout(RETRY_EVERY) };
    const reply = await fetch("static/css/xterm.css", options).catch(() => null);
    if (reply && reply.status < 500 && state !== "alive") return location.reload();
  }
  reconnecting = false;
}

function heard(onReady) {
  const isFirst = state === "starting";
  askedAt = null;
  if (isFirst && terminal.dataset.newRoom) showNotice(NEW_ROOM, { onContinue: hideNotice });
  else if (state !== "alive") hideNotice();
  state = "alive";
  if (isFirst) onReady();
}

// A network can go dead without closing anything; only a ping that stays unanswered shows it.
function checkPulse() {
  if (state !== "alive" && state !== "silent") return;
  if (askedAt === null) {
    askedAt = performance.now();
    socket.send(JSON.stringify(["ping", `${Date.now()}`]));
  }
  const waited = performance.now() - askedAt;
  if (waited > SILENT_AFTER && state === "alive") {
    state = "silent";
    showNotice(SILENT, { onContinue: () => location.reload() });
  }
  if (waited > GIVE_UP_AFTER) reloadOnceReachable();
}

function closed({ code }) {
  state = "closed";
  showNotice(REASONS[code] || DROPPED, { onContinue: () => location.reload() });
  if (code === HOST_STOPPED || code === 1006) reloadOnceReachable();
}

export function connect(onReady) {
  terminal.dataset.sessionWebsocketUrl = new URL("ws", location.href).href.replace(/^http/, "ws");
  // textual.js keeps its socket to itself, so it is caught as it is made.
  window.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      socket = this;
      this.addEventListener("message", (event) => {
        if (typeof event.data !== "string" || state !== "starting") heard(onReady);
        if (typeof event.data === "string" && event.data.startsWith('["pong"')) event.stopImmediatePropagation();
      });
      this.addEventListener("close", closed);
    }
    send(data) {
      if (this.readyState === WebSocket.OPEN) super.send(data);
      else if (this.readyState === WebSocket.CONNECTING) this.addEventListener("open", () => super.send(data));
    }
  };
  setInterval(checkPulse, PING_EVERY);
}
