"""--why lists what the sandbox denied, and nothing else."""

import json
import os
import shlex
import socket

import pytest

from project import FAKE_SECRET

PYTHON = "python3 -IS -c"


def why(project, script, *flags, **options):
    """The denials as data, and the finished process."""
    project.write("task.sh", script + "\n")
    record = project.root / "status.json"
    done = project.sbxc("run", "--why", "--status-file", record, *flags, "-c", "bash task.sh", status=None, **options)
    return json.loads(record.read_text())["denied"], done


def suggested(done):
    return [word for line in done.stderr.splitlines() for word in shlex.split(line.partition("; try ")[2])]


@pytest.mark.parametrize("user", ["own", "ordinary"])
@pytest.mark.parametrize("script, kind, flag", [
    ("cat ~/sdk/'a b.h'", "missing", "--read ~/sdk/a b.h"),
    ("cd ~/sdk", "missing", "--read ~/sdk"),
    ("cat ~/current/'a b.h'", "missing", "--read ~/current/a b.h"),
    ("cat link", "missing", "--read ~/sdk/a b.h"),
    ("./tool", "missing", "--read ~/sdk/shell"),
    ("echo x >~/sdk/new", "missing", "--write ~/sdk"),
    ("echo x >>~/sdk/'a b.h'", "missing", "--write ~/sdk/a b.h"),
    ("git tag v1", "read-only", "--git full"),
    ("unshare -U true", "system-call", "--user-namespaces"),
])
def test_the_grant_that_is_named_mends_the_failure(sandbox, user, script, kind, flag):
    header = sandbox.write(sandbox.home / "sdk/a b.h", "api\n")
    (sandbox.home / "current").symlink_to("sdk")
    (sandbox.path / "link").symlink_to(header)
    sandbox.host("cp /bin/dash ~/sdk/shell")
    sandbox.write("tool", f"#!{sandbox.home}/sdk/shell\n", 0o755)
    options = sandbox.as_ordinary_user() if user == "ordinary" else {}
    denied, done = why(sandbox, script, **options)
    assert done.returncode != 0 and [denial["kind"] for denial in denied] == [kind]
    assert " ".join(suggested(done)) == flag
    denied, mended = why(sandbox, script, *suggested(done), **options)
    assert (mended.returncode, denied) == (0, [])


def test_a_write_to_a_read_grant_names_its_rule(sandbox):
    sandbox.write(sandbox.home / "out/old", "")
    [denial], _ = why(sandbox, "rm ~/out/old", "--read", "~/out")
    assert denial == {"kind": "read-only", "subject": f"{sandbox.home}/out/old", "count": 1, "program": "rm",
                      "rule": "read-only (--read)",
                      "grant": {"key": "filesystem.write", "value": f"{sandbox.home}/out"}}


def test_files_merge_by_directory_and_the_last_denial_comes_first(sandbox):
    for name in ("sdk/include/a.h", "sdk/include/b.h", "sdk/include/c.h", "data/rows"):
        sandbox.write(sandbox.home / name, "")
    denied, done = why(sandbox, "cat ~/sdk/include/{a,b,c}.h; cat ~/data/rows")
    assert suggested(done) == ["--read", "~/data/rows", "--read", "~/sdk/include"]
    assert [denial["count"] for denial in denied] == [1, 3]


def test_search_paths_and_optional_settings_are_left_out(sandbox):
    for name in (".curlrc", ".config/tool/settings", "work/.editorconfig", "plugins/README.md"):
        sandbox.write(sandbox.home / name, "")
    (sandbox.path / "dangling").symlink_to(sandbox.home / "plugins")
    script = f"""git status --short; git log -1; id; ls -l . /tmp; cat ~/.curlrc ~/.config/tool/settings ~/never-existed
        cat .editorconfig ../.editorconfig; cat ~/plugins/README.md README.md; {PYTHON} 'import json'"""
    denied, done = why(sandbox, script)
    assert denied == [] and "denied nothing" in done.stderr
    denied, _ = why(sandbox, "cat ~/.curlrc ~/.config/tool/settings")
    assert [denial["subject"] for denial in denied] == [f"{sandbox.home}/.config/tool/settings"]


def test_a_hidden_file_names_its_flag_and_is_refused(sandbox):
    sandbox.write(".env", f"KEY={FAKE_SECRET}\n")
    [denial], done = why(sandbox, ". ./.env")
    assert (denial["kind"], denial["rule"], denial["refused"]) == ("hidden", "hidden (dotenv)", "it is a secret")
    assert done.stderr.count("--reveal") == 1


def test_a_port_counts_only_if_the_host_listens_and_the_command_does_not(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        port = server.getsockname()[1]
        _, done = why(sandbox, f": >/dev/tcp/127.0.0.1/{silent.getsockname()[1]}; : >/dev/tcp/127.0.0.1/{port}")
        assert suggested(done) == ["--allow-port", str(port)]
        own = f"s = socket.create_server(('127.0.0.1', {port})); socket.create_connection(s.getsockname())"
        denied, done = why(sandbox, f'{PYTHON} "import socket; {own}"')
        assert (denied, done.returncode) == ([], 0)


@pytest.mark.parametrize("place", ["db/server.sock", "work/project/server.sock"])
def test_a_socket(sandbox, place):
    path = sandbox.home / place
    path.parent.mkdir(exist_ok=True)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        server.listen()
        script = f"""{PYTHON} 'import socket; socket.socket(socket.AF_UNIX).connect("{path}")'"""
        [denial], done = why(sandbox, script)
        assert denial["kind"] == "socket" and why(sandbox, script, *suggested(done))[1].returncode == 0


def test_a_device(sandbox):
    device = next(name for name in ("/dev/fuse", "/dev/kvm", "/dev/loop-control", "/dev/kmsg") if os.path.exists(name))
    [denial], _ = why(sandbox, f"test -c {device}")
    assert (denial["kind"], denial["grant"]) == ("device", {"key": "filesystem.devices", "value": device})


def test_a_host_is_named_although_the_network_is_off(net):
    [denial], done = why(net, "curl -fsS https://api.example.com/")
    assert (denial["program"], suggested(done)) == ("curl", ["--allow-host", "api.example.com"])


def test_what_is_enforced_and_the_digest_stay_the_same(sandbox):
    """A listener of the command's own could let the filtered calls go on."""
    machine = os.uname().machine
    keyctl, seccomp = {"x86_64": (250, 317), "aarch64": (219, 277)}[machine]
    sandbox.write("calls.py", f"""import ctypes, struct
libc = ctypes.CDLL(None, use_errno=True)
allow = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7fff0000))
for call in ({keyctl}, 0, -3, 0), ({seccomp}, 1, 8, struct.pack("HP", 1, ctypes.addressof(allow))):
    print(libc.syscall(*call), ctypes.get_errno())
""")
    denied, observed = why(sandbox, "python3 -IS calls.py; unshare -U true || echo refused")
    record = sandbox.root / "status.json"
    digest = json.loads(record.read_text())["digest"]
    plain = sandbox.sbxc("run", "--status-file", record, "-c", "bash task.sh")
    assert observed.stdout == plain.stdout == "-1 1\n-1 16\nrefused\n"
    assert json.loads(record.read_text())["digest"] == digest
    assert [denial["subject"] for denial in denied] == ["unshare", "keyctl"]


def test_exec_takes_it_too(sandbox):
    sandbox.write(sandbox.home / "notes", "")
    sandbox.write("task.sh", "cat ~/notes")
    manifest = sandbox.sbxc("compile", "-c", "sh task.sh").stdout
    assert suggested(sandbox.sbxc("exec", "--why", "-", input=manifest, status=1)) == ["--read", "~/notes"]


def test_a_server_that_dies_names_the_grant(sandbox):
    sandbox.write(sandbox.home / "data/notes", "")
    server = sandbox.write("server", "#!/bin/sh\ncat ~/data/notes || exit $1\n", 0o755)
    for status, flags in ((3, ["--read", "~/data/notes"]), (0, [])):
        manifest = sandbox.sbxc("compile", "--profile", "mcp", "--", server, status).stdout
        assert suggested(sandbox.sbxc("exec", "-", input=manifest, status=status)) == flags


def test_a_link_tells_nothing_of_the_hosts_processes(sandbox):
    denied, done = why(sandbox, f"ln -s /proc/{os.getpid()} process; cat process/environ; ls process/cwd/")
    assert "No such file" in done.stderr and denied == []


def test_a_long_chain_of_scripts_does_not_end_sbxc(sandbox):
    _, done = why(sandbox, 'cd /tmp; for i in {0..30000}; do echo "#!/tmp/$((i + 1))" >$i; done; ./0; exit 7')
    assert done.returncode == 7


def test_long_paths_cannot_fill_sbxcs_memory(sandbox):
    _, done = why(sandbox, f"""{PYTHON} 'import os; [os.access("/" + "a" * 4000 + str(n), 0) for n in range(17000)]'""")
    assert "more paths or hosts than sbxc records" in done.stderr
