"""A second line of defence in a visitor's process. The first is that the served app has no action that needs it."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import engine
import playground

_NEVER = {"subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.startfile"}
_NEVER |= {"socket.getaddrinfo", "socket.sendto", "webbrowser.open"}
_NEVER |= {"socket.connect", "socket.bind"} if os.name == "posix" else set()  # Windows' event loop connects to itself.
_CHANGES = {"os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.chmod", "os.symlink", "os.link", "os.truncate"}
_READS = {"os.listdir", "os.scandir"}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_MEMORY = 1024**3


def confine(own: Path) -> None:
    """From here on, allow only reading installed code and using the visitor's own folder."""
    code = [*filter(None, sys.path), *engine.__path__, *playground.__path__]
    writable = (os.path.join(os.path.abspath(own), ""),)
    readable = (*writable, *(os.path.join(os.path.abspath(folder), "") for folder in code))

    def within(path: object, folders: tuple[str, ...]) -> bool:
        if not isinstance(path, str | bytes | os.PathLike):
            return True  # A descriptor that is already open.
        return os.path.join(os.path.abspath(os.fsdecode(path)), "").startswith(folders)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            allowed = within(arguments[0], writable if arguments[2] & _WRITING else readable)
        elif event in _READS:
            allowed = within(arguments[0], readable)
        elif event in _CHANGES:
            allowed = all(within(path, writable) for path in arguments[:2])
        else:
            allowed = event not in _NEVER
        if not allowed:
            os.write(2, f"A visitor's process was refused {event} {arguments[0]!a}\n".encode())
            raise PermissionError(f"{event} is not allowed in the browser")

    with suppress(ImportError, ValueError, OSError):  # Not every system has this limit.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    sys.addaudithook(audit)


def end_with_parent() -> None:
    """End this process if the server is killed, leaving the app a moment to keep the visitor's work."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        signal.raise_signal(signal.SIGTERM)
        time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()
