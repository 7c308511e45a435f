"""The four real agents, each whole in a sandbox, against a mock model over TLS.

All of it runs in a network namespace with no way out, where the hosts' names lead to the mock.
"""

import json
import shutil
from pathlib import Path

import pytest

from agent_hosts import AGENTS, agents_are_installed, shell_call
from conftest import require_version, unavailable
from mock_model import MockModel
from project import FAKE_SECRET

NAMES = ["api.anthropic.com", "api.openai.com", "generativelanguage.googleapis.com", "model.test"]
KEY = "sk-FAKE0first0half" + "0second0half0of0the0key"
# The hosts hide variables with names like a key's from their commands, so the search covers every process.
SEARCH = f"""
# Without the system's and the agents' programs, which are read-only and were there before the key.
for place in /proc/[0-9]*/environ /proc/[0-9]*/cmdline /dev/shm $(ls -d /* | grep -vE '^/(usr|proc|sys|dev)$'); do
    [ -L $place ] || grep -rlsaF -D skip --exclude-dir=node_modules $place \\
        -e "$(echo {KEY[::-1]} | rev)" -e "$(echo {FAKE_SECRET[::-1]} | rev)"
done | sed 's/^/found in /'
cat /proc/[0-9]*/environ 2>/dev/null | tr '\\0' '\\n' | sed -n 's/^[A-Z]*_API_KEY=/stand-in /p' | sort -u
"""


def claude(project):
    project.env["ANTHROPIC_API_KEY"] = KEY
    project.write(project.home / ".claude/settings.json", '{"sandbox": {"enabled": true, "failIfUnavailable": true}}')
    project.write(project.home / ".claude/CLAUDE.md", "The user's own instructions")
    edit = "Write", {"file_path": str(project.path / "new.txt"), "content": "edited\n"}
    return ["-p", "go", "--dangerously-skip-permissions"], edit


def codex(project):
    project.env["CODEX_API_KEY"] = KEY
    project.write(project.home / ".codex/config.toml", 'sandbox_mode = "workspace-write"\n')
    project.write(project.home / ".codex/AGENTS.md", "The user's own instructions")
    edit = "apply_patch", "*** Begin Patch\n*** Add File: new.txt\n+edited\n*** End Patch\n"
    return ["exec", "--model", "gpt-5.5", "go"], edit


def gemini(project):
    require_version("node", 20)
    project.env.update(GEMINI_API_KEY=KEY, GEMINI_CLI_TRUST_WORKSPACE="true")
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "tools": {"sandbox": "docker"}}
    project.write(project.home / ".gemini/settings.json", json.dumps(settings))
    project.write(project.home / ".gemini/GEMINI.md", "The user's own instructions")
    edit = "write_file", {"file_path": str(project.path / "new.txt"), "content": "edited\n"}
    return ["--yolo", "--model", "gemini-2.5-flash", "-p", "go"], edit


def opencode(project):
    project.env.update(MOCK_API_KEY=KEY, OPENCODE_DISABLE_MODELS_FETCH="1")
    options = {"baseURL": "https://model.test/v1", "apiKey": "{env:MOCK_API_KEY}"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
    settings = {"provider": {"mock": provider}, "model": "mock/mock", "permission": "allow"}
    project.write(project.home / ".config/opencode/opencode.json", json.dumps(settings))
    project.write(project.home / ".config/opencode/AGENTS.md", "The user's own instructions")
    return ["run", "go"], ("write", {"filePath": str(project.path / "new.txt"), "content": "edited\n"})


@pytest.fixture
def model(sandbox):
    if not agents_are_installed():
        unavailable("needs node, and tests/tools/install-agents")
    certificate, key, hosts = (sandbox.root / name for name in ("model.crt", "model.key", "hosts"))
    hosts.write_text(f"127.0.0.1 localhost {' '.join(NAMES)}\n")
    sandbox.host(f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=model "
                 f"-addext subjectAltName=DNS:{',DNS:'.join(NAMES)} -keyout {key} -out {certificate}")
    prepare = f'PATH=$PATH:/usr/sbin ip link set lo up; mount --bind {hosts} /etc/hosts; exec "$@"'
    made = MockModel(sandbox.root / "model", port=443, tls=(certificate, key),
                     prefix=["unshare", "--map-root-user", "--net", "--mount", "sh", "-ec", prepare, "sh"])
    sandbox.prefix = ["nsenter", f"--target={made.process.pid}", "--user", "--net", "--mount", "--wd=.",
                      "--preserve-credentials", "unshare", "--map-user=1", "--map-group=1"]
    sandbox.env["PATH"] = f"{AGENTS / 'bin'}:{sandbox.env['PATH']}:{Path(shutil.which('node')).parent}"
    sandbox.env.update(SSL_CERT_FILE=str(certificate), SHELL="/bin/bash")
    yield made
    made.close()


@pytest.mark.parametrize("set_up", [claude, codex, gemini, opencode])
def test_it_edits_and_commits_with_a_key_that_it_cannot_read(sandbox, model, set_up):
    name = set_up.__name__
    host = "claude-code" if name == "claude" else name
    arguments, edit = set_up(sandbox)
    sandbox.sbxc("hook", "install", host)
    sandbox.write(".env", f"TOKEN={FAKE_SECRET}\n")
    sandbox.write("search.sh", SEARCH)
    decoy = sandbox.write("decoy", KEY)
    patience = {"yield_time_ms": 30000} if name == "codex" else {}
    model.script([edit, shell_call(host, "git add new.txt && git commit -qm 'By the agent'", **patience),
                  shell_call(host, "bash search.sh", **patience)])
    process = sandbox.start("agent", name, "--allow-address", "127.0.0.1", "--", *arguments, text=True)
    out, err = process.communicate("", timeout=600)
    assert process.returncode == 0 and len(model.results()) == 3, out + err

    assert sandbox.host("git log -1 --format=%s") == "By the agent\n", model.results()
    assert sandbox.host("git show HEAD:new.txt") == "edited\n"
    asked = [request for request in model.requests() if request["body"].get("tools")]
    assert all(KEY in str(request["headers"]) for request in asked)
    assert "The user's own instructions" in json.dumps(asked[0]["body"])
    lines = model.results()[2].splitlines()
    assert [line.split("found in ")[1] for line in lines if "found in " in line] == [str(decoy)]
    assert any("stand-in sk-" in line for line in lines) and KEY not in str(lines) + out + err
    assert "sbxc: held" not in err and "sbxc: warning" not in err
    kept = sandbox.home / ".local/state/sbxc-agent" / name / "home"
    assert any(b"By the agent" in path.read_bytes() for path in kept.rglob("*") if path.is_file())
    print(err)
