// As python_server.py, for the TypeScript SDK. It runs in the folder that holds the package. Usage: … PACKAGE.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const name = process.argv[2];
const entry = name.endsWith("/sdk") ? `${name}/server/mcp.js` : name;
const { McpServer, ResourceTemplate } = createRequire(`${process.cwd()}/`)(entry);

function built({ resources }) {
  const server = new McpServer({ name: "oracle", version: "1" });
  const refused = [];
  // Without any resource, the server would not know the method.
  server.registerResource("spare", "spare://spare", {}, () => ({ contents: [] }));
  resources.forEach(({ template }, index) => {
    const read = (uri, values) => ({ contents: [{ uri: uri.href, text: JSON.stringify([index, values]) }] });
    try {
      if (template.includes("{")) {
        server.registerResource(`r${index}`, new ResourceTemplate(template, { list: undefined }), {}, read);
      } else {
        server.registerResource(`r${index}`, template, {}, (uri) => read(uri, {}));
      }
    } catch {
      refused.push(index);
    }
  });
  return { server, refused };
}

async function replies(server, uris) {
  let answer;
  const transport = { start() {}, close() {}, send: async (message) => "id" in message && answer(message) };
  const ask = (method, params) =>
    new Promise((resolve) => {
      answer = resolve;
      transport.onmessage({ jsonrpc: "2.0", id: 1, method, params });
    });
  await server.connect(transport);
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "o", version: "1" } });
  const out = [];
  for (const uri of uris) {
    const { error, result } = await ask("resources/read", { uri });
    out.push(error ? [error.code, error.message] : result.contents[0].text);
  }
  return out;
}

for await (const line of createInterface({ input: process.stdin })) {
  const given = JSON.parse(line);
  const { server, refused } = built(given);
  console.log(JSON.stringify({ refused, replies: await replies(server, given.uris) }));
}
