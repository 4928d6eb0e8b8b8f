"""The real app in a real pseudo-terminal."""

import re
import signal

import pytest

from benchmarks.terminal import Terminal
from tests.support.command import COMMAND


def test_the_first_screen_names_the_rule_and_the_clients_error():
    with Terminal([*COMMAND, "manuals://{+path}", "manuals://..%2Fetc"], (80, 24)) as terminal:
        terminal.wait_for_screen("path traversal in path = ../etc")
        terminal.wait_for_screen("-32602 Unknown resource")
        terminal.send("\x11")
        terminal.idle(0.5)
        assert terminal.process.wait(10) == 0


def test_no_color_is_honoured():
    with Terminal(COMMAND, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for_screen("⊘ manuals://")
        colours = re.findall(rb"[34]8;2;(\d+);(\d+);(\d+)", terminal.output)
        assert all(red == green == blue for red, green, blue in colours)


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
def test_unsaved_work_survives_a_kill(death, private_state):
    with Terminal([*COMMAND, "x://{a}"]) as terminal:
        terminal.wait_for_screen("x://{a}")
        terminal.send("/unsaved")
        terminal.wait_for_screen("x://{a}/unsaved")
        for _ in range(100 * (death == signal.SIGKILL)):
            if any("unsaved" in file.read_text() for file in private_state.glob("drafts/[!.]*")):
                break
            terminal.idle(0.1)
        terminal.process.send_signal(death)
        terminal.idle(0.5)
        terminal.process.wait(10)
    with Terminal(COMMAND) as terminal:
        terminal.wait_for_screen("x://{a}/unsaved")


def test_a_long_stream_shows_progress_on_a_terminal():
    command = f"yes x://a | {' '.join(COMMAND)} match 'x://{{a}}' --json | head -n 300000 >/dev/null"
    with Terminal(["sh", "-c", command]) as terminal:
        terminal.wait_for_output(" URIs")


def test_ctrl_backspace_and_a_click_within_a_dialog():
    with Terminal([*COMMAND, "x://{first}/{second}/end"]) as terminal:
        terminal.wait_for_screen("x://{first}/{second}/end")
        terminal.send("\x7f\b")
        terminal.send("done\x1bOR")
        terminal.wait_for_screen("Build a URI for x://{first}/{second}/done")
        terminal.idle(0.3)
        lines = terminal.screen().split("\n")
        y = 2 + next(y for y, line in enumerate(lines) if "Build a URI" in line)
        terminal.send(f"1\x1b[<0;60;{y + 1}M\x1b[<0;60;{y + 1}m")
        terminal.idle(0.3)
        terminal.send("2")
        terminal.wait_for_screen("x://1/2/done")
