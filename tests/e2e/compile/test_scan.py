"""The scan command, its document, and its cache."""

import json
import os
import re
import socket
import time

import jsonschema
import pytest

from project import FAKE_SECRET, SBXC, SOURCE

SCHEMA = jsonschema.Draft202012Validator(json.loads((SOURCE / "schemas/scan.schema.json").read_text()))
BY_HAND = {"format": "sbxc.scan/1", "platform": "linux", "workspace": "/work/app", "home": "/home/dev"}


def scan(project, *flags, **options):
    return json.loads(project.sbxc("scan", *flags, **options).stdout)


def members(schema, name=""):
    """The dotted names of all that a schema allows."""
    for key, inner in schema.get("items", schema).get("properties", {}).items():
        yield name + key
        yield from members(inner, f"{name}{key}.")


def used(value, name=""):
    for item in value if isinstance(value, list) else [value]:
        for key, inner in item.items() if isinstance(item, dict) else ():
            yield name + key
            yield from used(inner, f"{name}{key}.")


def test_the_schema_describes_exactly_what_is_written_and_no_secret_is(project):
    for name in (".env", ".aws/config", ".aws/edited", "tool/run", "tool/lib/data"):
        project.write(name, "old\n", 0o755)
    project.write(".gitignore", "build\n")
    project.host(f"""ln -s run tool/link; git add -A; git commit -qm more; git init -q build/dep; git worktree add -q wt
                   git remote add origin https://me:{FAKE_SECRET}@example.com/r.git; echo .. > .git/commondir""")
    project.write(".aws/edited", FAKE_SECRET)
    project.write("app.db", FAKE_SECRET)
    project.host("""rm .git/commondir; echo KEY=new > .env; git add .env
                    git config commit.gpgSign true; git config core.excludesFile mine; git config filter.lfs.clean cat
                    mkdir .git/lfs; touch .pre-commit-config.yaml; echo .. > .git/commondir""")
    project.write(project.home / ".npmrc", f"registry=https://me:{FAKE_SECRET}@example.com\n")
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind(str(project.root / "agent"))
    for name in ("cargo/bin/cargo", "cargo/registry/index", "bin/own", ".config/git/ignore", ".gnupg/pubring.kbx",
                 ".cache/pre-commit/db.db", ".gradle/caches/modules-2/data"):
        project.write(project.home / name, "*.swp\n", 0o755)
    (project.root / "link").symlink_to("home")
    project.env.update(PATH=f"{project.home}/cargo/bin:{project.root}/link/bin:/usr/bin",
                       CARGO_HOME=f"{project.home}/cargo", SSH_AUTH_SOCK=f"{project.root}/agent",
                       API_TOKEN=FAKE_SECRET)
    policy = project.write(project.root / "policy.yaml", "environment: {inherit: filtered}\n")
    flags = ["--policy", policy, "--deny", "*.db", "--reveal", "none.key", "--pin", "tool",
             "--allow-socket", project.root / "agent", "--", "own"]

    text = project.sbxc("scan", *flags).stdout
    assert FAKE_SECRET not in text and "API_TOKEN" not in text
    SCHEMA.validate(json.loads(text))
    assert set(members(SCHEMA.schema)) <= set(used(json.loads(text)))
    assert project.sbxc("compile", "--scan", "-", *flags, input=text).stdout == project.sbxc("compile", *flags).stdout


@pytest.mark.parametrize("change, place", [
    ({"secret": []}, "secret"),
    ({"format": "sbxc.scan/2"}, "format"),
    ({"platform": "mac"}, "platform"),
    ({"home": "dev"}, "home"),
    ({"paths": [{"path": "/a"}]}, "paths[0]"),
    ({"secrets": [{"path": "/a", "kind": "absent", "rule": "x"}]}, "secrets[0].kind"),
    ({"environment": {"A=B": "c"}}, "environment"),
    ({"pins": [{"path": "/a", "entries": [{"name": "", "kind": "file", "sha256": "0"}]}]}, "entries[0].sha256"),
])
def test_what_the_schema_refuses_the_program_refuses(project, change, place):
    SCHEMA.validate(BY_HAND)
    project.sbxc("compile", "--scan", "-", "-c", "true", input=json.dumps(BY_HAND))
    assert not SCHEMA.is_valid(BY_HAND | change)
    assert place in project.sbxc("compile", "--scan", "-", "-c", "true", input=json.dumps(BY_HAND | change),
                                 status=2).stderr


def test_the_text_form_says_what_and_why_and_is_inert(project):
    project.write("fixture/.env", "A=1\n")
    project.host("git add -A && git commit -qm fixture")
    project.write("odd\x1b[2J/.env", "A=1\n")
    project.write("data/rows", "1\n")
    text = project.sbxc("scan", "--format", "text", "--deny", "data").stdout
    sections = {part.split(":\n")[0].split(",")[0]: " ".join(part.split()) for part in text.split("\n\n")}
    assert "data/ deny" in sections["Hidden"] and "[2J/.env dotenv" in sections["Hidden"]
    assert "fixture/.env dotenv" in sections["Not hidden"]
    assert ".git/hooks/ git-hooks" in sections["Read-only"]
    assert "\x1b" not in text


def test_the_workspace_is_the_work_tree_but_never_the_home(project):
    project.cwd = project.write("src/deep/file", "").parent
    assert scan(project)["workspace"] == str(project.path)
    project.cwd = project.write(project.home / "notes/file", "").parent
    project.host("git init -q ~")
    assert scan(project)["workspace"] == str(project.home / "notes")
    for place in (project.home, project.root, "/", "absent", "file"):
        assert "error[bad-workspace]" in project.sbxc("scan", "--workspace", place, status=2).stderr


def make_large(project):
    for number in range(200):
        project.write(f"tree/{number}/file", "")
    time.sleep(0.1)  # newer directories are not cached


def test_an_unchanged_tree_is_not_listed_again(project):
    make_large(project)
    project.write("tree/7/.npmrc", "fund=false\n")

    def listed(*flags):
        trace = project.host(f"strace -f -e trace=openat {SBXC} scan {' '.join(flags)} 2>&1 >/dev/null")
        return sum("/tree/" in line and "O_DIRECTORY" in line for line in trace.splitlines())

    assert listed("--no-cache") == 200 and not (project.home / ".cache").exists()
    assert listed() == 200
    assert listed() <= 1
    assert listed("--no-cache") == 200
    project.write("tree/7/.npmrc", f"_authToken={FAKE_SECRET}\n")
    assert str(project.path / "tree/7/.npmrc") in [secret["path"] for secret in scan(project)["secrets"]]


def test_scans_that_write_the_cache_at_once_agree_with_a_fresh_one(project):
    make_large(project)
    for round in range(4):
        for number in range(round, 200, 4):
            project.write(f"tree/{number}/.env", f"KEY={FAKE_SECRET}\n")
        time.sleep(0.1)
        fresh = scan(project, "--no-cache")
        assert len(fresh["secrets"]) >= 50 * (round + 1)
        for process in [project.start("scan") for _ in range(6)]:
            assert json.loads(process.communicate(timeout=60)[0]) == fresh
    assert len(os.listdir(project.home / ".cache/sbxc")) == 1


def test_a_slow_scan_shows_progress_on_a_terminal_alone(project, terminal):
    make_large(project)
    project.prefix = ["strace", "-fqq", "-o/dev/null", "-egetdents64",
                      "-einject=getdents64:delay_enter=30ms:when=1..50"]
    watched = project.start("scan", "--no-cache", stderr=terminal.slave)
    piped = project.sbxc("scan", "--no-cache")
    assert piped.stderr == "" and watched.communicate(timeout=60)[0].decode() == piped.stdout
    wiped = b"\r\033[K\r"
    assert re.match(rb"sbxc: scanning, \d+ entries so far", terminal.expect(wiped))


def test_the_cache_is_out_of_a_sandboxs_reach_even_before_it_exists(sandbox):
    grant = ["--write", sandbox.home]
    attempt = "mkdir -p ~/.cache/sbxc; echo x > ~/.cache/other; echo x > ~/.cache/sbxc/forged; mv ~/.cache ~/moved"
    sandbox.inside(attempt, *grant)
    assert (sandbox.home / ".cache/other").exists()
    assert not (sandbox.home / ".cache/sbxc/forged").exists()


def test_a_cache_directory_in_the_workspace_is_not_used(project):
    make_large(project)
    project.env["XDG_CACHE_HOME"] = str(project.path / "cache")
    scan(project)
    assert not (project.path / "cache").exists()


def test_a_tree_too_deep_for_a_path_is_hidden_where_it_can_be(sandbox):
    directory = os.open(sandbox.path, os.O_RDONLY)
    for _ in range(30):
        os.mkdir("d" * 200, dir_fd=directory)
        directory, above = os.open("d" * 200, os.O_RDONLY, dir_fd=directory), directory
        os.close(above)
    with open(os.open(".env", os.O_WRONLY | os.O_CREAT, dir_fd=directory), "w") as file:
        file.write(FAKE_SECRET)
    os.close(directory)
    search = "find . -name .env -execdir cat {} +"
    assert FAKE_SECRET in sandbox.host(search)
    assert FAKE_SECRET not in sandbox.inside(search)
