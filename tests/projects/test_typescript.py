import pytest

from engine import Router
from engine.source import read_folder
from tests.support.command import records, run
from tests.support.projects import router_of, write

HEAD = """import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
const server = new McpServer({ name: "s", version: "1" });
"""


def registering(uri):
    return f'server.registerResource("r", new ResourceTemplate({uri}, {{ list: undefined }}), {{}}, read);\n'


ONE = registering('"x://d/{a}"')
ELSEWHERE = {"more.ts": f"export function add(server: McpServer) {{\n{ONE}}}"}
IMPORTING = 'import { U } from "./u.js";\n' + registering("U")
SIDE_EFFECT = {"more.ts": 'import { server } from "./server.js";\n' + ONE}
CONNECTING = 'import { server } from "./server.js";\nawait server.connect(transport);'


@pytest.mark.parametrize(
    ("text", "others", "outcome"),
    [
        (ONE, {}, "served"),
        ('const S = "x" as const;\n' + registering("`${S}://d/` + '{a}'"), {}, "served"),
        ('const URIS = { one: "x://d/{a}" };\n' + registering("URIS.one"), {}, "served"),
        ('import { U as V } from "./u.js";\n' + registering("V"), {"u.ts": 'export const U = "x://d/{a}";'}, "served"),
        ('server.resource("r", "x://d/1", read);', {}, "served"),
        ('import { add } from "./more.js";\nadd(server);', ELSEWHERE, "served"),
        (registering('"y://{a}"'), {}, "no_match"),
        ('let uri = "x://d/{a}";\n' + registering("uri"), {}, "unknown"),
        ('const U = "y://{a}";\nfunction add(U: string) {\n' + registering("U") + "}", {}, "unknown"),
        (f"if (process.env.ADMIN) {{\n{ONE}}}", {}, "unknown"),
        (f"function add() {{\nif (off) return;\n{ONE}}}\nadd();", {}, "unknown"),
        ("", ELSEWHERE, "unknown"),
        ('const U = { one: "x://d/{a}", ...other };\n' + registering("U.one"), {}, "unknown"),
        ('const U = { one: "x://d/{a}" };\nObject.assign(U, other);\n' + registering("U.one"), {}, "unknown"),
        ("const add = server.registerResource.bind(server);", {}, "unknown"),
        ('if (a) server.resource("a", "x://d/1", f); else server.resource("a", "x://d/1", g);', {}, "unknown"),
        (f'import {{ install }} from "plugin";\ninstall(server);\n{ONE}', {}, "unknown"),
        (f"server.server.setRequestHandler(ReadResourceRequestSchema, read);\n{ONE}", {}, "unknown"),
        (IMPORTING, {"u.ts": 'const U = "y://{a}", W = "x://d/{a}";\nexport { W as U };'}, "served"),
        (IMPORTING, {"u.ts": 'export { W as U } from "./w.js";', "w.ts": 'export const W = "x://d/{a}";'}, "served"),
        ('import * as u from "./u.js";\n' + registering("u.U"), {"u.ts": 'export const U = "x://d/{a}";'}, "served"),
        ('import u from "./u.js";\n' + registering("u.U"), {"u.ts": 'export default { U: "x://d/{a}" };'}, "served"),
        ('const U = Object.freeze({ one: "x://d/{a}" });\n' + registering("U.one"), {}, "served"),
        ('const U = { one: "x://d/{a}" }, V = U;\nV.one = "y://{a}";\n' + registering("U.one"), {}, "unknown"),
        (f'try {{\nawait import("plugin");\n{ONE}}} catch {{}}', {}, "unknown"),
        (f"try {{\nawait setUp();\n{ONE}}} catch {{ process.exit(1); }}", {}, "served"),
        (f'try {{\nawait import("plugin");\n{ONE}}} catch (e) {{ if (e.code) throw e; }}', {}, "unknown"),
        (f"try {{\n{ONE}}} catch (e) {{ console.error(e); }}", {}, "served"),
        ('import { add as more } from "./more.js";\nmore(server);', ELSEWHERE, "served"),
        ('import { add as more } from "./more.js";\nfunction add() {}\nadd();', ELSEWHERE, "unknown"),
        (IMPORTING, {"u.ts": 'export * from "./w.js";', "w.ts": 'export const U = "x://d/{a}";'}, "served"),
        ("", SIDE_EFFECT, "unknown"),
        ("", SIDE_EFFECT | {"index.ts": f'import "./more.js";\n{CONNECTING}'}, "served"),
        ("", SIDE_EFFECT | {"index.ts": f'if (on) await import("./more.js");\n{CONNECTING}'}, "unknown"),
        (
            f'import {{ ReadResourceRequestSchema as R }} from "@modelcontextprotocol/sdk/types.js";\n{ONE}',
            {},
            "unknown",
        ),
    ],
    ids=range(35),
)
def test_what_is_read(text, others, outcome, tmp_path):
    routes = router_of(tmp_path, {"server.ts": HEAD + text, **others})
    assert (routes.explain("x://d/1").outcome, routes.table.refused) == (outcome, [])


@pytest.mark.parametrize(
    ("files", "library"),
    [
        ({"package.json": '{"dependencies": {"@modelcontextprotocol/sdk": "^1.12.0"}}'}, "ts1"),
        (
            {"package.json": '{"dependencies": {"@modelcontextprotocol/sdk": "1.13.0"}}'},
            "@modelcontextprotocol/sdk==1.13.0",
        ),
        (
            {"package-lock.json": '{"packages": {"node_modules/@modelcontextprotocol/sdk": {"version": "1.32.3"}}}'},
            "ts1",
        ),
        ({"yarn.lock": '"@modelcontextprotocol/sdk@^1.2.0":\n  version "1.20.1"'}, "@modelcontextprotocol/sdk==1.20.1"),
        ({"server.mjs": HEAD.replace("sdk/server/mcp.js", "server") + ONE}, "ts2"),
    ],
)
def test_the_release(files, library, tmp_path):
    (server,) = read_folder(write(tmp_path, {"server.mjs": HEAD + ONE} | files)).servers.values()
    assert Router.from_spec(server).library.name == library


def test_a_file_is_a_source_and_names_its_line(tmp_path):
    write(tmp_path, {"server.ts": "\ufeff" + (HEAD + ONE).replace("\n", "\r\n")})
    (record,) = records(run("match", tmp_path / "server.ts", "x://d/a%20b", "--json"))
    assert (record["arguments"], record["line"]) == ({"a": "a%20b"}, 3)


def test_a_fix_reaches_typescript_too(tmp_path):
    text = HEAD + "// Café\n" + registering('"x://d/{a"')
    write(tmp_path, {"server.ts": text})
    assert run("check", tmp_path, "--fix").exit_code == 0
    assert (tmp_path / "server.ts").read_text("utf-8") == text.replace('{a"', '{a}"')


def test_two_templates_with_one_name_keep_the_server_from_starting(tmp_path):
    result = run("check", write(tmp_path, {"server.ts": HEAD + ONE + registering('"y://{a}"')}))
    assert (result.exit_code, 'Two templates have the name "r"' in result.stdout) == (1, True)
