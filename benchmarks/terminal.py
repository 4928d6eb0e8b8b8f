"""A program in a real pseudo-terminal. The tests use this too."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence
from typing import Self

import pyte


class Terminal:
    def __init__(
        self,
        command: Sequence[str],
        size: tuple[int, int] = (120, 36),
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
    ) -> None:
        self._size = size
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES", "NO_COLOR")}
        environment = {**inherited, "TERM": "xterm-256color", "COLORTERM": "truecolor", **(env or {})}
        self.output = b""
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env=environment, cwd=cwd, start_new_session=True
        )
        os.close(slave)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def send(self, keys: str) -> None:
        os.write(self._master, keys.encode())

    def read(self, seconds: float) -> None:
        """Take what comes within this time, returning at the first output."""
        if select.select([self._master], [], [], seconds)[0]:
            try:
                self.output += os.read(self._master, 1 << 20)
            except OSError:  # The program has ended.
                time.sleep(seconds)

    def idle(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.read(left)

    def wait_for_output(self, text: str, since: int = 0) -> float:
        """Give the moment at which the text, all in one style, has been written."""
        deadline = time.perf_counter() + 30
        while self.output.find(text.encode(), since) < 0:
            if time.perf_counter() > deadline:
                raise TimeoutError(f"{text!r} never came:\n{self.screen()}")
            self.read(0.1)
        return time.perf_counter()

    def screen(self) -> str:
        screen = pyte.Screen(*self._size)
        pyte.ByteStream(screen).feed(self.output)
        return "\n".join(screen.display)

    def wait_for_screen(self, text: str) -> None:
        deadline = time.perf_counter() + 30
        while text not in self.screen():
            if time.perf_counter() > deadline:
                raise TimeoutError(f"{text!r} never showed:\n{self.screen()}")
            self.idle(0.1)
