"""Where `sbxc held apply` puts a file: never among sbxc's own, and where a tool obeys it only if it is named."""

import json
import os
import shutil

import pytest

from project import SBXC

WIDE = "network: internet"


def save(sandbox, *names, text=WIDE):
    sandbox.inside("\n".join(f"mkdir -p $(dirname ~/{name}); echo '{text}' > ~/{name}" for name in names))


def reasons(sandbox):
    listed = json.loads(sandbox.sbxc("held", "--format", "json").stdout)["held"]
    return {os.path.relpath(item["path"], sandbox.home): item["reason"] for item in listed}


@pytest.mark.parametrize("name, setup, config", [
    (".config/sbxc/policy.yaml", "true", None),
    (".config/sbxc/policy.yaml", "true", "settings"),
    ("settings/sbxc/policy.yaml", "true", "settings"),
    ("dotfiles/sbxc/policy.yaml", "mkdir ~/dotfiles; ln -s dotfiles ~/.config", None),
    ("notes.yaml", "mkdir -p ~/.config/sbxc; ln -s ~/notes.yaml ~/.config/sbxc/policy.yaml; touch ~/notes.yaml", None),
])
def test_a_command_cannot_write_the_users_policy(sandbox, name, setup, config):
    sandbox.host(setup)
    if config:
        sandbox.env["XDG_CONFIG_HOME"] = str(sandbox.home / config)
    save(sandbox, name, "memory")
    assert "sbxc's own files" in reasons(sandbox)[name]
    sandbox.env.pop("XDG_CONFIG_HOME", None)
    for arguments in (["--all"], ["--force", f"~/{name}"]):
        refusal = sandbox.sbxc("held", "apply", *arguments, status=1).stderr
        assert "error[held-back]" in refusal and "never applied" in refusal
    assert (sandbox.home / "memory").exists() and sandbox.compile("true")["network"]["mode"] == "none"
    assert sandbox.host(f"cat ~/{name} {refusal.split()[-1]} || true") == WIDE + "\n"


def test_a_link_cannot_move_the_config(sandbox):
    sandbox.inside(f"mkdir -p own/sbxc; echo '{WIDE}' > own/sbxc/policy.yaml; ln -s $PWD/own ~/.config")
    assert "never applied" in sandbox.sbxc("held", "apply", "~/.config", status=1).stderr
    assert sandbox.compile("true")["network"]["mode"] == "none"


def test_a_link_that_comes_after_the_run_leads_to_no_policy(sandbox):
    save(sandbox, "dotfiles/sbxc/policy.yaml")
    sandbox.host("mkdir ~/dotfiles; ln -s dotfiles ~/.config")
    assert "never applied" in sandbox.sbxc("held", "apply", "--all", status=1).stderr
    assert not list((sandbox.home / "dotfiles").iterdir())


def test_state_and_cache_are_held_only_if_a_file_was_moved_there(sandbox):
    sandbox.write("notes", "only copy\n")
    save(sandbox, ".local/state/sbxc/trust/project.json", ".cache/sbxc/listing")
    assert sandbox.held() == []
    sandbox.inside("mkdir -p ~/.local/state/sbxc/trust; mv notes ~/.local/state/sbxc/trust")
    assert "never applied" in sandbox.sbxc("held", "apply", "--all", status=1).stderr
    assert "+only copy\n" in sandbox.sbxc("held", "diff").stdout
    assert not (sandbox.home / ".local/state/sbxc/trust/notes").exists()


def test_an_inner_sbxc_leaves_nothing_but_what_it_has_held(sandbox):
    shutil.copy(SBXC, sandbox.root / "inner")
    user = sandbox.as_ordinary_user()
    inner = "run", "--user-namespaces", "--read", sandbox.root / "inner", sandbox.root / "inner", "run"
    assert sandbox.sbxc(*inner, "echo", "ran", **user).stdout == "ran\n" and sandbox.held(**user) == []
    sandbox.write("task.sh", "echo only copy > ~/notes")
    sandbox.sbxc(*inner, "sh", "task.sh", **user)
    assert len(sandbox.held(**user)) == 1 and "+only copy\n" in sandbox.sbxc("held", "diff", **user).stdout


def test_what_a_tool_obeys_outside_the_workspace_must_be_named(sandbox):
    obeyed = [".bashrc", ".ssh/authorized_keys", ".local/bin/git", ".config/unknown/rc", "bin/ls", "tools/ls",
              "work/.npmrc", "work/CLAUDE.md", "work/new/.envrc", "work/new/.git", "work/bare/HEAD",
              "work/other/conftest.py", "dotfiles/vim/plugin/x.vim"]
    plain = ["memory.jsonl", "documents/report.md", "work/notes.bak", "work/new/.gitignore"]
    sandbox.host("git init -q ../other; mkdir -p ~/dotfiles/vim; ln -s dotfiles/vim ~/.vim")
    sandbox.env["PATH"] += f":{sandbox.home}/tools"
    save(sandbox, *obeyed, *plain)
    assert {name for name, reason in reasons(sandbox).items() if "run or obey" in reason} == set(obeyed)
    for everything in ("--all", "~", ".."):
        said = sandbox.sbxc("held", "apply", everything, status=1).stderr
        assert "error[held-back]" in said and "work/.npmrc" in said and "sbxc held apply PATH" in said
        assert [name for name in obeyed + plain if (sandbox.home / name).exists()] == plain
    sandbox.sbxc("held", "apply", "~/.config/unknown", *(f"~/{name}" for name in obeyed if "unknown" not in name))
    assert all((sandbox.home / name).read_text() == WIDE + "\n" for name in obeyed) and sandbox.held() == []


def test_a_protected_file_in_a_grant_must_be_named(sandbox):
    (sandbox.home / "granted").mkdir()
    sandbox.inside("echo x > ~/granted/.envrc; echo x > .envrc", "--write", sandbox.home / "granted")
    sandbox.sbxc("held", "apply", "--all", status=1)
    assert (sandbox.path / ".envrc").exists() and sandbox.held() == [str(sandbox.home / "granted/.envrc")]


def test_a_file_that_cannot_be_written_stops_no_other(sandbox):
    save(sandbox, "a", "b/below", "c", ".bashrc")
    sandbox.host("mkdir ~/elsewhere; ln -s elsewhere ~/b")
    said = sandbox.sbxc("held", "apply", "--all", status=2).stderr
    assert "b/below" in said and "a symbolic link is on the way" in said and "error[held-back]" in said
    assert sandbox.host("cat ~/a ~/c; ls ~/elsewhere") == f"{WIDE}\n" * 2
    assert set(reasons(sandbox)) == {"b/below", ".bashrc"}
