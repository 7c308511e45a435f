"""The scratch home in which a benchmark runs."""

import io
import json
import os
import shutil
import subprocess
import tarfile
import time
from functools import cache
from pathlib import Path

STEMS = ["index", "main", "util", "config", "parser", "README", "package", "test_api", "types", "client", "auth"]
EXTENSIONS = [".js", ".ts", ".json", ".md", ".py", ".c", ".h", ".d.ts", ".map", ".rs", ".yml", ".txt", ".html"]


def environment(home: Path) -> dict[str, str]:
    # No LANG: the bare argv would drop it, and so spare its shell the loading of a locale.
    return {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin"}


def installed(program: Path, directory: Path) -> Path:
    """A copy, as an installation makes. The linker's own file lies in small pages, and starts 0.5 ms later."""
    return Path(shutil.copy(program, directory))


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


def npm_project(top: Path, packages: int) -> None:
    """It depends on that many local archives, of 30 files each."""
    top.mkdir()
    for number in range(packages):
        files = {f"lib/file{each}.js": "exports.value = 1;\n" * 50 for each in range(29)}
        files["package.json"] = json.dumps({"name": f"p{number}", "version": "1.0.0"})
        with tarfile.open(top / f"p{number}.tgz", "w:gz") as archive:
            for name, text in files.items():
                entry = tarfile.TarInfo(f"package/{name}")
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
    dependencies = {f"p{number}": f"file:p{number}.tgz" for number in range(packages)}
    (top / "package.json").write_text(json.dumps({"dependencies": dependencies}))
