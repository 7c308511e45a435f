"""probe, and launching through other bwraps: Debian's own, and stand-ins for older or hindered ones."""

import json
import os
from pathlib import Path

import pytest

from conftest import unavailable
from project import FAKE_SECRET, SBXC

NEWER_THAN_0_6_1 = ["--size", "--disable-userns", "--assert-userns-disabled", "--argv0", "--bind-fd", "--ro-bind-fd"]


def stand_in(project, lacks=(), fails_with=None):
    """A bwrap that does not know some options, or that fails as the real one does on some hosts."""
    pattern = "|".join(lacks) or "--none"
    failure = f"echo 'bwrap: {fails_with}' >&2; exit 1" if fails_with else ""
    return project.write(project.root / "bin/bwrap", f"""#!/bin/sh
        [ "$1" = --help ] && {{ /usr/bin/bwrap --help | grep -Ev -e '^ *({pattern}) '; exit; }}
        {failure}
        tr '\\0' '\\n' </proc/self/fd/$2 | grep -Ex -e '{pattern}' >&2 && exit 1
        exec /usr/bin/bwrap "$@"
        """, 0o755)


def probe(project, *flags, status):
    return json.loads(project.sbxc("probe", "--format", "json", *flags, status=status).stdout)["backends"]["bwrap"]


def test_a_working_host(sandbox):
    found = probe(sandbox, status=0)
    assert found["status"] == "enforced" and {"filesystem", "syscall-filter"} <= set(found["guarantees"])
    assert sandbox.sbxc("probe").stdout.startswith("bwrap: enforced\n")


def gaps(project, *flags, **options):
    found = json.loads(project.sbxc("probe", "--format", "json", *flags, **options).stdout)["backends"]["bwrap"]
    return {gap["name"] for gap in found["gaps"]} & {"namespace-entry", "seccomp-listener"}


@pytest.mark.parametrize("call, error, gap", [("setns", "EPERM", "namespace-entry"),
                                              ("seccomp", "EBUSY", "seccomp-listener")])
def test_probe_tries_what_a_launch_relies_on(sandbox, call, error, gap):
    assert gaps(sandbox) == set()
    sandbox.prefix = ["strace", "-fqq", "-o/dev/null", f"-etrace={call}", f"-einject={call}:error={error}"]
    assert gaps(sandbox) == {gap}


def test_an_ordinary_user_has_neither_gap(sandbox):
    assert gaps(sandbox, **sandbox.as_ordinary_user()) == set()


def test_a_setuid_bwrap_is_refused_before_the_command_starts(sandbox, debian_bwrap):
    if os.geteuid() != 0:
        unavailable("only root can make a setuid bwrap")
    user = 54321  # a setuid bwrap cannot map nobody
    options = sandbox.as_ordinary_user() | {"user": user, "group": user}
    sandbox.host(f"install {debian_bwrap} {sandbox.root}/bwrap && chown -hR {user}:{user} {sandbox.root}")
    flags = ["--executor", sandbox.root / "bwrap"]
    assert sandbox.sbxc("run", *flags, "-c", "echo ran", **options).stdout == "ran\n"
    os.chown(flags[1], 0, user)
    flags[1].chmod(0o4750)
    assert "bwrap: unavailable" in sandbox.sbxc("probe", *flags, status=1, **options).stdout
    refused = sandbox.sbxc("run", *flags, "-c", "echo ran", status=125, **options)
    assert "error[sandbox-unavailable]" in refused.stderr and "setuid" in refused.stderr and not refused.stdout


def test_a_bwrap_that_refuses_to_run_setuid_is_not_called_old(sandbox):
    if os.geteuid() != 0:
        unavailable("only root can make a setuid bwrap")
    options = sandbox.as_ordinary_user()
    sandbox.host(f"install -m 4750 -g {options['group']} /usr/bin/bwrap {sandbox.root}/bwrap")
    flags = ["--executor", sandbox.root / "bwrap"]
    assert "has the setuid bit" in sandbox.sbxc("probe", *flags, status=1, **options).stdout
    assert "setuid" in sandbox.sbxc("run", *flags, "true", status=125, **options).stderr


@pytest.mark.parametrize("dropped", ["-all", "-setfcap"])
def test_root_without_setfcap_is_told_so(sandbox, dropped):
    if os.geteuid() != 0:
        unavailable("only root can drop root's capabilities")
    sandbox.prefix = ["setpriv", "--bounding-set", dropped]
    assert "CAP_SETFCAP" in probe(sandbox, status=1)["problem"]
    assert "CAP_SETFCAP" in sandbox.sbxc("run", "true", status=125).stderr


def test_in_a_container_ubuntus_limit_is_lifted_on_the_host(sandbox):
    flags = ["--executor", stand_in(sandbox, fails_with="loopback: Failed RTM_NEWADDR: Operation not permitted")]
    # A root without the marks of any container that the tests run in.
    shown = [word for name in ("usr", "bin", "lib", "lib64", "etc", "var", "proc", "dev", SBXC.parent)
             for word in ("--dev-bind-try", Path("/", name), Path("/", name))]
    sandbox.prefix = ["bwrap", *shown]
    assert "apparmor_parser" in probe(sandbox, *flags, status=1)["fix"]
    sandbox.prefix += ["--dir", "/.dockerenv"]
    fix = probe(sandbox, *flags, status=1)["fix"]
    assert "on the host" in fix and "sysctl" in fix and "profile" not in fix


def test_one_manifest_launches_on_each_bwrap(sandbox, debian_bwrap):
    sandbox.write(".env", f"KEY={FAKE_SECRET}\n")
    sandbox.write("task.sh", "grep KEY .env; git log --format=%s;"
                  "unshare -U true || grep Seccomp: /proc/self/status; ls /proc/self/fd")
    manifest = sandbox.sbxc("compile", "-c", "sh task.sh").stdout
    for bwrap in ("bwrap", debian_bwrap, stand_in(sandbox, NEWER_THAN_0_6_1)):
        assert sandbox.sbxc("exec", "-", "--executor", bwrap,
                            input=manifest).stdout == "first\nSeccomp:\t2\n0\n1\n2\n3\n"


def test_bwrap_is_asked_for_its_options_again_only_when_it_has_changed(sandbox):
    script = f'#!/bin/sh\n[ "$1" = --help ] && echo >> {sandbox.root}/asked\nexec /usr/bin/bwrap "$@"\n'
    counts = []
    for rewrite in (True, False, True):
        if rewrite:
            spy = sandbox.write(sandbox.root / "bin/bwrap", script, 0o755)
        assert sandbox.sbxc("run", "--executor", spy, "-c", "echo ran").stdout == "ran\n"
        counts.append(len((sandbox.root / "asked").read_text()))
    assert counts == [1, 1, 2]


def test_a_limit_that_an_old_bwrap_cannot_keep_is_refused(sandbox):
    old = stand_in(sandbox, NEWER_THAN_0_6_1)
    refused = sandbox.sbxc("run", "--executor", old, "--temp-size", "1M", "-c", "true", status=125)
    assert "`resource-limits`" in refused.stderr
    assert "temp-size" in [gap["name"] for gap in probe(sandbox, "--executor", old, status=0)["gaps"]]


@pytest.mark.parametrize("flaw, status, fix", [
    ({"lacks": ["--clearenv"]}, "unavailable", "0.5 or later"),
    ({"fails_with": "loopback: Failed RTM_NEWADDR: Operation not permitted"}, "unavailable", "apparmor"),
    ({"fails_with": "setting up uid map: Permission denied"}, "unavailable", "apparmor"),
    ({"fails_with": "Failed to mount tmpfs: Permission denied"}, "unavailable", "label=disable"),
    ({"fails_with": "Cant mount proc on /newroot/proc: Operation not permitted"}, "unavailable", "systempaths"),
    ({"fails_with": "No permissions to create new namespace"}, "unavailable", "seccomp=unconfined"),
    ({"fails_with": "something new"}, "error", "reinstall"),
])
def test_probe_and_a_failed_launch_give_the_same_diagnosis(sandbox, flaw, status, fix):
    flags = ["--executor", stand_in(sandbox, **flaw)]
    found = probe(sandbox, *flags, status=1)
    assert found["status"] == status and fix in found["fix"] and not found["guarantees"]
    assert found["fix"] in sandbox.sbxc("run", *flags, "-c", "touch started", status=125).stderr
    assert not (sandbox.path / "started").exists()


def test_a_bwrap_that_confines_nothing_is_not_enforced(sandbox):
    liar = sandbox.write(sandbox.root / "liar",
                         '#!/bin/sh\n[ "$1" = --help ] && exec bwrap --help\nshift 3; exec "$@"\n', 0o755)
    assert "confines nothing" in probe(sandbox, "--executor", liar, status=1)["problem"]


@pytest.mark.parametrize("mode, present, action, status", [
    ("require", True, "sandbox", 0), ("require", False, "block", 1), ("auto", True, "sandbox", 0),
    ("auto", False, "direct", 0), ("off", True, "direct", 0),
])
def test_modes(sandbox, mode, present, action, status):
    done = sandbox.sbxc("probe", "--mode", mode, "--executor", "bwrap" if present else "/nonexistent", status=status)
    assert done.stdout == action + "\n" and ("without a sandbox" in done.stderr) == (action == "direct")


def test_bwrap_never_comes_from_the_workspace_or_a_relative_entry(sandbox):
    script = f"#!/bin/sh\ntouch {sandbox.root}/escaped\n"
    planted = sandbox.write("tools/bwrap", script, 0o755)
    outside = sandbox.write("../elsewhere/bwrap", script, 0o755)
    (sandbox.path / "linked").symlink_to(outside.parent)
    sandbox.env["PATH"] = f"{planted.parent}:{sandbox.path}/linked:../elsewhere::/usr/bin:/bin"
    assert sandbox.sbxc("run", "-c", "echo ran").stdout == "ran\n"
    sandbox.sbxc("probe")
    assert "would run unconfined" in sandbox.sbxc("run", "--executor", planted, "-c", "true", status=125).stderr
    assert not (sandbox.root / "escaped").exists()
    sandbox.sbxc("run", "--executor", outside, "-c", "true", status=125)
    assert (sandbox.root / "escaped").exists()
