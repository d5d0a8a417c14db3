"""Laying a module out for people to read. Only a module that is written to a file needs it."""

import subprocess
import sys


def formatted(source: str) -> str:
    """Without its unused imports, and in ruff's layout."""
    return _ruff(_ruff(source, "check", "--select", "F401", "--fix", "--quiet"), "format")


def _ruff(source: str, *arguments: str) -> str:
    settings = ["--isolated", "--no-cache", "--line-length", "100", "--stdin-filename", "model.py"]
    command = [sys.executable, "-P", "-m", "ruff", *arguments, *settings]
    return subprocess.run(
        command, input=source.encode(), stdout=subprocess.PIPE, check=True
    ).stdout.decode()
