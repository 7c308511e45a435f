"""The other sandboxes, as tests/bench/install-peers puts them into a directory."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

NAMES = ("srt", "Codex", "MXC")


def peer_command(peers: Path, name: str, text: str, tree: Path, settings: Path) -> list[str]:
    """Runs shell text in bash, with the least settings that give a writable project and no network."""
    if name == "Codex":
        program = peers / "codex/vendor/x86_64-unknown-linux-musl/bin/codex"
        return [str(program), "sandbox", "-P", ":workspace", "--", "bash", "-c", text]
    if name == "MXC":
        settings.write_text(json.dumps({
            "version": "1.0.0", "containment": "bubblewrap", "filesystem": {"readwritePaths": [str(tree)]},
            "process": {"commandLine": f"exec bash -c {shlex.quote(text)}", "cwd": str(tree)}}))
        return [str(peers / "mxc-1.0.1/bin/x64/lxc-exec"), "--config", str(settings)]
    settings.write_text(json.dumps({"network": {"allowedDomains": [], "deniedDomains": []},
                                    "filesystem": {"allowWrite": ["."], "denyRead": [], "denyWrite": []}}))
    program = peers / "srt/node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js"
    return [shutil.which("node") or "node", str(program), "-s", str(settings), "-c", text]


def go_offline() -> None:
    """The peers start proxies and may call home, so this starts the script again on a network with nothing on it."""
    if "SBXC_BENCH_OFFLINE" not in os.environ:
        os.environ["SBXC_BENCH_OFFLINE"] = "1"
        os.execvp("unshare", ["unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c",
                              'ip link set lo up && exec "$@"', "sh", sys.executable, *sys.argv])
