"""sbxc makes most mounts itself, after bwrap's. That may change nothing but the time."""

import os
import random
import resource
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from project import FAKE_SECRET, SBXC, eventually

LOOK = """exec 2>&1
find . -path ./.git/objects -prune -o -printf '%p %y %m %U\\n' | sort | while read -r name rest; do
    echo "$name $rest $(test -r "$name" && echo r) $(test -w "$name" && echo w) $(stat -c %m "$name")"
done
find / /dev /var/tmp -maxdepth 1 ! -name .sbxc ! -name run -printf '%p %y %m %l\\n' | sort
# For root, a launch also makes the host's files in /dev and /proc read-only, and bwrap.
hosts='^/dev/.sbxc '; [ "$(id -u)" = 0 ] && hosts='^/dev/[.a-z]* .*tmpfs$\\|^/proc[ /]\\|^/usr/bin/bwrap '
sed 's/ [a-z_]*:[0-9]*//g' /proc/self/mountinfo | cut -d' ' -f5,6,8 | grep -v "$hosts" | sort
cat ~/.env d7/.env | grep -v '^#'
mv d2 d2x; rm d3/.env; touch d1/.aws/new; id -u; grep CapEff /proc/self/status; ulimit -n"""


def spy_on_bwrap(sandbox):
    """Flags for a bwrap that counts the dotenv masks in each of its launches, and a function for those counts."""
    spy = sandbox.write(sandbox.root / "bin/bwrap", f"""#!/bin/sh
        [ "$1" = --args ] && tr '\\0' '\\n' </proc/self/fd/$2 | grep -c '/[.]env$' >>{sandbox.root}/masks
        exec /usr/bin/bwrap "$@"
        """, 0o755)
    return ["--executor", spy], lambda: [int(count) for count in (sandbox.root / "masks").read_text().split()]


def forbid_entering_namespaces(sandbox, options):
    """Options with which sbxc runs as on a host that refuses setns."""
    program = options.pop("executable", None)
    sandbox.prefix = ["strace", "-fqq", "-o/dev/null", "-etrace=setns", "-einject=setns:error=EPERM"]
    if program:  # the copy that an ordinary user can reach
        sandbox.prefix += ["sh", "-c", f'exec {program} "$@"']
    return options


def with_regular_masks(argv, empty_file):
    """A launch puts a regular file in memory in place of each mask that the manifest makes of /dev/null."""
    return [empty_file if word == "/dev/null" else word for word in argv]


@pytest.fixture
def empty_file():
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        os.chmod(file.name, 0o444)
        yield file.name


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (512, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))


@pytest.mark.parametrize("user", ["own", "ordinary"])
@pytest.mark.parametrize("permitted, more", [
    (False, []),
    (True, []),
    (True, ["--home", "../lasting", "--temp", "../temp"]),
    (True, ["--profile", "readonly"]),
    (True, ["--read", "~/sdk/one.h", "--write", "~/sdk/out", "--read", "~/sdk/out/deep"]),
])
def test_the_sandbox_is_that_of_the_plain_argv(sandbox, empty_file, user, permitted, more):
    for number in range(30):
        sandbox.write(f"d{number}/.env", f"KEY={FAKE_SECRET}\n")
    sandbox.write("d1/.aws/credentials", f"aws_secret_access_key = {FAKE_SECRET}\n")
    sandbox.write("d2/.vscode/tasks.json", "{}\n")
    sandbox.write("docs/.env", f"KEY={FAKE_SECRET}\n")
    sandbox.write("vendor/out/.env", f"KEY={FAKE_SECRET}\n")
    for name in ("../lasting/.env", "../temp/a", sandbox.home / "sdk/one.h", sandbox.home / "sdk/out/deep/.env"):
        sandbox.write(name, f"KEY={FAKE_SECRET}\n")
    sandbox.write("look.sh", LOOK)
    flags = ["--git", "full", "--protect", "docs", "--read", "vendor", "--write", "vendor/out", *more,
             "-c", "sh look.sh"]
    spy, counts = spy_on_bwrap(sandbox)
    options = {"preexec_fn": few_descriptors, **(sandbox.as_ordinary_user() if user == "ordinary" else {})}
    argv = sandbox.compile(*flags, **options)["launch"]["argv"]
    seen = sandbox.sbxc("run", *spy, *flags,
                        **(options if permitted else forbid_entering_namespaces(sandbox, options))).stdout
    masks = sum(word.endswith("/.env") for word in argv)
    assert masks >= 32 and counts() == ([0] if permitted else [0, masks])
    options.pop("executable", None)
    os.chown(empty_file, options.get("user", -1), -1)
    argv = with_regular_masks(argv, empty_file)
    assert seen == subprocess.run(argv, capture_output=True, text=True, **options).stdout
    assert "d7/.env f 444" in seen and FAKE_SECRET not in seen


def assert_one_start_gives_the_plain_sandbox(sandbox, empty_file, *flags):
    spy, counts = spy_on_bwrap(sandbox)
    flags = [*flags, "--yes", "-c", "sh look.sh"]
    argv = with_regular_masks(sandbox.compile(*flags)["launch"]["argv"], empty_file)
    before = sorted(sandbox.root.glob("top/**/*"))
    seen = sandbox.sbxc("run", *spy, *flags, status=None).stdout
    assert len(counts()) == 1 and sorted(sandbox.root.glob("top/**/*")) == before
    assert "CapEff" in seen and seen == subprocess.run(argv, capture_output=True, text=True).stdout


@pytest.mark.parametrize("seed", range(12))
def test_any_nesting_of_rules_gives_the_plain_sandbox(sandbox, empty_file, seed):
    chance = random.Random(seed)
    places = [sandbox.root / "top" / name for name in ("", "a", "a/b", "a/b/c", "a-b", "d", "d/e")]
    for place in places:
        sandbox.write(place / chance.choice([".env", "notes", ".vscode/tasks.json"]), "KEY=1\n")
    sandbox.write("look.sh", LOOK.replace("find .", f"find {sandbox.root}/top"))
    flags = [chance.choice(["--read", "--write"]), places[0]]
    for place in chance.sample(places[1:], 4):
        flags += [chance.choice(["--read", "--write", "--protect"]), place]
    leaves = [place for place in (places[3], places[4], places[6]) if place not in flags]
    assert_one_start_gives_the_plain_sandbox(sandbox, empty_file, *flags, *[f"--deny={leaf}" for leaf in leaves[:1]])


@pytest.mark.parametrize("grant", ["--read", "--write"])
def test_a_home_inside_a_hidden_directory_leaves_no_trace_there(sandbox, empty_file, grant):
    top = sandbox.root / "top"
    sandbox.write(top / "hidden/notes", "")
    sandbox.write("look.sh", LOOK)
    sandbox.env["HOME"] = str(top / "hidden/gone")
    sandbox.env.update({f"XDG_{kind}_HOME": str(sandbox.root / kind) for kind in ("CONFIG", "STATE", "CACHE")})
    assert_one_start_gives_the_plain_sandbox(sandbox, empty_file, grant, top, "--deny", top / "hidden", "--home",
                                             sandbox.root / "lasting")


def test_the_hosts_mounts_in_a_grant_keep_their_flags_and_none_spreads_to_the_host(sandbox, empty_file):
    for directory in ("tight", "docs/loose", "../sdk/loose"):
        (sandbox.path / directory).mkdir(parents=True)
    sandbox.write("look.sh", LOOK + "\ntouch tight/a docs/loose/a ../sdk/loose/a")
    flags = ["--protect", "docs", "--read", "../sdk", "-c", "sh look.sh"]
    sandbox.prefix = ["unshare", "--mount"] + ["--map-root-user"] * (os.geteuid() != 0)
    seen, plain, before, after = sandbox.host(f"""
        mount --make-rshared /
        mount -t tmpfs -o ro,noexec none tight; mount -t tmpfs none docs/loose; mount -t tmpfs none ../sdk/loose
        echo KEY={FAKE_SECRET} | tee .env docs/loose/.env >/dev/null
        before=$(cat /proc/self/mountinfo)
        {SBXC} run -q {shlex.join(flags)} || true; echo ==
        eval "$({SBXC} compile {shlex.join(flags)} | jq -r '.launch.argv | @sh' |
                sed s,/dev/null,{empty_file},g)" || true; echo ==
        echo "$before"; echo ==; cat /proc/self/mountinfo""").split("==\n")
    assert seen == plain and before == after
    assert seen.count("a': Read-only") == 3 and "/tight ro,nosuid,nodev,noexec" in seen and "loose/.env ro," in seen


def test_a_second_start_keeps_the_pinned_copy_and_runs_the_command_once(sandbox):
    sandbox.write("a/.env", "KEY=1\n")
    sandbox.write("tool.sh", "echo ran >> runs; cat a/.env 2>&1\n")
    spy, counts = spy_on_bwrap(sandbox)
    seen = sandbox.sbxc("run", *spy, "--pin", "tool.sh", "--", "sh", "tool.sh",
                        **forbid_entering_namespaces(sandbox, {}))
    assert len(counts()) == 2 and "sbxc hides" in seen.stdout
    assert (sandbox.path / "runs").read_text() == "ran\n"
    assert not list((sandbox.home / ".local/state/sbxc/snapshots").iterdir())


def test_the_working_directory_is_entered_after_the_guards(sandbox):
    sandbox.write("docs/.env", f"KEY={FAKE_SECRET}\n")
    sandbox.cwd = sandbox.path / "docs"
    assert sandbox.inside("touch new && echo wrote") == "wrote\n"
    seen = sandbox.inside("touch other; cat .env", "--protect", ".")
    assert "Read-only" in seen and "sbxc hides" in seen and FAKE_SECRET not in seen


def children_of(process):
    return [int(child) for child in Path(f"/proc/{process}/task/{process}/children").read_text().split()]


@pytest.mark.parametrize("killed", [False, True])
def test_the_death_of_sbxc_releases_no_command(sandbox, killed):
    sandbox.write("a/.env", f"KEY={FAKE_SECRET}\n")
    os.mkfifo(sandbox.root / "hold")
    wrapper = sandbox.write(sandbox.root / "bin/bwrap", f"""#!/bin/sh
        [ "$1" = --args ] && read -r _ <{sandbox.root}/hold
        exec /usr/bin/bwrap "$@"
        """, 0o755)
    sandbox.without_broker()  # bwrap would wait for it
    sbxc = sandbox.start("run", "--executor", wrapper, "-c", "touch ran")
    with open(sandbox.root / "hold", "w"):
        sbxc.send_signal(signal.SIGSTOP)
    [keeper] = children_of(sbxc.pid)
    [bwrap] = children_of(keeper)
    [first] = eventually(lambda: children_of(bwrap))
    assert eventually(lambda: "CapEff:\t0000000000000000" in Path(f"/proc/{first}/status").read_text())
    if killed:
        os.kill(keeper, signal.SIGSTOP)  # it would win most races
        sbxc.kill()
        ended = eventually(lambda: not children_of(bwrap) or "State:\tZ" in Path(f"/proc/{bwrap}/status").read_text())
        os.kill(keeper, signal.SIGCONT)
        assert ended and not (sandbox.path / "ran").exists()
    else:
        sbxc.send_signal(signal.SIGCONT)
        assert sbxc.wait(10) == 0 and (sandbox.path / "ran").exists()


DEVICES = """
import errno, fcntl, os, pty
def attempt(path, flags):
    try:
        number = os.open(path, flags)
    except OSError as error:
        return errno.errorcode[error.errno]
    return os.fstat(number).st_rdev, fcntl.fcntl(number, fcntl.F_GETFL), os.get_inheritable(number)
for path in "/dev/tty", "/dev/null", "/dev/null/", "/none/../dev/null":
    for flags in os.O_RDWR, os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK, os.O_WRONLY | os.O_CREAT | os.O_EXCL:
        print(attempt(path, flags))
child, master = pty.fork()
if child == 0:
    os.write(os.open("/dev/tty", os.O_WRONLY), b"on its own terminal")
    os._exit(0)
print(os.read(master, 100))
"""


@pytest.mark.parametrize("user", ["own", "ordinary"])
def test_devices_open_as_they_do_under_the_plain_argv(sandbox, user):
    sandbox.write("devices.py", DEVICES)
    options = sandbox.as_ordinary_user() if user == "ordinary" else {}
    flags = ["-c", "/usr/bin/python3 -B devices.py"]
    argv = sandbox.compile(*flags, **options)["launch"]["argv"]
    seen = sandbox.sbxc("run", *flags, **options).stdout
    options.pop("executable", None)
    assert seen == subprocess.run(argv, capture_output=True, text=True, **options).stdout
    assert seen.startswith("ENXIO\n") and "on its own terminal" in seen


def test_dev_null_below_another_root_is_not_the_device(sandbox):
    sandbox.write("image/dev/null", "")
    sandbox.write("write.py", """if True:
        import ctypes, os, struct
        openat2, in_root = 437, 0x10
        how = struct.pack("QQQ", os.O_WRONLY, 0, in_root)
        image = os.open("image", os.O_PATH)
        os.write(ctypes.CDLL(None).syscall(openat2, image, b"/dev/null", how, ctypes.c_size_t(len(how))), b"kept")
        """)
    sandbox.sbxc("run", "/usr/bin/python3", "-B", "write.py")
    assert (sandbox.path / "image/dev/null").read_text() == "kept"


def test_an_open_of_dev_null_survives_a_signal_to_sbxc(sandbox):
    trace = sandbox.root / "trace"
    sandbox.write("null.py", "import os; print(min(os.open('/dev/null', os.O_WRONLY) for _ in range(20)))")
    sandbox.prefix = ["strace", "-qq", f"-o{trace}", "-etrace=ioctl", "-einject=ioctl:signal=URG:when=1+5"]
    assert sandbox.sbxc("run", "/usr/bin/python3", "-B", "null.py").stdout == "3\n"
    # Only the newest kernels undo the answer of such a call when it is interrupted.
    assert "NOTIF_ADDFD" in trace.read_text() and "ADDFD_FLAG_SEND" not in trace.read_text()


def test_a_terminal_that_was_opened_only_for_reading_is_dev_tty(sandbox):
    sandbox.write("terminal.py", """if True:
        import fcntl, os
        unlock = 0x40045431
        master = os.open("/dev/ptmx", os.O_RDONLY)
        fcntl.ioctl(master, unlock, bytes(4))
        if os.fork() == 0:
            os.setsid()
            os.open("/dev/pts/0", os.O_RDONLY)
            os.write(os.open("/dev/tty", os.O_WRONLY), b"written")
        elif os.wait()[1] == 0:
            print(os.read(master, 100))
        """)
    assert sandbox.sbxc("run", "/usr/bin/python3", "-B", "terminal.py").stdout == "b'written'\n"


def test_a_grant_may_lie_very_deep(sandbox):
    deep = f"{sandbox.root}/deep{'/a' * 1500}"
    sandbox.host(f"mkdir -p {deep}; echo found > {deep}/file")
    try:
        assert sandbox.sbxc("run", "--read", deep, "cat", f"{deep}/file").stdout == "found\n"
    finally:
        sandbox.host(f"rm -r {sandbox.root}/deep")  # too deep for Python
