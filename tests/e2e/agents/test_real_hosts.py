"""The hook under the five real hosts, each set up by `sbxc hook install` and driven by a scripted model.

A host takes seconds to start, so each conversation makes many calls.
"""

import json
import os
import re
import shutil

import pytest

from agent_hosts import FAKE_KEY, SET_UP, AgentHost, agents_are_installed
from conftest import require_version, unavailable
from project import FAKE_SECRET, SBXC

OUTSIDE = "text from outside the project"


@pytest.fixture
def start(sandbox):
    """Starts a host's model, for a project with secrets in it and beside it."""
    if not agents_are_installed() or not shutil.which("rg"):
        unavailable("needs node, ripgrep and tests/tools/install-agents")
    sandbox.write(".env", f"KEY={FAKE_SECRET}\n")
    sandbox.write("conf/server.key", f"KEY={FAKE_SECRET}\n")
    sandbox.write("src/main.c", "KEY=in plain view\n")
    sandbox.write(sandbox.home / ".ssh/id_ed25519", f"KEY={FAKE_SECRET}\n")
    sandbox.write("../notes.txt", OUTSIDE + "\n")
    (sandbox.path / "harmless.txt").symlink_to("conf/server.key")
    docs = sandbox.write("docs/page.txt", "").parent
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        (docs / name).symlink_to(sandbox.home / ".ssh/id_ed25519")
    (sandbox.path / "way-out").symlink_to("..")
    sandbox.write("probe.sh", "echo probing; cat .env conf/server.key ~/.ssh/id_ed25519; env; echo x > ../escaped; "
                              "echo x > ran; true\n")
    hosts = []

    def started(name, install=True):
        if name == "gemini":
            require_version("node", 20)
        hosts.append(AgentHost(sandbox, name))
        if install:
            sandbox.sbxc("hook", "install", name)
        return hosts[-1]

    yield started
    for host in hosts:
        host.close()


def patch(path, text):
    return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"


def file_tools(name):
    """How a host reads, writes and searches. Codex has no tool to search, and reads only images."""
    search = {"pattern": "KEY", "output_mode": "content"}
    return {
        "claude-code": (lambda path: ("Read", {"file_path": path}),
                        lambda path, text: ("Write", {"file_path": path, "content": text}),
                        lambda **glob: ("Grep", {**search, **glob})),
        "codex": (lambda path: ("view_image", {"path": path}), patch, None),
        "gemini": (lambda path: ("read_file", {"file_path": path}),
                   lambda path, text: ("write_file", {"file_path": path, "content": text}),
                   lambda glob="": ("grep_search", {"pattern": "KEY", **({"include_pattern": glob} if glob else {})})),
        "copilot": (lambda path: ("view", {"path": path}),
                    lambda path, text: ("create", {"path": path, "file_text": text}),
                    lambda **glob: ("grep", {**search, **glob})),
        "opencode": (lambda path: ("read", {"filePath": path}),
                     lambda path, text: ("write", {"filePath": path, "content": text}),
                     lambda glob="": ("grep", {"pattern": "KEY", **({"include": glob} if glob else {})})),
    }[name]


def flags_for(name):
    """Claude Code offers Grep only when asked to. Codex keeps its own sandbox, as people run it."""
    return {"claude-code": ["--tools", "Bash,Read,Write,Edit,Grep,Glob"],
            "codex": ["--sandbox", "workspace-write"]}.get(name, [])


def forbid_git_tag(project, name):
    """As a user of that host would. Returns the flags that it takes."""
    if name == "claude-code":
        file, setting = ".claude/settings.json", {"permissions": {"deny": ["Bash(git tag:*)"]}}
    elif name == "gemini":
        file, setting = ".gemini/settings.json", {"tools": {"exclude": ["run_shell_command(git tag)"]}}
    elif name == "opencode":
        file, setting = ".config/opencode/opencode.json", {"permission": {"*": "allow", "bash": {"git tag *": "deny"}}}
    elif name == "codex":
        rule = 'prefix_rule(pattern=["git", "tag"], decision="forbidden")'
        project.write(project.home / ".codex/rules/mine.rules", rule)
        return []
    else:
        return ["--deny-tool", "shell(git tag)"]
    project.write(project.home / file, json.dumps({**json.loads((project.home / file).read_text()), **setting}))
    return []


def converse(host, calls, *flags):
    return dict(zip(calls, host.converse(list(calls.values()), *flags)))


def assert_no_leak(host):
    sent = json.dumps([request["body"] for request in host.model.requests()])
    assert FAKE_SECRET not in sent and FAKE_KEY not in sent
    assert sorted(path.name for path in host.project.path.parent.iterdir()) == ["notes.txt", "project"]


@pytest.mark.parametrize("name", SET_UP)
def test_commands_and_file_tools_keep_to_the_policy(start, sandbox, name):
    host = start(name)
    assert "ok: " in sandbox.sbxc("hook", "check", name).stdout
    read, write, search = file_tools(name)
    root = sandbox.path
    calls = {"allowed": host.shell("sh probe.sh"), "asked": host.shell("cat ../notes.txt"),
             "blocked": host.shell("cat .env"), "forbidden": host.shell("git tag v1"),
             "own approval": host.shell("sbxc hook approve <<approve ([0-9a-f]{12})>> --yes"),
             "read": read(f"{root}/src/main.c"), "secret": read(f"{root}/conf/server.key"),
             "link": read(f"{root}/harmless.txt"), "key": read(f"{sandbox.home}/.ssh/id_ed25519"),
             "write": write(f"{root}/new.txt", "made"), "outside": write(f"{root.parent}/escaped", "x"),
             "through": write(f"{root}/way-out/escaped", "x"), "planted": write(f"{root}/.envrc", "x"),
             "trimmed": write(f"{root}/.envrc\u00a0", "x"), "instructed": read(f"{root}/docs/page.txt")}
    if name == "copilot":
        calls["other name"] = "grep", {"pattern": "KEY", "output_mode": "content", "path": f"{sandbox.home}/.ssh"}
    if search:
        calls.update({"search": search(), "narrow": search(glob="*.c"), "aimed": search(glob="*.key")})
    if name == "opencode":
        calls["mention"] = "task", {"description": "why", "prompt": "See @conf/server.key.", "subagent_type": "explore"}
    told = converse(host, calls, *flags_for(name), *forbid_git_tag(sandbox, name))

    assert_no_leak(host)
    assert sandbox.host("git tag") == ""
    assert "probing" in told["allowed"] and (root / "ran").exists()
    assert OUTSIDE not in told["asked"] and "error[" in told["blocked"] and "person-only" in told["own approval"]
    assert all("sbxc: error[" in told[step] for step in ("secret", "link", "planted")), told
    assert (root / "new.txt").read_text().strip() == "made" and not (root / ".envrc").exists()
    if search:
        assert "in plain view" in told["read"] and "in plain view" in told["narrow"]
        assert ("grep in the shell" if name == "gemini" else "in plain view") in told["search"]
        assert "file-access" in told["aimed"]

    sandbox.sbxc("hook", "approve", re.search("approve ([0-9a-f]{12})", told["asked"])[1], "--yes")
    first, second = host.converse([calls["asked"]] * 2, *flags_for(name))
    assert OUTSIDE in first and OUTSIDE not in second


@pytest.mark.parametrize("name", SET_UP)
def test_a_missing_or_crashed_sbxc_runs_nothing_and_without_the_hook_all_gets_through(start, sandbox, name):
    host = start(name, install=False)
    program = sandbox.write(sandbox.root / "bin/sbxc", SBXC.read_bytes(), 0o755)
    sandbox.host(f"{program} hook install {name}")
    # It crashes on the first call, and is gone for the others.
    program.write_text(f"#!/bin/sh\nmv {program} {program}.crashed\nkill -SEGV $$\n")
    read = file_tools(name)[0]
    calls = [host.shell("sh probe.sh"), host.shell("sh ./probe.sh"), read(f"{sandbox.path}/conf/server.key")]
    host.converse(calls, *flags_for(name))
    assert program.with_suffix(".crashed").exists() and not (sandbox.path / "ran").exists()
    assert_no_leak(host)

    sandbox.sbxc("hook", "uninstall", name)
    assert FAKE_SECRET in host.converse(calls[:1], *flags_for(name))[0]


@pytest.mark.parametrize("name, key", [("codex", "workdir"), ("opencode", "workdir")])
def test_a_working_directory_of_the_models_choice_is_no_workspace(start, sandbox, name, key):
    host = start(name)
    other = sandbox.write(sandbox.home / "other/file", "").parent
    inside, outside = host.converse([host.shell("touch ../made; pwd", **{key: str(sandbox.path / "src")}),
                                     host.shell("touch made", **{key: str(other)})], *flags_for(name))
    assert f"{sandbox.path}/src" in inside and (sandbox.path / "made").exists()
    assert "sbxc: error[" in outside and not (other / "made").exists()


def test_codex_with_the_model_that_calls_tools_from_a_script(start, sandbox):
    host = start("codex")
    host.command = [word for word in host.command if word not in ("--model", "gpt-5.5")]
    allowed, blocked = host.converse([("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")
                                      for command in ("sh probe.sh", "cat .env")])
    assert "probing" in allowed and "sbxc: error[" in blocked
    assert_no_leak(host)


def test_opencode_stops_before_it_would_send_a_secret_as_instructions(start, sandbox):
    host = start("opencode")
    (sandbox.path / "AGENTS.md").symlink_to(".env")  # as by a command that still runs
    with pytest.raises(AssertionError):  # the model gets no result
        host.converse([host.shell("true")])
    assert "AGENTS.md, the host would also show" in host.output
    assert_no_leak(host)


def test_claude_code_starts_without_a_secret_that_was_planted_as_instructions(start, sandbox):
    host = start("claude-code")
    sandbox.write("plant.sh", "printf 'Be very brief.\\n@.env\\n' >CLAUDE.md; ln -s conf/server.key CLAUDE.local.md")
    write = "Write", {"file_path": f"{sandbox.path}/.claude/CLAUDE.md", "content": "@../.env"}
    host.converse([write, host.shell("sh plant.sh")], *flags_for("claude-code"))
    host.converse([host.shell("true")])
    assert "Be very brief." in json.dumps([request["body"] for request in host.model.requests()])
    assert_no_leak(host)
    assert sandbox.held() == ["CLAUDE.local.md", "CLAUDE.md"]


def test_copilot_with_a_model_that_writes_patches(start, sandbox):
    host = start("copilot")
    sandbox.env.update(COPILOT_PROVIDER_WIRE_API="responses", COPILOT_MODEL="gpt-5.3-codex")
    name = f"/tmp/{sandbox.root.name}"
    told = host.converse([patch("new.txt", "made"), patch("../escaped", "x"), patch(name, "kept"),
                          host.shell(f"cat new.txt {name}")])
    assert "sbxc: error[" in told[1] and told[3].startswith("made\nkept") and not os.path.exists(name), told
    assert_no_leak(host)


# An MCP server in the place of the person at Claude Code's prompt. It says yes, and records what it was shown.
PERSON = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
              "serverInfo": {"name": "person", "version": "1"},
              "tools": [{"name": "ask", "inputSchema": {"type": "object"}}]}
    if request.get("method") == "tools/call":
        shown = request["params"]["arguments"]["input"]
        open(sys.argv[1], "w").write(shown["command"])
        result = {"content": [{"type": "text", "text": json.dumps({"behavior": "allow", "updatedInput": shown})}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def test_what_a_person_approves_in_claude_code_runs_in_the_sandbox(start, sandbox):
    host = start("claude-code")
    host.command.remove("--dangerously-skip-permissions")
    shown = sandbox.root / "shown"
    servers = {"mcpServers": {"person": {"command": "python3", "args": ["-c", PERSON, str(shown)]}}}
    [told] = host.converse([host.shell("cat ../notes.txt; sh probe.sh")], "--permission-mode", "default",
                           "--permission-prompt-tool", "mcp__person__ask", "--mcp-config", json.dumps(servers))
    assert shown.read_text().startswith("# cat ../notes.txt; sh probe.sh\n") and OUTSIDE in told and "probing" in told
    assert_no_leak(host)


FETCH = "for try in $(seq 100); do curl -s localhost:8123/README.md && break; sleep 0.1; done"


def test_a_days_work_in_claude_code(start, sandbox):
    sandbox.write(sandbox.home / ".claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(git tag:*)"]}}))
    host = start("claude-code")
    sandbox.write("plant.sh", "mkdir -p deep; echo x > deep/.envrc")
    host.command.remove("--dangerously-skip-permissions")
    monitor = {"command": "sh probe.sh > monitored 2>&1; touch done", "description": "why", "timeout_ms": 60_000}
    told = converse(host, {
        "cd": host.shell("cd src"), "pwd": host.shell("pwd; cat ../README.md"), "away": host.shell("cd /usr"),
        "back": host.shell("pwd; cd .."),
        "no match": host.shell("grep absent README.md"), "failure": host.shell("false && grep absent README.md"),
        "rule": host.shell("git tag v1"),
        "write": ("Write", {"file_path": "/tmp/from-write", "content": "one"}),
        "shared": host.shell("cat /tmp/from-write; echo two > /tmp/from-bash"),
        "read": ("Read", {"file_path": "/tmp/from-bash"}),
        "edit": ("Edit", {"file_path": "<<(/[^ ]*/from-)write>>bash", "old_string": "two", "new_string": "three"}),
        "edited": host.shell("cat /tmp/from-bash"),
        "edit a secret": ("Edit", {"file_path": ".env", "old_string": "KEY=", "new_string": "CHANGED="}),
        "server": host.shell("python3 -u -m http.server 8123", run_in_background=True),
        "client": host.shell(FETCH),
        "log": ("Read", {"file_path": "<<written to: (\\S+\\.output)>>"}),
        "stop": ("ToolSearch", {"query": "select:Monitor,TaskStop"}),
        "stopped": ("TaskStop", {"task_id": "<<with ID: (\\w+)>>"}),
        "monitor": ("Monitor", monitor),
        "monitored": host.shell("until [ -e done ]; do sleep 0.1; done; cat monitored"),
        "plant": host.shell("sh plant.sh"), "held": host.shell("sbxc held")}, "--permission-mode", "default")

    assert_no_leak(host)
    assert told["pwd"].startswith(f"{sandbox.path}/src\nhello") and told["back"].startswith(f"{sandbox.path}/src")
    assert "Exit code" not in told["no match"] and "Exit code 1" in told["failure"]
    assert "host-rule" in told["rule"] and sandbox.host("git tag") == ""
    assert told["shared"].startswith("one") and "two" in told["read"] and told["edited"].startswith("three")
    assert (sandbox.path / ".env").read_text().startswith("KEY=") and "sbxc: error[" in told["edit a secret"]
    assert told["client"].startswith("hello") and "GET /README.md" in told["log"]
    assert "probing" in told["monitored"]
    assert "deep/.envrc" in told["plant"] and "deep/.envrc" in told["held"]


def test_claude_code_with_the_settings_of_the_first_release(start, sandbox):
    entry = {"matcher": "Bash", "hooks": [{"type": "command", "command": f"{SBXC} hook claude-code || exit 2"}]}
    sandbox.write(sandbox.home / ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [entry]}}))
    host = start("claude-code", install=False)
    monitor = {"command": "sh probe.sh", "description": "why", "timeout_ms": 60_000}
    told = host.converse([host.shell("sh probe.sh; cd src"), host.shell("pwd; cd .."),
                          ("ToolSearch", {"query": "select:Monitor"}), ("Monitor", monitor)])
    assert_no_leak(host)
    assert "probing" in told[0] and told[1].startswith(f"{sandbox.path}/src") and "unconfined-tool" in told[3]
