// Pyodide, with the standard library and the app as bytecode.

import { loadPyodide } from "../pyodide/pyodide.mjs";

const ASSETS = new URL("../", import.meta.url).href;
const [BLOCK, NAME, SIZE, PREFIX] = [512, [0, 100], [124, 136], [345, 500]];

// Hosts differ in what they compress, so the archives come compressed, under a name that no host unpacks.
async function unzipped(name) {
  const reply = await fetch(ASSETS + name);
  if (!reply.ok) throw new Error(`${name} gave HTTP ${reply.status}.`);
  return new Response(reply.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

function* filesIn(tar) {
  const decoder = new TextDecoder();
  for (let at = 0; tar[at]; ) {
    const field = ([start, end]) => decoder.decode(tar.subarray(at + start, at + end)).replace(/\0.*/s, "");
    const [path, size] = [`/${field(PREFIX)}/${field(NAME)}`.replace("//", "/"), Number.parseInt(field(SIZE), 8)];
    yield [path, tar.subarray(at + BLOCK, at + BLOCK + size)];
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
}

export async function startPython() {
  const app = unzipped("app.bin");
  const standardLibrary = unzipped("stdlib.bin").then((zip) => new Response(zip));
  // Pyodide asks for its standard library by address, while its interpreter is on the way.
  const fetchFile = self.fetch;
  self.fetch = (url, options) => (`${url}`.endsWith("python_stdlib.zip") ? standardLibrary : fetchFile(url, options));
  const loading = loadPyodide({ indexURL: `${ASSETS}pyodide/` });
  const [python, tar] = await Promise.all([loading, app, standardLibrary]);
  for (const [path, content] of filesIn(new Uint8Array(tar))) {
    python.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    python.FS.writeFile(path, content, { canOwn: true });
  }
  python.pyimport("sys").path.append("/app");
  return python;
}
