"""Runs a server's command, and takes it and its children down when the app is gone, even if the app was killed.

The SDK starts this script as the leader of a new process group, with the server's pipes.
"""

import os
import signal
import subprocess
import sys


def main() -> None:
    app, *command = sys.argv[1:]
    # The SDK's polite SIGTERM must not end this process before a server that ignores it.
    signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"cannot start {command[0]}: {error.strerror}")
    while os.getppid() == int(app):
        try:
            server.wait(0.1)
            break
        except subprocess.TimeoutExpired:
            pass
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
