// Sets the page up around textual.js, which starts the terminal from window.onload.

import { handleClipboard } from "./clipboard.js";
import { sendKeys, watchConnection } from "./connection.js";
import { handleKeys } from "./keys.js";
import { takeKeys, terminal } from "./notices.js";

const [LARGEST_FONT, SMALLEST_FONT, CELL_WIDTH, COLUMNS_WANTED] = [15, 8, 0.6, 106];

// The cookie now holds the token, so it need not stay on a projected screen.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);

// Small enough that a tablet has room for every pane.
const fitting = Math.floor(innerWidth / (CELL_WIDTH * COLUMNS_WANTED));
terminal.dataset.fontSize ||= Math.min(Math.max(fitting, SMALLEST_FONT), LARGEST_FONT);

// textual.js downloads through a pop-up, which browsers may block.
const openWindow = window.open.bind(window);
window.open = (url, ...others) => {
  const key = /\/download\/(\w+)$/.exec(url || "");
  if (!key) return openWindow(url, ...others);
  Object.assign(document.createElement("a"), { href: `download/${key[1]}`, download: "" }).click();
  return null;
};

watchConnection();
handleKeys(sendKeys);
handleClipboard();
addEventListener("focus", takeKeys);

// The terminal measures its cells once, so the font must be there first.
const start = window.onload;
window.onload = (event) => document.fonts.load('16px "Roboto Mono"').finally(() => start(event));
