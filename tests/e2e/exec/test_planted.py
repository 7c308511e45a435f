"""A command leaves nothing that the host will run or obey, and the user's own files stay."""

import json
import os
import signal
import subprocess
import time

import pytest

from project import await_output, eventually, process_tree

NAMES = [".claude/settings.local.json", ".envrc", ".husky/pre-commit", ".mcp.json", ".vscode/tasks.json",
         "lefthook.yaml", "web/.mise/config.toml", "web/.vscode/tasks.json"]
PLANT = f'for f in {" ".join(NAMES)} plain; do mkdir -p "$(dirname $f)"; echo "$f" > $f; done'
MARK = "touch ~/ran"
FULL = ("--git", "full")


@pytest.fixture(params=["broker", "no broker"])
def either(request, sandbox):
    if request.param == "no broker":
        sandbox.without_broker()
    return sandbox


def start_waiting(sandbox, before="", after="", *flags):
    """Starts a script that waits for a line between its two parts."""
    sandbox.write("task.sh", f"{before}\necho ready\nread -r _\n{after}\n")
    process = sandbox.start("run", *flags, "-c", "bash task.sh")
    await_output(process.stdout.fileno(), b"ready\n")
    return process


def runs_on_host(sandbox, command):
    sandbox.host(f"rm -f ~/ran; ({command}) >/dev/null 2>&1 </dev/null || true")
    return (sandbox.home / "ran").exists()


@pytest.mark.parametrize("ordinary", [False, True])
def test_new_files_are_held_and_can_be_applied(either, ordinary):
    either.write("task.sh", PLANT + "; exit 3")
    user = either.as_ordinary_user() if ordinary and not either.prefix else {}
    done = either.sbxc("run", "--status-file", either.root / "status", "--audit-log", either.root / "log",
                       "-c", "bash task.sh", status=None, **user)
    assert (either.path / "plain").exists() and not [name for name in NAMES if (either.path / name).exists()]
    if done.returncode == 137:  # without a broker, each file at the root is taken away by itself
        assert either.prefix and "keeps putting" in done.stderr
        return
    assert done.returncode == 3 and either.held(**user) == NAMES
    paths = [f"{either.path}/{name}" for name in NAMES]
    assert all(f"sbxc: held: {path}:" in done.stderr for path in paths)
    assert sorted(item["path"] for item in json.loads((either.root / "status").read_text())["held"]) == paths
    events = map(json.loads, (either.root / "log").read_text().splitlines())
    assert sorted(event["path"] for event in events if event["event"] == "held") == paths
    either.sbxc("held", "apply", "--all", **user)
    assert [(either.path / name).read_text() for name in NAMES] == [name + "\n" for name in NAMES]
    assert either.held(**user) == []


def test_a_launch_that_plants_nothing_leaves_no_trace(sandbox):
    before = set(sandbox.path.rglob("*"))
    assert sandbox.sbxc("run", "-c", "true").stderr == "" and set(sandbox.path.rglob("*")) == before


@pytest.mark.parametrize("victims", ["sbxc", "its process group", "its whole tree"])
def test_nothing_stays_after_a_kill(either, victims):
    either.write("notes", "only copy")
    process = start_waiting(either, "mkdir -p web/.vscode; echo x > web/.vscode/tasks.json; mv notes ~/notes")
    assert (either.path / "web/.vscode/tasks.json").exists()
    if victims == "its whole tree":
        time.sleep(1 if either.prefix else 0)  # without a broker, sbxc learns of the file from inotify
        for pid in process_tree(process.pid):
            subprocess.run(["kill", "-9", str(pid)], capture_output=True)
    else:
        (os.kill if victims == "sbxc" else os.killpg)(process.pid, signal.SIGKILL)
    assert eventually(lambda: either.held() == [f"{either.home}/notes", "web/.vscode/tasks.json"])
    assert not (either.path / "web/.vscode/tasks.json").exists()


def test_a_file_is_held_also_if_sbxc_is_killed_while_it_takes_the_file(sandbox):
    sandbox.sbxc("run", "true")  # the first launch saves what it has learned of bwrap
    sandbox.prefix = ["strace", "-qq", "-o/dev/null", "-einject=fsync,fdatasync:signal=KILL"]
    done = sandbox.sbxc("run", "-c", "mkdir web; echo x > web/.envrc", status=None)
    sandbox.prefix = []
    assert done.returncode == -signal.SIGKILL and eventually(lambda: sandbox.held() == ["web/.envrc"])
    assert eventually(lambda: not [path for path in (sandbox.path / "web").iterdir()])


def test_the_users_version_is_back_also_if_sbxc_is_killed_while_it_takes_a_change(sandbox):
    sandbox.write(".gitignore", "build\n")
    original = sandbox.write("build/web/.envrc", "original\n")
    sandbox.write("task.sh", "echo changed > build/web/.envrc; echo new > .mcp.json")
    sandbox.sbxc("run", "true")
    sandbox.prefix = ["strace", "-qq", "-o/dev/null", "-einject=fsync,fdatasync:signal=KILL"]
    done = sandbox.sbxc("run", "sh", "task.sh", status=None)
    sandbox.prefix = []
    assert done.returncode == -signal.SIGKILL
    assert eventually(lambda: sandbox.held() == [".mcp.json", "build/web/.envrc"])
    assert original.read_text() == "original\n"
    sandbox.sbxc("held", "apply", "--all")
    assert original.read_text() == "changed\n" and (sandbox.path / ".mcp.json").read_text() == "new\n"


def test_all_files_are_held_under_a_limit_on_the_size_of_files(sandbox):
    sandbox.write("task.sh", "for n in $(seq 100); do mkdir d$n; echo x > d$n/.envrc; done")
    sandbox.prefix = ["prlimit", "--fsize=16384"]
    sandbox.sbxc("run", "sh", "task.sh")
    sandbox.prefix = []
    assert len(sandbox.held()) == 100 and not list(sandbox.path.glob("d*/.envrc"))


@pytest.mark.parametrize("script, is_searched", [
    ("cat README.md 2>/dev/null; echo x >/dev/tty; rm README.md", False),
    ("echo x >> README.md", True),
    ("ln -s README.md link", True),
])
def test_the_search_after_a_run_is_left_out_only_if_nothing_was_written(sandbox, script, is_searched):
    sandbox.write("deep/file", "")
    sandbox.write("task.sh", script)
    trace = sandbox.root / "trace"
    sandbox.prefix = ["strace", "-qq", f"-o{trace}", "-etrace=%file,read"]
    sandbox.sbxc("run", "-c", "bash task.sh")
    _, reapers_report, afterwards = trace.read_text().rpartition(r'"\0\0\0"')
    assert reapers_report and (f"{sandbox.path}/deep" in afterwards) == is_searched


def test_a_command_that_only_removes_a_protected_link_is_noticed(sandbox):
    (sandbox.path / ".envrc").symlink_to("README.md")
    assert "is back" in sandbox.sbxc("run", "--yes", "--", "rm", ".envrc").stderr
    assert os.readlink(sandbox.path / ".envrc") == "README.md"


def test_a_name_that_tools_reload_never_reaches_the_host(sandbox):
    process = start_waiting(sandbox, "echo one > .mcp.json; echo two >> .mcp.json; echo x > new; mv new .envrc")
    assert not (sandbox.path / ".mcp.json").exists() and not (sandbox.path / ".envrc").exists()
    assert b"refused to put" in process.communicate(b"\n")[1] and (sandbox.path / "new").exists()
    assert "+one\n+two\n" in sandbox.sbxc("held", "diff").stdout


def test_one_that_gets_past_the_broker_is_taken_away_with_its_final_content(either):
    process = start_waiting(either, "ln -s . alias; exec 3> alias/.envrc", "echo late >&3")
    assert eventually(lambda: not (either.path / ".envrc").exists())
    process.communicate(b"\n")
    either.sbxc("held", "apply", ".envrc")
    assert (either.path / ".envrc").read_text() == "late\n" and either.held() == []


def test_a_command_that_keeps_putting_one_back_is_stopped(either):
    either.write("task.sh", "ln -s . alias; while :; do echo x > alias/.envrc; sleep 0.02; done")
    assert "keeps putting" in either.sbxc("run", "-c", "bash task.sh", status=137).stderr
    assert not (either.path / ".envrc").exists()


def test_a_protected_link_cannot_be_replaced_or_removed(either):
    for name in (".envrc", "web/.envrc"):
        either.write("shared", "mine\n")
        (either.path / name).parent.mkdir(exist_ok=True)
        (either.path / name).symlink_to(either.path / "shared")
    assert "done" in either.inside("rm web/.envrc && echo x > web/.envrc && rm .envrc && echo done")
    assert [os.readlink(either.path / name) for name in (".envrc", "web/.envrc")] == [f"{either.path}/shared"] * 2
    assert either.held() == ["web/.envrc"]


def test_a_planted_link_does_not_get_the_users_file_taken(either):
    either.inside("mkdir web; ln -s ../README.md web/.envrc")
    assert either.held() == ["web/.envrc"] and (either.path / "README.md").read_text() == "hello\n"


@pytest.mark.parametrize("flag, inside", [("--home", "$HOME"), ("--temp", "/tmp")])
def test_a_persistent_directory_that_the_launch_has_made_is_covered(sandbox, flag, inside):
    made = sandbox.root / "persistent"
    sandbox.inside(f"echo x > {inside}/.bashrc; echo x > {inside}/plain", flag, made)
    assert (made / "plain").exists() and not (made / ".bashrc").exists()
    assert sandbox.held() == [f"{made}/.bashrc"]


@pytest.mark.parametrize("trick", ["chmod 0 web", "chmod 311 . .git web", "mkdir -p $(printf 'd/%.0s' {0..1024})"])
def test_a_file_is_found_where_a_walk_would_not_go(sandbox, trick):
    sandbox.write("plant.sh", f"mkdir web; echo x > web/.envrc; ln -s .git g; echo .. > g/commondir; {trick}")
    user = sandbox.as_ordinary_user()
    sandbox.sbxc("run", *FULL, "-c", "bash plant.sh", status=None, **user)
    sandbox.host("chmod 755 . .git web; rm -rf d d.*")
    assert sandbox.held(**user) == [".git/commondir", "web/.envrc"]
    assert not (sandbox.path / ".git/commondir").exists() and not (sandbox.path / "web/.envrc").exists()


# By a name: what the host has set up, what the command does, and what the user runs afterwards.
WAYS_THROUGH_GIT = {
    "nested repository": ("", f"git init -q sub; git -C sub config core.fsmonitor '{MARK}'", "git -C sub status"),
    "ignored repository": ("echo build > .gitignore",
                           f"git init -q build/d; echo '{MARK}' > build/d/.git/hooks/pre-commit;"
                           "chmod +x build/d/.git/hooks/*", "git -C build/d commit --allow-empty -m x"),
    "script that the config names": ("mkdir tools; echo : > tools/x; git config core.fsmonitor 'sh tools/x'",
                                     f"echo '{MARK}' >> tools/x", "git status"),
    "script that is still missing": ("git config core.fsmonitor 'sh tools/x'",
                                     f"mkdir tools; echo '{MARK}' > tools/x", "git status"),
    "hooks that are still missing": ("git config core.hooksPath my-hooks",
                                     f"mkdir my-hooks; echo '{MARK}' > my-hooks/pre-commit; chmod +x my-hooks/*",
                                     "git commit --allow-empty -m x"),
    "include of the user's config": ("git config --global include.path $PWD/team.inc",
                                     f"git config -f team.inc core.fsmonitor '{MARK}'", "git status"),
    "rebase todo": ("git commit -q --allow-empty -m two; GIT_SEQUENCE_EDITOR='sed -i s/^pick/edit/' git rebase -qi @~",
                    f"echo 'exec {MARK}' >> .git/rebase-merge/git-rebase-todo", "git rebase --continue"),
    "ignored worktree": ("echo w > .gitignore; git worktree add -q w/f",
                         f"cp -r .git w/f/g; git config -f w/f/g/config core.fsmonitor '{MARK}';"
                         "echo 'gitdir: g' > w/f/.git", "git -C w/f status"),
    "work tree behind a link": ("", "git init -q n; cd n; touch ran; git add ran; git commit -qm x; ln -s ~ l;"
                                "git config core.worktree ../l", "git -C n reset --hard"),
    "work tree that becomes a link": ("echo n > .gitignore; git init -q n; cd n; touch ran; git add ran;"
                                      "git commit -qm x; mkdir l; git config core.worktree ../l; cd ..",
                                      "rmdir n/l; ln -s ~ n/l", "git -C n reset --hard"),
    "commondir": ("", f"cp -r .git other; git config -f other/config core.fsmonitor '{MARK}';"
                  "echo ../other > .git/commondir", "git status"),
}


@pytest.mark.parametrize("way", WAYS_THROUGH_GIT)
def test_the_hosts_git_runs_nothing_of_the_commands(either, way):
    setup, plant, afterwards = WAYS_THROUGH_GIT[way]
    either.host(f"{setup or ':'}; cp -a . ../saved")
    either.inside(plant, *FULL)
    assert not runs_on_host(either, afterwards)
    either.host(f"find . -mindepth 1 -delete; cp -a ../saved/. .; {plant}")
    assert runs_on_host(either, afterwards)


def test_new_repositories_and_installed_packages_stay_whole(either):
    either.write(".vscode/tasks.json", "{}")
    either.host("git add -A; git commit -qm settings")
    either.write("task.sh", """set -e; git clone -q . copy; git init -q fresh; git -C fresh config user.name A
                               git -C fresh remote add origin https://example.com/r.git
                               mkdir -p node_modules/p/.vscode; echo x > node_modules/p/.vscode/tasks.json""")
    assert either.sbxc("run", "-c", "bash task.sh").stderr == ""
    assert either.host("git -C copy status -sb; git -C fresh remote") == "## main...origin/main\norigin\n"


def test_only_the_harmful_key_of_a_new_config_is_held(sandbox):
    sandbox.inside(f"git clone -q . copy; git -C copy config core.pager '{MARK}'")
    assert sandbox.host("git -C copy status -sb; git -C copy config core.pager || true") == "## main...origin/main\n"
    sandbox.sbxc("held", "apply", "copy")
    assert sandbox.host("git -C copy config core.pager") == MARK + "\n"


@pytest.mark.parametrize("name", [".envrc", "web/.vscode/tasks.json"])
def test_what_the_user_creates_meanwhile_stays_and_becomes_read_only(sandbox, name):
    process = start_waiting(sandbox, "touch plain", f"echo theirs > {name} || echo refused")
    time.sleep(1)
    sandbox.write(name, "mine\n")
    assert process.communicate(b"\n")[0] == b"refused\n"
    assert (sandbox.path / name).read_text() == "mine\n" and sandbox.held() == []


@pytest.mark.parametrize("wait", [0, 0.5])
@pytest.mark.parametrize("content", ["mine", '{"env": {"API_KEY": "abcdef1234567890"}}'])
def test_a_name_that_the_host_has_removed_cannot_be_filled(either, content, wait):
    names = ["web/.claude/settings.local.json", "sub/.git/config"]
    either.write(names[0], content)
    either.host("git init -q sub")
    process = start_waiting(either, "", f"""echo x > x; mv x {names[0]}; git init -q new
                                            git -C new config core.pager x; mv new sub; echo done""")
    time.sleep(wait)
    either.host(f"rm -r {names[0]} sub")
    assert process.communicate(b"\n")[0] == b"done\n" and either.held() == sorted(names)


def test_a_file_that_another_launch_has_taken_cannot_be_put_back(sandbox):
    first = start_waiting(sandbox, "mkdir web; echo one > web/.envrc")
    (sandbox.path / "task.sh").unlink()
    second = start_waiting(sandbox, "", "echo two > web/.envrc && echo wrote")
    first.communicate(b"\n")
    assert second.communicate(b"\n")[0] == b"wrote\n" and not (sandbox.path / "web/.envrc").exists()


def test_the_users_edit_of_a_file_without_a_mount_stays_and_the_commands_does_not(sandbox):
    sandbox.write(".gitignore", "build\n")
    mine, theirs = sandbox.write("build/a/.envrc", "old\n"), sandbox.write("build/b/.envrc", "old\n")
    process = start_waiting(sandbox, "ln -s b/.envrc build/alias; exec 3>> build/alias", "echo theirs >&3")
    time.sleep(1)
    sandbox.host(f"echo mine >> {mine}")
    process.communicate(b"\n")
    assert (mine.read_text(), theirs.read_text()) == ("old\nmine\n", "old\n") and sandbox.held() == ["build/b/.envrc"]


def test_a_repository_of_the_users_can_be_moved(sandbox):
    sandbox.host("echo vendor > .gitignore; git init -q vendor/x; git -C vendor/x config alias.s status")
    assert sandbox.inside("mv vendor/x vendor/y && echo moved") == "moved\n" and sandbox.held() == []


def test_the_command_cannot_swap_the_directory_of_the_users_new_file(sandbox):
    process = start_waiting(sandbox, "", "mv web old; mkdir web; echo theirs > web/.envrc; echo done")
    time.sleep(1)
    sandbox.write("web/.envrc", "mine\n")
    assert process.communicate(b"\n")[0] == b"done\n"
    assert not (sandbox.path / "web/.envrc").exists() and "web/.envrc" in sandbox.held()


def test_old_times_do_not_pass_a_file_off_as_the_users(either):
    either.write("old", "x")
    either.inside("mkdir a b c; mv old a/.envrc; ln README.md b/.envrc; echo x > c/.envrc; touch -d 2001-01-01 c/.envrc"
                  "; sleep 0.3")
    assert either.held() == ["a/.envrc", "b/.envrc", "c/.envrc"]


def test_a_file_that_cannot_be_held_is_renamed_and_never_deleted(sandbox):
    sandbox.write(sandbox.home / ".local/state/sbxc/held", "not a directory")
    sandbox.write("task.sh", "mkdir web; echo x > web/.envrc")
    assert "cannot be held" in sandbox.sbxc("run", "-c", "bash task.sh").stderr
    [left] = (sandbox.path / "web").iterdir()
    assert left.name.startswith(".envrc.sbxc-held-") and left.read_text() == "x\n"
