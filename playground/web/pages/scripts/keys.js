// Keys that xterm.js would swallow, or send as others. They go to the app in the kitty keyboard protocol.

import { terminal } from "./notices.js";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const EDITING_LETTERS = "acx";
const [SHIFT, CTRL] = [1, 4];
const [HOME, END, BACKSPACE] = [(held) => `\x1b[1;${held + 1}H`, (held) => `\x1b[1;${held + 1}F`, 127];

// On a layout without Latin letters, shortcuts go by the key's place.
function letterOf(event) {
  if (/^[a-z]$/i.test(event.key)) return event.key.toLowerCase();
  return /^\p{L}$/u.test(event.key) ? /^Key([A-Z])$/.exec(event.code)?.[1].toLowerCase() : undefined;
}

function sequenceOf(event) {
  const shift = event.shiftKey ? SHIFT : 0;
  const letter = letterOf(event);
  if (letter && (EDITING_LETTERS + terminal.dataset.controlLetters).includes(letter)) {
    return shift && letter !== "z" ? undefined : `\x1b[${letter.charCodeAt(0)};${(CTRL | shift) + 1}u`;
  }
  const withCmd = { ArrowLeft: HOME(shift), ArrowRight: END(shift), ArrowUp: HOME(CTRL | shift), ArrowDown: END(CTRL | shift) };
  const withEither = { Backspace: `\x1b[${BACKSPACE};${CTRL + 1}u`, Home: HOME(CTRL | shift), End: END(CTRL | shift) };
  return withEither[event.key] ?? (event.metaKey ? withCmd[event.key] : undefined);
}

export function handleKeys(send) {
  const pressed = (event) => {
    // AltGr is reported as Ctrl with Alt, and types braces on many layouts.
    if (event.altKey || !(event.ctrlKey || (IS_APPLE && event.metaKey))) return;
    if (letterOf(event) === "v") {
      event.stopPropagation(); // The browser pastes.
    } else if (sequenceOf(event)) {
      event.stopPropagation();
      event.preventDefault();
      send(sequenceOf(event));
    }
  };
  terminal.addEventListener("keydown", pressed, true);
}
