// Copying and pasting. A page on plain http has no navigator.clipboard.

import { hideNotice, showNotice, showToast, terminal } from "./notices.js";

function copyWithCommand(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("copy", fill, true);
  const done = document.execCommand("copy");
  removeEventListener("copy", fill, true);
  return done;
}

function refuseLargePaste(event) {
  const size = new Blob([event.clipboardData.getData("text/plain")]).size;
  const limit = Number(terminal.dataset.pasteLimit);
  if (size > limit) {
    event.preventDefault();
    event.stopPropagation();
    showToast(`Nothing was pasted: that is ${(size / 1e6).toFixed(1)} MB, and the limit is ${limit / 1e6} MB.`, 10);
  }
}

export function handleClipboard() {
  const writeText = navigator.clipboard?.writeText.bind(navigator.clipboard);
  const copy = async (text) => {
    const written = await writeText?.(text).then(() => true, () => false);
    if (written || copyWithCommand(text)) showToast("Copied.");
    else showNotice("This browser lets only you copy. The text is selected below.", { toCopy: text, onContinue: hideNotice });
  };
  // The app copies with OSC 52, which xterm.js hands to navigator.clipboard.
  if (navigator.clipboard) navigator.clipboard.writeText = copy;
  else navigator.clipboard = { writeText: copy };
  terminal.addEventListener("paste", refuseLargePaste, true);
}
