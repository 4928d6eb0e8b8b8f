"""The static site in Chromium, against stock Pyodide from the same file server. The tests use its parts too."""

import gzip
import random
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.app import bare_latency
from benchmarks.row import PLAYGROUND, Row, at_most, duration
from playground.site.runtime import cached_runtime

LISTEN = """
window.written = [];
window.Worker = class extends Worker {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({ data: [kind, bytes] }) => {
      if (kind === "output") written.push([performance.now(), new TextDecoder().decode(bytes)]);
    });
  }
  postMessage(message) {
    if (`${message}`.startsWith('["resize"')) window.size = JSON.parse(message)[1];
    super.postMessage(message);
  }
};
addEventListener("keydown", () => (window.pressed = performance.now()), true);
"""
"""The page draws on a canvas, so what the app writes is noted on its way."""

_STOCK = {
    "index.html": """<script>
      window.worker = new Worker("worker.js", { type: "module" });
    </script>""",
    "worker.js": """import { loadPyodide } from "./pyodide.mjs";
      await loadPyodide();
      postMessage(["output", new TextEncoder().encode("started")]);""",
}


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        """Requests are not logged."""

    def handle(self) -> None:
        with suppress(ConnectionError):  # The page has been closed.
            super().handle()


@contextmanager
def file_server(folder: Path, port: int = 0) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", port), partial(_Quiet, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _moment_of(page: Page, text: str, since: float = 0) -> float:
    found = "([text, since]) => written.find(([time, each]) => time > since && each.includes(text))?.[0]"
    return float(page.wait_for_function(found, arg=[text, since], polling=50).json_value())


@contextmanager
def _visit(browser: Browser, url: str) -> Iterator[Page]:
    """Each visit is a first one."""
    with browser.new_context(viewport={"width": 1080, "height": 720}) as context:
        context.add_init_script(LISTEN)
        (page := context.new_page()).goto(url, wait_until="commit")
        yield page


def _start(browser: Browser, url: str, text: str) -> float:
    with _visit(browser, url) as page:
        return _moment_of(page, text) / 1000


def _latency(browser: Browser, url: str) -> float:
    rng, times = random.Random(4), []
    with _visit(browser, url) as page:
        _moment_of(page, "get_book(isbn='978")
        page.wait_for_timeout(1_000)
        for key, answer in [("x", "to end with"), ("Backspace", "get_book(isbn='978")] * 30:
            page.wait_for_timeout(rng.uniform(60, 250))
            page.keyboard.press(key)
            pressed = float(page.evaluate("pressed"))
            times.append((_moment_of(page, answer, pressed) - pressed) / 1000)
    return median(times)


def site() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        folder = Path(temporary)
        subprocess.run([PLAYGROUND, "site", folder / "site"], check=True, stdout=subprocess.DEVNULL)
        shutil.copytree(cached_runtime(print).pyodide, folder / "stock")
        for name, text in _STOCK.items():
            (folder / "stock" / name).write_text(text)
        size = sum(len(gzip.compress(file.read_bytes())) for file in (folder / "site").rglob("*") if file.is_file())
        flags = ["--disable-background-networking", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        with file_server(folder) as origin:
            visits = (f"{origin}/site/", "get_book(isbn='978"), (f"{origin}/stock/", "started")
            rounds = [[_start(browser, *visit) for visit in visits] for _ in range(7)]
            key = _latency(browser, f"{origin}/site/")
        browser.close()
    ours, stock = (median(times) for times in zip(*rounds, strict=True))
    label, ratio = "the site's first verdict, against starting stock Pyodide", ours / stock
    yield Row(label, duration(ours), duration(stock), f"{ratio:.2f}x the time", "≤ 1.25x", ratio <= 1.25)
    yield at_most("key to verdict on the site", key, bare_latency(), 0.5)
    yield Row("the site's files, compressed", f"{size / 1e6:.1f} MB", "", "", "≤ 15 MB", size <= 15e6)
