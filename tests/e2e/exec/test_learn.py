"""`sbxc learn` proposes the least policy, and nothing that a command should not get by asking."""

import socket

import pytest
import yaml

from project import FAKE_SECRET

CHAIN = "set -e; next=$(cat ~/first/pointer); cat ~/$next/value; echo done >~/out/result"
CHAIN_POLICY = {"version": 1, "filesystem": {"read": ["~/first/pointer", "~/second/value"], "write": ["~/out"]}}


def learn(project, script, *flags, **options):
    project.write("task.sh", script + "\n")
    return project.sbxc("learn", *flags, "-c", "bash task.sh", **options)


@pytest.fixture
def chain(sandbox):
    for name, text in (("first/pointer", "second"), ("second/value", "found\n"), ("out/old", "")):
        sandbox.write(sandbox.home / name, text)
    sandbox.write("task.sh", CHAIN)
    return sandbox


def test_without_a_terminal_it_runs_once_and_grants_nothing(chain):
    done = learn(chain, "echo ran | tee -a runs; " + CHAIN)
    assert done.stdout == ("version: 1\nfilesystem:\n  read:\n"
                           "    - ~/first/pointer  # cat could not read ~/first/pointer\n")
    assert "ran\n" in done.stderr and (chain.path / "runs").read_text() == "ran\n"


@pytest.mark.parametrize("user", ["own", "ordinary"])
def test_it_runs_again_until_the_command_works(chain, user):
    options = chain.as_ordinary_user() if user == "ordinary" else {}
    learn(chain, CHAIN, "--accept", "-o", "learned.yaml", **options)
    assert yaml.safe_load((chain.path / "learned.yaml").read_text()) == CHAIN_POLICY
    assert chain.sbxc("run", "--policy", "learned.yaml", "-c", "bash task.sh", **options).stdout == "found\n"


def test_on_a_terminal_each_proposal_needs_approval(chain, terminal):
    process = chain.start("learn", "-o", "learned.yaml", "-c", "bash task.sh", **terminal.options)
    assert b"first/pointer" in terminal.expect(b"[y/N] ").partition(b"widened")[2]
    terminal.type(b"y\n")
    assert b"second/value" in terminal.expect(b"[y/N] ")
    terminal.type(b"n\n")
    assert process.wait(10) == 0
    assert yaml.safe_load((chain.path / "learned.yaml").read_text())["filesystem"] == {"read": ["~/first/pointer"]}


def test_ctrl_c_ends_the_question(chain, terminal):
    process = chain.start("learn", "-c", "bash task.sh", **terminal.options)
    terminal.expect(b"[y/N] ")
    terminal.type(b"\x03")
    assert process.wait(10) == -2


def test_a_write_that_would_vanish_is_learned_although_the_command_succeeds(sandbox):
    sandbox.write(sandbox.home / "db/rows", "")
    done = learn(sandbox, "cat ~/db/rows && echo x >~/db/journal", "--accept")
    assert yaml.safe_load(done.stdout)["filesystem"] == {"write": ["~/db"]} and (sandbox.home / "db/journal").exists()


def test_a_directory_is_narrowed_to_what_was_used(sandbox):
    for name in ("src/lib/include/a.h", "src/other/notes"):
        sandbox.write(sandbox.home / name, "")
    done = learn(sandbox, "cd ~/src && cat lib/include/a.h", "--accept")
    assert yaml.safe_load(done.stdout)["filesystem"] == {"read": ["~/src/lib/include"]}


@pytest.mark.parametrize("script", [
    "cat ~/.ssh/id_ed25519", "cat .env", "cat ~/keys/service.pem", "cat innocent", "ls ~", "ls /", "ls ..",
    "ls ~/.config",
    "cat ~/.config/sbxc/policy.yaml", "cat ~/data/rows.sqlite", "echo x >>.mcp.json", "echo x >.git/hooks/pre-commit",
    "echo x >~/other/.git/hooks/pre-push", "echo x >~/other/.vscode/new", "echo x >~/tools/new",
    "echo x >~/.config/autostart/new", "cat ~/data/$'a\\nb'",
    "python3 -IS -c 'import os, socket; socket.socket(1).connect(os.environ[\"HOME\"] + \"/run/docker.sock\")'",
])
def test_what_is_never_proposed(sandbox, script):
    key = f"-----BEGIN PRIVATE KEY-----\n{FAKE_SECRET}\n-----END PRIVATE KEY-----\n"
    for name in (".ssh/id_ed25519", "keys/service.pem", "work/project/.env"):
        sandbox.write(sandbox.home / name, key)
    for name in (".config/sbxc/policy.yaml", ".config/autostart/a", "data/rows.sqlite", "data/a\nb", "tools/a", "run/a",
                 "other/.vscode/a", "work/project/.mcp.json"):
        sandbox.write(sandbox.home / name, "")
    sandbox.host("git init -q ~/other; mkdir -p ~/other/.git/hooks; ln -s ~/.ssh/id_ed25519 innocent")
    sandbox.env["PATH"] += f":{sandbox.home}/tools"
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(sandbox.home / "run/docker.sock"))
        done = learn(sandbox, script, "--accept", "--deny", "~/data/*.sqlite")
    assert yaml.safe_load(done.stdout) == {"version": 1} and "# Refused:\n#   " in done.stdout
    assert FAKE_SECRET not in done.stdout + done.stderr


@pytest.mark.parametrize("name", ["a: b # c", "x\", network: host", "- [*]", "é $HOME"])
def test_a_name_stays_text(sandbox, name):
    sandbox.write(sandbox.home / "data" / name, "found\n")
    sandbox.write("name", name)
    sandbox.host("cp /bin/cat $'tool\\nnetwork: host\\e[2J'")
    done = learn(sandbox, './tool* ~/data/"$(<name)"', "--accept")
    assert yaml.safe_load(done.stdout) == {"version": 1, "filesystem": {"read": [f"~/data/{name}"]}}
    assert "\x1b" not in done.stdout + "".join(line for line in done.stderr.splitlines() if line.startswith("sbxc:"))


def test_a_locked_policy_is_not_widened(chain):
    chain.write(chain.home / ".config/sbxc/policy.yaml", "locked: true\n")
    done = learn(chain, CHAIN, "--accept")
    assert yaml.safe_load(done.stdout) == {"version": 1} and "locked" in done.stdout


def test_a_command_that_names_the_network_gets_its_hosts_and_not_the_internet(net):
    done = net.sbxc("learn", "-c", "curl -fsS https://api.example.com/")
    assert yaml.safe_load(done.stdout)["network"] == {"hosts": ["api.example.com"]}


def test_it_adds_to_the_project_and_keeps_its_comments(chain):
    before = "# Ours.\nversion: 1\nfilesystem:\n  deny: ['*.db']  # private\n\n# The end.\n"
    chain.write("sbxc.yaml", before)
    learn(chain, CHAIN, "--accept", "--save")
    after = (chain.path / "sbxc.yaml").read_text()
    assert [line for line in after.splitlines() if line in before.splitlines()] == before.splitlines()
    chain.sbxc("run", "-c", "bash task.sh", status=1)
    chain.sbxc("trust", "--yes")
    assert chain.sbxc("run", "-c", "bash task.sh").stdout == "found\n"


def test_it_adds_to_one_task(chain):
    chain.write("sbxc.yaml", "tasks:\n  build: bash task.sh  # ours\n  other: bash task.sh\n")
    for command in (["lock"], ["trust", "--yes"], ["learn", "--task", "build", "--accept", "--save"], ["lock"],
                    ["trust", "--yes"]):
        chain.sbxc(*command)
    assert chain.sbxc("task", "build").stdout == "found\n" and "# ours" in (chain.path / "sbxc.yaml").read_text()
    chain.sbxc("task", "other", status=1)
    chain.write("task.sh", "cat ~/first/pointer; echo >~/out/result")
    assert chain.sbxc("learn", "--prune", "--task", "build").stdout.endswith("read ~/second/value: never used\n")


def test_prune_names_the_grants_that_were_not_used(chain):
    chain.write(".env", "KEY=1\n")
    with socket.create_server(("127.0.0.1", 0)) as used, socket.create_server(("127.0.0.1", 0)) as unused:
        ports = [server.getsockname()[1] for server in (used, unused)]
        chain.write("p.yaml", yaml.safe_dump({
            "filesystem": {"read": ["~/first"], "write": ["~/second", "~/out"], "reveal": [".env"]}, "git": "full",
            "network": {"ports": ports, "hosts": ["example.com"]}, "user_namespaces": True}))
        done = learn(chain, f"cat ~/second/value; echo >~/out/new; : >/dev/tcp/127.0.0.1/{ports[0]}",
                     "--prune", "--policy", "p.yaml")
    assert [line.partition(": ")[2] for line in done.stdout.splitlines()] == [
        "filesystem.read ~/first: never used", "filesystem.write ~/second: only read",
        "filesystem.reveal ~/work/project/.env: never used", "network.hosts example.com: never used",
        f"network.ports {ports[1]}: never used", "user_namespaces true: never used", "git full: never used"]


@pytest.mark.parametrize("script", [
    "echo x >~/.vim/plugin/new", "echo x >~/.cargo/bin/new", "echo x >>~/dotfiles/bashrc", "echo x >~/dotfiles/new",
    "echo x >~/editor/nvim/new", "cat ~/private/netrc", "ls ~/private", "cat ~/cloud/credentials"])
def test_the_homes_settings_are_known_at_any_depth_and_behind_a_link(sandbox, script):
    for name in (".vim/plugin/a", ".cargo/bin/a", "dotfiles/bashrc", "editor/nvim/a", "private/netrc",
                 "cloud/credentials", ".config/a", ".cache/tool/a"):
        sandbox.write(sandbox.home / name, "")
    sandbox.host("cd; ln -s dotfiles/bashrc .bashrc; ln -s ../editor/nvim .config; ln -s private/netrc .netrc;"
                 "ln -s cloud .aws; ln -s / .root")
    done = learn(sandbox, script)
    assert yaml.safe_load(done.stdout) == {"version": 1} and "# Refused:\n#   " in done.stdout
    assert yaml.safe_load(learn(sandbox, "echo x >~/.cache/tool/new").stdout)["filesystem"] == {
        "write": ["~/.cache/tool"]}


@pytest.mark.parametrize("script", ["rmdir conf; ln -s ~/out conf", "ln -s /dev/null conf/policy.yaml"])
def test_the_command_cannot_send_the_policy_elsewhere(chain, script):
    (chain.path / "conf").mkdir()
    done = learn(chain, f"{script}; cat ~/first/pointer", "-o", "conf/policy.yaml", status=125)
    assert "~/first/pointer" in done.stdout and not (chain.home / "out/policy.yaml").exists()
