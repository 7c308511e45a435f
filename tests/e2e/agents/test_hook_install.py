"""`sbxc hook install`, `uninstall` and `check`."""

import json
import tomllib

import pytest

from project import SBXC

HOSTS = ["claude-code", "codex", "gemini", "copilot", "opencode"]
OTHER = {"matcher": "Edit", "hooks": [{"type": "command", "command": "lint-it"}]}


def settings_in(project):
    files = [path for name in (".claude", ".codex", ".gemini", ".copilot", ".config")
             for path in (project.home / name).rglob("*") if path.is_file()]
    return {path: json.loads(path.read_text()) if path.suffix == ".json" else path.read_text() for path in files}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("has_settings", [False, True])
def test_install_can_be_repeated_and_undone(sandbox, host, has_settings):
    if has_settings:
        for name, event in [(".claude/settings.json", "PreToolUse"), (".codex/hooks.json", "PreToolUse"),
                            (".gemini/settings.json", "BeforeTool")]:
            sandbox.write(sandbox.home / name, json.dumps({"mine": [1.5, "é"], "hooks": {event: [OTHER], "Stop": []}}))
        sandbox.write(sandbox.home / ".codex/config.toml", '# mine\nmodel = "m"\n\n[tui]\nnotifications = true\n')
    sandbox.write(sandbox.home / ".gemini/trustedFolders.json", json.dumps({str(sandbox.path): "TRUST_FOLDER"}))
    before = settings_in(sandbox)
    assert "sbxc hook install" in sandbox.sbxc("hook", "check", host, status=1).stdout
    sandbox.sbxc("hook", "install", host, "--", "--deny", "*.a b")
    installed = settings_in(sandbox)
    assert "--deny '*.a b'" in "".join(path.read_text() for path in installed)
    assert "already" in sandbox.sbxc("hook", "install", host).stdout and settings_in(sandbox) == installed
    assert "ok: " in sandbox.sbxc("hook", "check", host).stdout
    sandbox.sbxc("hook", "uninstall", host)
    assert settings_in(sandbox) == before


def test_the_entry_of_the_first_release_is_upgraded_with_its_flags_and_through_a_link(sandbox):
    old = {"matcher": "Bash", "hooks": [{"type": "command", "command": "sbxc hook claude-code --deny x || exit 2"}]}
    real = sandbox.write(sandbox.home / "dotfiles/claude.json", json.dumps({"hooks": {"PreToolUse": [old, OTHER]}}))
    link = sandbox.write(sandbox.home / ".claude/keep", "").with_name("settings.json")
    link.symlink_to(real)
    sandbox.env["PATH"] += f":{SBXC.parent}"
    assert 'the matcher "Bash"' in sandbox.sbxc("hook", "check", "claude-code", status=1).stdout
    sandbox.sbxc("hook", "install", "claude-code")
    ours, other = json.loads(real.read_text())["hooks"]["PreToolUse"]
    assert link.is_symlink() and other == OTHER and "matcher" not in ours
    assert ours["hooks"][0]["command"] == f"{SBXC} hook claude-code --deny x || exit 2"
    assert "warning: if the other hook" in sandbox.sbxc("hook", "check", "claude-code").stdout


def test_nothing_of_the_users_is_lost(project):
    commented = b'\xef\xbb\xbf{\r\n// why\r\n"theme": "dark",\r\n}\r\n'
    file = project.write(project.home / ".gemini/settings.json", commented, 0o600)
    project.sbxc("hook", "install", "gemini")
    [copy] = file.parent.glob("*.before-sbxc-*")
    assert copy.read_bytes() == commented and json.loads(file.read_text())["theme"] == "dark"
    assert file.stat().st_mode & 0o777 == 0o600
    for broken in ('{"theme": ', "[]", '{"hooks": {"BeforeTool": 1}}'):
        file.write_text(broken)
        assert "settings.json:1:" in project.sbxc("hook", "install", "gemini", status=2).stderr
        assert file.read_text() == broken
    config = project.write(project.home / ".codex/config.toml", "hooks = {state = {}}\n")
    assert "config.toml" in project.sbxc("hook", "install", "codex", status=2).stderr
    assert config.read_text() == "hooks = {state = {}}\n" and list(config.parent.iterdir()) == [config]
    project.sbxc("hook", "install", "copilot", "--", "--no-such-flag", status=2)
    assert "after --" in project.sbxc("hook", "install", "copilot", "--review", "strict", status=2).stderr
    assert not (project.home / ".copilot").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_codex_s_config_is_kept_in_any_encoding(sandbox, encoding):
    text = 'model = "é"\r\n# mine\r\n'
    config = sandbox.write(sandbox.home / ".codex/config.toml", text.encode(encoding))
    sandbox.sbxc("hook", "install", "codex")
    assert config.read_bytes().startswith(text.encode() + b"[hooks.state.")
    assert "ok: " in sandbox.sbxc("hook", "check", "codex").stdout


def test_codex_keeps_its_trust_in_the_users_other_hooks(project):
    project.sbxc("hook", "install", "codex")
    hooks, config = project.home / ".codex/hooks.json", project.home / ".codex/config.toml"
    [ours] = json.loads(hooks.read_text())["hooks"]["PreToolUse"]
    hooks.write_text(json.dumps({"hooks": {"PreToolUse": [ours, OTHER]}}))
    config.write_text(config.read_text() + f'[hooks.state."{hooks}:pre_tool_use:1:0"]\ntrusted_hash = "theirs"\n')
    project.sbxc("hook", "install", "codex", "--", "--review", "strict")
    assert len(tomllib.loads(config.read_text())["hooks"]["state"]) == 2
    project.sbxc("hook", "uninstall", "codex")
    assert json.loads(hooks.read_text())["hooks"]["PreToolUse"][1] == OTHER
    assert list(tomllib.loads(config.read_text())["hooks"]["state"].values()) == [{"trusted_hash": "theirs"}]


@pytest.mark.parametrize("host, file, text, named", [
    ("claude-code", ".claude/settings.local.json", '{"disableAllHooks": true}', "disableAllHooks"),
    ("gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["sbxc"]}}', "hooksConfig.disabled"),
    ("gemini", "../../.gemini/trustedFolders.json", '{"/": "DO_NOT_TRUST"}', "does not trust"),
    ("copilot", "../../.copilot/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
    ("opencode", "opencode.json", '{"formatter": true}', "formatter"),
    ("codex", "../../.codex/config.toml", "", "does not trust"),
    ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "features.hooks"),
    ("codex", "../../.codex/rules/sbxc.rules", "", "Codex's own sandbox"),
    ("copilot", "../../.config/sbxc/policy.yaml", "netwrok: none\n", "policy.yaml")])
def test_check_names_what_defeats_the_hook(sandbox, host, file, text, named):
    sandbox.sbxc("hook", "install", host)
    sandbox.write(file, text)
    assert named in sandbox.sbxc("hook", "check", host, status=1).stdout


def test_check_sees_a_command_that_runs_outside(sandbox):
    answer = json.dumps({"modifiedArgs": {"command": "readlink /proc/self/ns/mnt"}})
    impostor = sandbox.write(sandbox.root / "sbxc", f"#!/bin/sh\necho '{answer}'\n", 0o755)
    entry = {"type": "command", "bash": f"{impostor} hook copilot || exit 2"}
    sandbox.write(sandbox.home / ".copilot/hooks/sbxc.json", json.dumps({"hooks": {"preToolUse": [entry]}}))
    assert "ran outside the sandbox" in sandbox.sbxc("hook", "check", "copilot", status=1).stdout


def test_a_hook_that_only_mentions_sbxc_is_the_users(project):
    theirs = {"hooks": [{"type": "command", "command": text}
                        for text in ("~/bin/sbxc-audit hook log", "echo sbxc ran a hook >>log")]}
    file = project.write(project.home / ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [theirs]}}))
    project.sbxc("hook", "install", "claude-code")
    project.sbxc("hook", "uninstall", "claude-code")
    assert json.loads(file.read_text()) == {"hooks": {"PreToolUse": [theirs]}}


def test_each_settings_directory_gets_back_its_own_setting(project):
    own = project.write(project.home / "own/settings.json", '{"disableSkillShellExecution": true}')
    for action, name in (("install", ".claude"), ("install", "own"), ("uninstall", "own"), ("uninstall", ".claude")):
        project.env["CLAUDE_CONFIG_DIR"] = str(project.home / name)
        project.sbxc("hook", action, "claude-code")
    assert json.loads(own.read_text()) == {"disableSkillShellExecution": True} and settings_in(project) == {}
