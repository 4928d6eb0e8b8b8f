import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.terminal import Terminal
from playground.live.client import Connection
from playground.live.reply import LiveProblem, Reply
from playground.live.target import Target
from tests.support.cases import router
from tests.support.command import COMMAND, run
from tests.support.driver import running

SERVER = (sys.executable, str(Path(__file__).parents[1] / "support" / "live_server.py"))
HEADERS = {"Authorization": "Bearer open-sesame"}
PATIENT, IMPATIENT = 20, 1


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen([*SERVER, str(port)], start_new_session=True)
    for _ in range(400):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            break
        time.sleep(0.05)
    yield f"http://127.0.0.1:{port}/mcp"
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)
    server.wait()


@pytest.fixture(params=["stdio", "http"])
def target(request):
    return (
        Target(SERVER, {}, PATIENT)
        if request.param == "stdio"
        else Target(request.getfixturevalue("url"), HEADERS, PATIENT)
    )


def survivors(processes, seconds=8):
    _, alive = psutil.wait_procs(processes, timeout=seconds)
    return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


async def read(user, uri):
    await user.pilot.click("#uris", offset=(5, 1))
    await user.press("end", "enter")
    await user.type(uri)
    await user.press("ctrl+r")


async def test_lists_completions_and_reads(target, folder):
    async with running(live=target) as user:
        await user.sees("6 resources", "#banner")
        assert "not on the wire" in user.pane("#banner")
        await user.click_on("4 orders://")
        await user.press("f3")
        await user.sees("(→ takes the first): 1001, 1002, 2001")
        await user.type("1")
        await user.until(lambda: user.pane("Field") == "1001")
        await user.press("right", "enter")
        await user.sees("orders://1001", "#uris")
        assert not (folder / "reads.log").exists()

        await user.press("ctrl+r")
        await user.sees("= server served [/b]␛ contents of orders://1001 as predicted", "#trace")
        await read(user, "orders://abc")
        await user.sees("≠ server -32603 Error creating resource", "#trace")
        assert "≠ server differs" in user.pane("#uris")
        await user.retype("#handler", "order(id: int)")
        assert "= server -32603" in user.pane("#trace")
        assert (folder / "reads.log").read_text().split() == ["orders://1001", "orders://abc"]


@pytest.mark.parametrize(("fault", "message"), [("hang", "No reply within 1 seconds"), ("die", "has gone")])
async def test_a_server_that_hangs_or_dies(target, fault, message):
    before = set(psutil.Process().children(recursive=True))
    async with running(live=target) as user:
        await user.sees("6 resources", "#banner")
        object.__setattr__(target, "timeout", IMPATIENT)
        await read(user, f"fault://{fault}")
        await user.type("!")
        assert f"fault://{fault}!" in user.pane("#uris")
        await user.sees(message, "#banner")
        over_stdio = target.address == SERVER
        assert ("out of cheese" in user.pane("#banner")) == (over_stdio and fault == "die")
        started = set(psutil.Process().children(recursive=True)) - before
        # A hung server has a child of its own. Over stdio there are also the keeper and the server itself.
        assert len(started) == (0 if fault == "die" else 3 if over_stdio else 1)
    # The app ends what it has started, and never a server that it only reached.
    assert len(survivors(started, 8 if over_stdio else 0)) == (0 if over_stdio else len(started))


async def test_a_server_that_prints_junk():
    async with running(live=(target := Target(SERVER, {}, PATIENT))) as user:
        await user.sees("6 resources", "#banner")
        object.__setattr__(target, "timeout", IMPATIENT)
        await read(user, "fault://junk")
        await user.sees("it sent something that is not MCP", "#banner")
        object.__setattr__(target, "timeout", PATIENT)
        await user.command("Reconnect")
        await user.sees("6 resources", "#banner")
        assert "fault://junk" in user.pane("#uris")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (("no-such-program-here",), "cannot start no-such-program-here"),
        ((sys.executable, "-c", "import time; time.sleep(60)"), "No reply within 2 seconds"),
        ((sys.executable, "-uc", "import time; print('hello'); time.sleep(60)"), "something that is not MCP"),
        ((sys.executable, "-c", "import nothing"), "No module named 'nothing'"),
    ],
)
async def test_a_command_that_is_no_server(command, message):
    async with running(live=Target(command, {}, 2)) as user:
        await user.sees(message, "#banner")


async def test_an_address_that_refuses_or_answers_junk(url):
    for target, message in (
        (Target(url), "HTTP 401; check the --header"),
        (Target(url[:-3] + "junk"), "✗ The connection failed"),
    ):
        async with running(live=target) as user:
            await user.sees(message, "#banner")


async def test_headers_are_never_shown_or_saved(url, private_state):
    async with running(live=Target(url, HEADERS, PATIENT)) as user:
        await user.sees("6 resources", "#banner")
        await read(user, "fault://echo")
        await user.sees("you sent •••", "#trace")
    saved = [file.read_text() for file in private_state.rglob("*.json")]
    assert any("fault://echo" in text for text in saved)
    assert not any("sesame" in text for text in saved)
    refused = run("connect", url, "-H", "Bearer open-sesame")
    assert ("Write each header as" in refused.stderr, "sesame" in refused.output) == (True, False)


def test_no_child_outlives_a_killed_app(folder):
    with Terminal([*COMMAND, "connect", "--", *SERVER]) as terminal:
        terminal.wait_for_screen("6 resources")
        terminal.send("\x1b[B\x1b[B\rfault://hang\x12")
        for _ in range(100):
            terminal.idle(0.1)
            if len(children := psutil.Process(terminal.process.pid).children(recursive=True)) == 3:
                break
        assert len(children) == 3
    assert survivors(children) == []


def test_only_credentials_are_redacted():
    target = Target("http://me:hunter2@127.0.0.1/?tenant=books&api_key=abcd", {"X-Env": "prod"})
    assert target.redact("books://products abcd hunter2") == "books://products ••• •••"


def connected(*arguments):
    done = subprocess.run([*COMMAND, "connect", "--json", *arguments], capture_output=True, text=True, check=False)
    return done, [json.loads(line) for line in done.stdout.splitlines()]


def test_without_a_terminal_and_with_the_sources_types(folder):
    source = "from mcp.server import MCPServer\nmcp = MCPServer()\n@mcp.resource('orders://{id}')\ndef f(id: int): ..."
    (folder / "server.py").write_text(source)
    done, (served, failed) = connected("orders://1", "orders://abc", "--source", "server.py", "--", *SERVER)
    assert (done.returncode, served["arguments"], failed["outcome"], failed["differs"]) == (
        0,
        {"id": 1},
        "invalid",
        False,
    )
    assert failed["reply"]["stderr"] == "ValueError: abc is no number"
    assert connected("orders://abc", "--", *SERVER)[0].returncode == 1


def test_the_whole_reply_comes_with_its_type_and_without_a_header(url):
    _, (record,) = connected(url, "orders://long", "-H", "Authorization: Bearer open-sesame", "-H", "X-Tenant: acme")
    assert record["reply"] == {"text": "line of tenant •••\n" * 300, "mime_type": "text/markdown"}


def test_an_sse_endpoint_is_read(url):
    assert connected(url.replace("/mcp", "/sse"), "old://a")[1][0]["reply"]["text"] == "over SSE"


def test_each_librarys_code_for_a_miss_agrees_with_one():
    trace = router("x://{a}").explain("y://1")
    replies = [
        Reply(-32002, "Resource not found: y"),
        Reply(0, "Unknown resource: y"),
        Reply(0, "Error reading resource"),
    ]
    assert [reply.differs_from(trace) for reply in replies] == [False, False, True]


@pytest.mark.parametrize("status", [404, 429, 502])
async def test_an_http_error_is_no_verdict(status, url, folder):
    await (connection := Connection(Target(url, HEADERS, PATIENT))).open()
    assert (await connection.read("orders://gone")).code == -32002
    (folder / "status").write_text(str(status))
    with pytest.raises(LiveProblem, match=f"HTTP {status}"):
        await connection.read("nothing://1")
    await connection.close()


def test_beside_sdk_v1_it_says_what_it_needs(monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda _: "1.30.0")
    assert "this environment has mcp 1.30.0" in run("connect", "--", "python").output


async def test_the_servers_standard_error_stands_beside_a_failed_read():
    async with running(live=Target(SERVER, {}, PATIENT)) as user:
        await user.sees("6 resources", "#banner")
        await read(user, "orders://abc")
        await user.sees("stderr ValueError: abc is no number", "#trace")


def test_closing_the_terminal_while_quitting_from_a_hung_read_leaves_no_process(folder):
    terminal = Terminal([*COMMAND, "connect", "fault://hang", "--", *SERVER])
    terminal.wait_for_screen("6 resources")
    terminal.send("\x12")
    terminal.wait_for_screen("Reading from")
    terminal.idle(0.5)
    app = psutil.Process(terminal.process.pid)
    family = [app, *app.children(recursive=True)]
    terminal.send("\x11")
    terminal.idle(0.2)
    os.close(terminal._master)
    app.send_signal(signal.SIGHUP)
    assert survivors(family) == []
