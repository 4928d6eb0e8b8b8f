// Sets the page up around textual.js, which starts the terminal from window.onload.

import { handleClipboard } from "./clipboard.js";
import * as room from "./connection.js";
import { handleKeys } from "./keys.js";
import { takeKeys, terminal } from "./notices.js";
import * as site from "./site.js";

const [LARGEST_FONT, LARGEST_ASKED, SMALLEST_FONT, CELL_WIDTH, COLUMNS_WANTED] = [15, 40, 8, 0.6, 106];

const { connect, sendKeys } = terminal.dataset.siteSize ? site : room;

// The cookie now holds the token, so it need not stay on a projected screen. textual.js would fetch any "ping".
const address = new URL(location.href);
for (const name of ["token", "ping", "delay"]) address.searchParams.delete(name);
history.replaceState(null, "", address);

// By default small enough that a tablet has room for every pane.
const fitting = Math.min(Math.floor(innerWidth / (CELL_WIDTH * COLUMNS_WANTED)), LARGEST_FONT);
const asked = Math.min(Number.parseInt(address.searchParams.get("fontsize")), LARGEST_ASKED);
terminal.dataset.fontSize = Math.max(asked || fitting, SMALLEST_FONT);

// A shared case goes to the app as a paste. It leaves the address, so that a reload does not open it again.
function openShared() {
  if (!/^#uris\d/.test(location.hash)) return;
  const code = location.hash.slice(1).replace(/%\w\w|[^\w.-]/g, "");
  history.replaceState(null, "", location.pathname + location.search);
  sendKeys(`\x1b[200~${code.includes(".") ? code : `${code}.`}\x1b[201~`);
}

// textual.js downloads through a pop-up, which browsers may block.
const openWindow = window.open.bind(window);
window.open = (url, ...others) => {
  const key = /\/download\/(\w+)$/.exec(url || "");
  if (!key) return openWindow(url, ...others);
  Object.assign(document.createElement("a"), { href: `download/${key[1]}`, download: "" }).click();
  return null;
};

connect(() => {
  openShared();
  addEventListener("hashchange", openShared);
});
handleKeys(sendKeys);
handleClipboard();
addEventListener("focus", takeKeys);

// The terminal measures its cells once, so the font must be there first.
const start = window.onload;
window.onload = (event) => document.fonts.load('16px "Roboto Mono"').finally(() => start(event));
