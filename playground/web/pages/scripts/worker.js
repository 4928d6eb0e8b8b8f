// The app. It takes the messages that a room's socket takes.

import { startPython } from "./runtime.js";
import { STATE, chooseTab, mirror, openStorage } from "./storage.js";

const tell = (kind, detail) => postMessage([kind, detail]);

function reportProgress() {
  const fetchFile = self.fetch;
  let loaded = 0;
  self.fetch = async (...request) => {
    const reply = await fetchFile(...request);
    const count = new WritableStream({ write: (chunk) => tell("progress", (loaded += chunk.length)) });
    reply.clone().body.pipeTo(count).catch(() => {});
    return reply;
  };
}

// Slow analysis goes to a second interpreter, which is started when it is first needed. It gets one job at a time.
let helper;
function inTheBackground(job) {
  helper ??= new Worker(new URL("helper.js", import.meta.url), { type: "module" });
  return new Promise((resolve, reject) => {
    helper.onmessage = ({ data }) => resolve(data);
    helper.onerror = (event) => reject(new Error(event.message));
    helper.postMessage(job);
  });
}

async function run({ site, tab: earlierTab }) {
  const waiting = [];
  const sized = new Promise((resolve) => (onmessage = ({ data }) => resolve(waiting.push(data))));
  reportProgress();
  const starting = startPython();
  const storage = await openStorage(site);
  const tab = await chooseTab(earlierTab, storage.files);
  tell("tab", tab);
  const [python] = await Promise.all([starting, sized]);
  mirror(python.FS, storage, (problem) => tell("storage", problem));

  const encoder = new TextEncoder();
  const page = {
    write: (text) => tell("output", encoder.encode(text).buffer),
    download: (name, text) => tell("download", { name, text }),
    ready: () => tell("ready"),
    analyse: inTheBackground,
    listen(receive) {
      const kept = receive.copy();
      onmessage = ({ data }) => kept(data);
      waiting.forEach((message) => kept(message));
    },
  };
  await python.pyimport("playground.site.in_browser").run_app(page, STATE, site, tab);
  throw new Error("the app has ended.");
}

onmessage = ({ data }) =>
  run(data).catch((error) => {
    console.error(error);
    tell("failed", error.message);
  });
