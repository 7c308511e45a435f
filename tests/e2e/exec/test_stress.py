"""Many launches, kills at random moments, and a host that is short of something."""

import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from project import FAKE_SECRET, await_output, eventually


def working_in(sandbox):
    """The processes that have this test's home in their environment."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"HOME={sandbox.home}\0".encode() in (process / "environ").read_bytes():
                found.append(process.name)
        except OSError:
            continue
    return found


def test_a_hundred_launches_at_once_lose_and_plant_nothing(sandbox):
    sandbox.write(".env", f"KEY={FAKE_SECRET}\n")
    sandbox.write("plant.sh", "cat .env; mkdir d$1; echo $1 > d$1/.envrc; echo $1 > ~/saved$1; echo $1 > d$1/plain")
    sandbox.write("config.sh", "until git config branch.b$1.description $1 2>/dev/null; do sleep 0.05; done")
    processes = [sandbox.start("run", *(("--git", "full") if number % 4 == 0 else ()), "--", "sh",
                               "config.sh" if number % 4 == 0 else "plant.sh", number) for number in range(100)]
    for process in processes:
        out, err = process.communicate(timeout=300)
        assert process.returncode == 0 and FAKE_SECRET.encode() not in out, err
    assert not list(sandbox.path.rglob(".envrc*"))
    sandbox.sbxc("held", "apply", "--all")
    for number in range(100):
        if number % 4 == 0:
            assert sandbox.host(f"git config branch.b{number}.description") == f"{number}\n"
        else:
            assert sandbox.host(f"cat d{number}/.envrc d{number}/plain ~/saved{number}") == f"{number}\n" * 3
    assert eventually(lambda: not working_in(sandbox))


@pytest.mark.parametrize("is_slow", [False, True])
def test_a_launch_that_ends_loses_nothing_that_another_is_writing(sandbox, is_slow):
    sandbox.write("first.sh", "echo ready; read -r _; touch plain")
    sandbox.write("second.sh", "mkdir web; exec 3>web/.envrc; echo one >&3; echo ready; read -r _; echo two >&3")
    processes = []
    for script in "first.sh", "second.sh":
        processes.append(sandbox.start("run", "--", "bash", script))
        await_output(processes[-1].stdout.fileno(), b"ready\n")
    first, second = processes
    first.stdin.write(b"\n")
    first.stdin.flush()
    assert eventually(lambda: not (sandbox.path / "web/.envrc").exists())
    if is_slow:
        assert b"another program is still writing it" in first.communicate(timeout=60)[1]
    else:
        time.sleep(0.3)
    second.communicate(b"\n", timeout=60)
    assert first.wait(60) == 0 and second.returncode == 0
    sandbox.sbxc("held", "apply", "--all")
    [kept] = (sandbox.path / "web").iterdir()
    assert kept.read_text() == "one\ntwo\n" and (kept.name != ".envrc") == is_slow


@pytest.mark.parametrize("is_early", [False, True])
def test_a_guarded_file_may_vanish_during_the_launch(sandbox, is_early):
    """After the scan, sbxc asks bwrap what it can do, and then starts it with --args."""
    for name in "a/.env", "b/.envrc", "c/.env", "d/.env":
        sandbox.write(name, f"KEY={FAKE_SECRET}\n" if name.endswith(".env") else "true\n")
    test = "=" if is_early else "!="
    remover = sandbox.write(sandbox.root / "remover", f"""#!/bin/sh
[ "$1" {test} --args ] || (cd {sandbox.path}; rm a/.env b/.envrc || [ "$1" != --args ] || rm c/.env)
exec {shutil.which("bwrap")} "$@"
""", 0o755)
    sandbox.write("task.sh", "echo ready; read -r _; cat */.env; echo planted > b/.envrc; echo ran")
    process = sandbox.start("run", "--executor", remover, "--", "bash", "task.sh")
    await_output(process.stdout.fileno(), b"ready\n")
    assert not (sandbox.path / "a/.env").exists()
    sandbox.write("a/.env", f"KEY={FAKE_SECRET}\n")
    time.sleep(0.5)
    out = process.communicate(b"\n", timeout=60)[0]
    assert b"ran" in out and FAKE_SECRET.encode() not in out
    assert (sandbox.path / "c/.env").exists() and sandbox.held() == ["b/.envrc"]


@pytest.mark.parametrize("victim", ["sbxc", "a child of sbxc"])
def test_a_kill_at_a_random_moment_loses_and_plants_nothing(sandbox, victim):
    generator = random.Random(victim)
    sandbox.write("task.sh", "mkdir d$1; echo x > d$1/.envrc; mv notes$1 /tmp/; sleep 0.1")
    flags = ("--allow-host", "example.com")  # for a proxy
    started = time.monotonic()
    sandbox.write("notes", "only copy\n")
    sandbox.sbxc("run", *flags, "--", "sh", "task.sh", "")
    duration = time.monotonic() - started
    for number in range(20):
        sandbox.write(f"notes{number}", "only copy\n")
        process = sandbox.start("run", *flags, "--", "sh", "task.sh", number)
        time.sleep(generator.uniform(0, duration))
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        pid = process.pid if victim == "sbxc" or not children else int(generator.choice(children))
        subprocess.run(["kill", "-9", str(pid)], capture_output=True)
        process.communicate(timeout=60)
        assert eventually(lambda: not working_in(sandbox))
        assert not list(sandbox.path.rglob(".envrc"))
        assert (sandbox.path / f"notes{number}").exists() or f"/tmp/notes{number}" in sandbox.held()
    assert len(sandbox.held()) > 2


def test_a_kill_of_the_reaper_leaves_no_half_started_bwrap(sandbox):
    # The sleep stands for bwrap's child, which does not die with its parent until the command starts.
    executor = sandbox.write(sandbox.root / "bin/bwrap", f"""#!/bin/sh
        [ "$1" = --args ] || exec /usr/bin/bwrap "$@"
        HOME={sandbox.home} sleep 20 >&- 2>&- &
        touch {sandbox.path}/started; kill -9 $PPID; wait
        """, 0o755)
    sandbox.sbxc("run", "--executor", executor, "true", status=None)
    assert (sandbox.path / "started").exists() and eventually(lambda: not working_in(sandbox))


@pytest.mark.parametrize("options", ["size=4k", "ro"])
def test_a_full_or_read_only_state_directory_deletes_nothing(sandbox, options):
    state = sandbox.home / ".local/state"
    state.mkdir(parents=True)
    sandbox.prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                      f'mount -t tmpfs -o {options} none {state} && exec "$@"', "sh"]
    sandbox.write("notes", "only copy\n" * 1000)
    sandbox.write("task.sh", "mkdir web; cp notes web/.envrc; cp notes .mcp.json; cp notes ~/saved; mv notes /tmp/")
    told = sandbox.sbxc("run", "-c", "sh task.sh", status=None).stderr
    assert not (sandbox.path / "web/.envrc").exists() and not (sandbox.path / ".mcp.json").exists()
    for name in (".envrc", "saved", "notes"):
        assert [file.read_text() for file in sandbox.path.rglob(f"{name}.sbxc-held-*")] == ["only copy\n" * 1000], told
        assert f"{name}.sbxc-held-" in told


@pytest.mark.parametrize("limit", ["max_inotify_watches", "max_inotify_instances"])
def test_without_inotify_a_new_secret_is_still_hidden(sandbox, limit):
    sandbox.prefix = ["unshare", "--map-root-user", "sh", "-c", f'echo 0 > /proc/sys/user/{limit} && exec "$@"', "sh"]
    sandbox.write("task.sh", """ln -s . alias; echo x > alias/.envrc; echo ready; read -r _
                                while grep -q FAKE a/.env || [ -e .envrc ]; do sleep 0.05; done""")
    process = sandbox.start("run", "-c", "sh task.sh")
    await_output(process.stdout.fileno(), b"ready\n")
    sandbox.write("a/.env", f"KEY={FAKE_SECRET}\n")
    process.communicate(b"\n", timeout=30)
    assert process.returncode == 0 and sandbox.held() == [".envrc"]
