"""Runs an installed `uri-playground` in a real terminal, away from the checkout. Usage: installed.py EXECUTABLE."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

from benchmarks.terminal import Terminal

PAGE_SCRIPT = Path(__file__).parents[2] / "playground/web/pages/scripts/page.js"

executable = sys.argv[1]
with tempfile.TemporaryDirectory() as away:
    os.environ["URI_PLAYGROUND_STATE"] = away
    command = [executable, "manuals://{+path}", "manuals://..%2Fetc"]
    with Terminal(command, cwd=away) as terminal:
        terminal.wait_for_screen("path traversal in path = ../etc")
        terminal.wait_for_screen("-32602")
    subprocess.run([executable, "learn", "--check"], cwd=away, check=True, stdout=subprocess.DEVNULL)
    with subprocess.Popen([executable, "serve", "--port", "0"], cwd=away, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().split()[-1]
            assert b"<title>uri-playground" in urlopen(link).read()
            assert urlopen(f"{link}scripts/page.js").read() == PAGE_SCRIPT.read_bytes()
        finally:
            server.terminate()
print("The installed app shows path traversal on ../etc and -32602.")
