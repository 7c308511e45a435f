"""The scratch home in which a benchmark runs."""

import os
import subprocess
import time
from functools import cache
from pathlib import Path

STEMS = ["index", "main", "util", "config", "parser", "README", "package", "test_api", "types", "client", "auth"]
EXTENSIONS = [".js", ".ts", ".json", ".md", ".py", ".c", ".h", ".d.ts", ".map", ".rs", ".yml", ".txt", ".html"]


def environment(home: Path) -> dict[str, str]:
    # No LANG: the bare argv would drop it, and so spare its shell the loading of a locale.
    return {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin"}


@cache
def repository(home: Path, entries: int, directories: int, secrets: int = 0) -> Path:
    """One of empty files, whose directories branch eight ways."""
    top = home / f"tree-{entries}-{secrets}"
    folders = [top]
    for number in range(directories):
        folders.append(folders[number // 8] / f"{STEMS[number % len(STEMS)]}{number}")
    for folder in folders:
        folder.mkdir()
    for number in range(entries - directories):
        name = f"{STEMS[number % len(STEMS)]}{number // len(folders)}{EXTENSIONS[number % len(EXTENSIONS)]}"
        os.mknod(folders[number % len(folders)] / (f".env.{number}" if number < secrets else name))
    subprocess.run(["git", "init", "-q"], cwd=top, env=environment(home), check=True)
    os.sync()
    time.sleep(0.1)  # a newer directory is not cached
    return top
