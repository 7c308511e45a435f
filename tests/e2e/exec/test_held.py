"""`sbxc held`, and the files that would have vanished with a sandbox."""

import os
import shutil

import pytest

from project import SBXC, SOURCE


@pytest.mark.parametrize("broker", [True, False])
@pytest.mark.parametrize("target", ["../notes.bak", "~/", "~/.cache/notes", "/tmp/", "/var/tmp/n", "/dev/shm/n"])
def test_a_file_that_is_moved_to_a_private_directory_is_held(sandbox, target, broker):
    os.utime(sandbox.write("notes", "only copy\n"), (1, 1))
    if not broker:
        sandbox.without_broker()
    assert sandbox.inside(f"mkdir -p ~/.cache; mv notes {target} && echo moved") == "moved\n"
    assert len(sandbox.held()) == 1 and "+only copy\n" in sandbox.sbxc("held", "diff").stdout


def test_a_moved_directory_is_followed(sandbox):
    sandbox.write("docs/a/b", "only copy\n")
    sandbox.inside("mv docs /tmp/one; mv /tmp/one /tmp/two; echo x > /tmp/other")
    assert sandbox.held() == ["/tmp/two/a/b"]


def test_what_is_saved_in_the_home_or_beside_the_project_is_held(sandbox):
    sandbox.inside("echo fact > ~/memory.jsonl; git worktree add -q ../w; echo work > ../w/new", "--git", "full")
    sandbox.sbxc("held", "apply", "--all")
    assert (sandbox.home / "memory.jsonl").read_text() == "fact\n"
    assert sandbox.host("git -C ../w status --short") == "?? new\n"


def test_caches_and_temporary_files_vanish_in_silence(sandbox):
    sandbox.write("task.sh", """set -e; mkdir -p ~/.cache/x ~/.npm
                                echo x | tee ~/.cache/x/a ~/.npm/a ~/.bash_history /tmp/a; cp -p README.md /tmp/copy
                                mv README.md /tmp/b; mv /tmp/b README.md""")
    assert sandbox.sbxc("run", "-c", "bash task.sh").stderr == "" and sandbox.held() == []


def test_a_sparse_file_takes_no_space_and_no_long_time(sandbox):
    sandbox.write("task.sh", "truncate -s 40M ~/sparse; truncate -s 1T ~/huge .envrc")
    assert sandbox.sbxc("run", "-c", "bash task.sh").stderr.count("holds at most") == 2
    sandbox.sbxc("held", "apply", "--all")
    applied = (sandbox.home / "sparse").stat()
    assert applied.st_size == 40 << 20 and applied.st_blocks < 100


def test_apply_never_replaces_a_file_unasked(sandbox):
    sandbox.inside("echo theirs > .envrc; echo x > .mcp.json")
    sandbox.write(".envrc", "mine\n")
    assert "error[held-conflict]" in sandbox.sbxc("held", "apply", "--all", status=1).stderr
    assert (sandbox.path / ".envrc").read_text() == "mine\n" and sandbox.held() == [".envrc"]
    assert sandbox.sbxc("held", "diff", ".envrc").stdout.endswith("@@ -1,1 +1,1 @@\n-mine\n+theirs\n")
    sandbox.sbxc("held", "apply", "--force", ".envrc")
    assert (sandbox.path / ".envrc").read_text() == "theirs\n"


def test_apply_follows_no_link_that_a_command_has_left(sandbox):
    (sandbox.home / "elsewhere").mkdir()
    sandbox.inside("mkdir web; echo x > web/.envrc")
    sandbox.inside("rmdir web; ln -s ~/elsewhere web")
    assert "symbolic link" in sandbox.sbxc("held", "apply", "--all", status=2).stderr
    assert not list((sandbox.home / "elsewhere").iterdir()) and sandbox.held() == ["web/.envrc"]


def test_every_version_stays_until_it_is_dropped(sandbox):
    for text in ("one", "two", "two"):
        sandbox.inside(f"echo {text} > ~/notes; chmod +x ~/notes")
    assert "(2 versions)" in sandbox.sbxc("held").stdout
    assert "older version" in sandbox.sbxc("held", "apply", "~/notes").stderr
    assert (sandbox.home / "notes").read_text() == "two\n" and os.access(sandbox.home / "notes", os.X_OK)
    sandbox.sbxc("held", "drop", "--all")
    assert sandbox.held() == [] and not list((sandbox.home / ".local/state/sbxc/held").glob("*/*"))


def test_the_diff_is_one_that_git_applies(sandbox):
    old = "".join(f"line\t{number}\n" for number in range(40))
    new = old.replace("line\t3\n", "").replace("line\t20\n", "other\nmore\n") + "no end"
    sandbox.write("new", new)
    sandbox.inside("cp new .envrc")
    sandbox.write(".envrc", old)
    hunks = sandbox.sbxc("held", "diff").stdout.split("\n", 2)[2]
    sandbox.write("patch", "--- a/.envrc\n+++ b/.envrc\n" + hunks)
    sandbox.host("git apply patch")
    assert (sandbox.path / ".envrc").read_text() == new and hunks.count("@@ -") == 3


def test_a_commands_text_stays_text(sandbox):
    sandbox.write("task.sh", r"printf 'a\033[2Jb\r\n' > ~/$'x\e[2J\ny'")
    shown = sandbox.sbxc("run", "-c", "bash task.sh").stderr
    shown += sandbox.sbxc("held").stdout + sandbox.sbxc("held", "diff").stdout
    assert shown.count("[2J") == 5 and "\033" not in shown and "\ny" not in shown


def test_no_sandbox_reaches_the_store(sandbox):
    sandbox.inside("echo planted-text > .envrc")
    shutil.copy(SBXC, sandbox.path / "program")
    seen = sandbox.inside("./program held apply --all; echo status $?; grep -rs planted-text ~/.local",
                          "--write", sandbox.home / ".local")
    assert "out of a sandbox's reach" in seen and "status 2" in seen and "planted-text" not in seen
    assert not (sandbox.path / ".envrc").exists() and sandbox.held() == [".envrc"]


@pytest.mark.parametrize("arguments, code", [(["apply"], "usage"), (["drop", "--all", "x"], "usage"),
                                             (["show"], "usage"), (["drop", "x"], "not-held")])
def test_a_slip_is_refused(project, arguments, code):
    assert f"error[{code}]" in project.sbxc("held", *arguments, status=2).stderr


def test_a_stored_item_of_the_first_format_is_applied(sandbox):
    sandbox.inside("echo x > .envrc")
    [directory] = (sandbox.home / ".local/state/sbxc/held").iterdir()
    sandbox.sbxc("held", "drop", "--all")
    for stored in (SOURCE / "tests/compatibility/held-1").iterdir():
        (directory / stored.name).write_text(stored.read_text().replace("/home/dev/app", str(sandbox.path)))
    sandbox.sbxc("held", "apply", "--all")
    assert (sandbox.path / ".envrc").read_text() == "use flake\n"
