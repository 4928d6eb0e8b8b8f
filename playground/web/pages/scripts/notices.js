// What the page says over the terminal.

export const terminal = document.getElementById("terminal");
const IDS = ["notice", "message", "progress", "copy", "continue", "toast", "warning"];
const [notice, message, progress, copy, button, toast, warning] = IDS.map((id) => document.getElementById(id));
let toastTimer;

export function takeKeys() {
  if (notice.hidden) terminal.querySelector("textarea")?.focus();
}

// Cover the terminal, which then takes no keys. With `onContinue` there is a button, and it has the focus.
export function showNotice(text, { onContinue, toCopy, share } = {}) {
  message.textContent = text;
  progress.hidden = share === undefined;
  progress.value = share ?? 0;
  notice.hidden = false;
  terminal.inert = true;
  button.hidden = !onContinue;
  button.onclick = onContinue;
  copy.hidden = toCopy === undefined;
  copy.value = toCopy ?? "";
  (copy.hidden ? button : copy).focus();
  if (!copy.hidden) copy.select();
}

export function hideNotice() {
  notice.hidden = true;
  terminal.inert = false;
  takeKeys();
}

export function showToast(text, seconds = 3) {
  toast.textContent = text;
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), seconds * 1000);
}

// A warning stays until it is clicked, or is taken back with "".
export function showWarning(text) {
  warning.textContent = text;
  warning.hidden = !text;
}

warning.addEventListener("click", () => {
  showWarning("");
  takeKeys();
});
notice.addEventListener("keydown", (event) => event.key === "Escape" && !button.hidden && button.click());
