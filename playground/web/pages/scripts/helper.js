// The second interpreter. A job and its result are pickles, which only the app's own worker sends and reads.

import { startPython } from "./runtime.js";

const jobs = startPython().then((python) => python.pyimport("playground.site.jobs"));

onmessage = async ({ data }) => {
  try {
    postMessage((await jobs).answer(data));
  } catch (error) {
    reportError(error);
  }
};
