"""Running the command line."""

import json
import sys

from click.testing import CliRunner

from playground.cli import main

COMMAND = [sys.executable, "-m", "playground"]


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, [str(each) for each in arguments], stdin, catch_exceptions=False)


def records(result):
    return [json.loads(line, parse_constant=lambda name: 1 / 0) for line in result.stdout.splitlines()]
