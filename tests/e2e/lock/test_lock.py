"""`sbxc lock`, its check, and the other commands that read a lock."""

import json
import xml.etree.ElementTree as xml

import pytest

from locks import locked, read_lock, refusal
from manifests import changes, conforming, independent_digest
from project import FAKE_SECRET, SOURCE

POLICY = """\
filesystem:
  deny: ["*.db"]
  read: [{path: ~/sdk, optional: true}]
tasks:
  build:
    run: |
      sh build.sh
      cat ~/notes ../shared/a
    pin: [build.sh, tools]
  test: make test
"""


@pytest.fixture
def repo(project):
    project.write("build.sh", "echo one\necho two\n")
    project.write("tools/gen.py", "print(1)\n")
    project.digest = locked(project, POLICY)
    project.host("git add -A && git commit -qm lock")
    return project


def test_it_is_the_same_in_another_home_and_checkout_with_other_line_ends(repo):
    lock = (repo.path / "sbxc.lock").read_bytes()
    assert repo.digest == independent_digest(read_lock(repo)) and str(repo.root).encode() not in lock
    repo.host(f"git clone -q -c core.autocrlf=true . {repo.root}/srv/app")
    repo.cwd = repo.path = repo.root / "srv/app"
    assert b"\r\n" in (repo.path / "build.sh").read_bytes()
    for name in ("../../other/sdk/api.h", "../../other/notes", "tools/.env", "users.db"):
        repo.write(name, f"KEY={FAKE_SECRET}\n")
    repo.write("../../other/.config/sbxc/policy.yaml", "network: host\n")
    repo.env.update(HOME=str(repo.root / "other"), PATH="")
    repo.sbxc("lock", "--check")
    (repo.path / "sbxc.lock").unlink()
    assert repo.sbxc("lock").stdout.strip() == repo.digest
    assert (repo.path / "sbxc.lock").read_bytes() == lock


@pytest.mark.parametrize("encode", [lambda text: b"\xef\xbb\xbf" + text.encode(), lambda text: text.encode("utf-16")])
def test_both_files_may_be_saved_as_windows_does(repo, encode):
    for name in ("sbxc.yaml", "sbxc.lock"):
        repo.write(name, encode((repo.path / name).read_text().replace("\n", "\r\n")))
    repo.sbxc("lock", "--check")
    repo.sbxc("verify", "sbxc.lock", "--digest", repo.digest)


def test_spelling_and_order_do_not_change_it(project):
    one = "limits: {timeout: 300}\nfilesystem: {protect: [a, b/]}\nnetwork: {hosts: A.example.com}\ngit: none"
    other = "git: off  # why\nnetwork: {hosts: [a.example.com.]}\nfilesystem: {protect: [./b, c/../a]}\n"
    assert locked(project, one) == locked(project, other + "limits: {timeout: 5m}")


def test_every_key_is_locked_and_read_back(project):
    locked(project, (SOURCE / "tests/fuzz/policy/every-key.yaml").read_text())
    schema = json.loads((SOURCE / "schemas/policy.schema.json").read_text())
    assert set(schema["$defs"]["settings"]["properties"]) - set(read_lock(project)["policy"]) <= {"programs"}
    project.sbxc("lock", "--check")


def test_one_more_path_is_a_few_lines_and_branches_merge(repo):
    locked(repo, POLICY.replace('"*.db"', '"*.db", "*.log"'))
    assert repo.host("git diff --numstat sbxc.lock").split()[:2] == ["2", "1"]
    for branch, old, new in [("a", "tasks:\n", "tasks:\n  apply: make\n"), ("b", "test\n", "test\n  zip: make\n")]:
        repo.host(f"git checkout -qf -b {branch} main")
        locked(repo, POLICY.replace(old, new))
        repo.host("git commit -qam task")
    repo.host("git merge -q --no-edit a")
    repo.sbxc("lock", "--check")
    assert list(read_lock(repo)["tasks"]) == ["apply", "build", "test", "zip"]


@pytest.mark.parametrize("edit", [
    "echo three >> build.sh", "touch tools/new.py", "sed -i '1s/$/\\r/' build.sh", "rm sbxc.lock",
    "echo '<<<<<<< HEAD' >> sbxc.lock", "sed -i 's/\"ask\"/\"allow\"/' sbxc.lock",
    "sed -i 's/make test/make/' sbxc.yaml",
])
def test_the_check_fails_and_writes_nothing_until_it_is_locked_again(repo, edit):
    repo.host(edit)
    before = repo.host("git status --short; git diff")
    assert "out of date" in repo.sbxc("lock", "--check", status=1).stdout
    assert repo.host("git status --short; git diff") == before
    repo.sbxc("lock")
    repo.sbxc("lock", "--check")


NET = "network: {hosts: [a.example.com]}"


@pytest.mark.parametrize("before, after, is_wider", [
    ("", "commands: {allow: [npm publish]}", True), ("commands: {block: [rm]}", "", True),
    ("environment: {set: {A: b}}", "environment: {set: {A: c}}", True), ("", "audit_log: log", True),
    ("limits: {timeout: 5}", "limits: {timeout: 6}", True), ("limits: {timeout: 5}", "limits: {timeout: 4}", False),
    ("filesystem: {write: ~/a}", "filesystem: {read: ~/a}", False), ("locked: true", "", True),
    ("filesystem: {write: ~/a, read: ~/a/b}", "filesystem: {write: ~/a}", True),
    ("network: internet", NET, False), ("network: internet", "network: {hosts: ['127.0.0.1:2375']}", True),
    (f"{NET}\ncommands: {{allow: [curl]}}", "commands: {allow: [curl]}", True),
    ("", "tasks: {a: make}", False), ("", "tasks: {a: npm ci}", True), ("tasks: {a: make}", "tasks: {a: ls}", False),
    (f"tasks: {{a: {{run: make, {NET}}}}}", f"tasks: {{a: {{run: ls, {NET}}}}}", True),
    ("tasks: {a: npm ci}", "tasks: {a: {run: npm ci, network: internet, limits: {timeout: 9}}}", True),
    ("git: none", "git: none\ntasks: {a: {run: make, git: auto}}", True),
    ("", "mcp_servers: {a: {network: host}}", True),
    ("credentials: {T: {hosts: [a.example.com, b.example.com]}}", "credentials: {T: {hosts: a.example.com}}", False),
    ("credentials: {T: {hosts: a.example.com}}", "credentials: {T: {hosts: b.example.com}}", True),
    ("credentials: {T: {hosts: a.example.com, from: keys}}", "", True),
])
def test_the_base_tells_wider_from_narrower(project, before, after, is_wider):
    locked(project, before)
    base = (project.path / "sbxc.lock").rename(project.root / "base.lock")
    locked(project, after)
    done = project.sbxc("lock", "--check", "--base", base, "--format", "json", status=int(is_wider))
    report = conforming(json.loads(done.stdout), "lock-check")
    assert not report["stale"] and report["base"]["widens"] == is_wider
    assert ("widened" in dict(changes(project, base, "sbxc.lock"))) == is_wider


def test_each_report_keeps_the_policy_s_text_inert(repo):
    repo.write("sbxc.yaml", POLICY + 'environment: {set: {A: "<b>`|\\e[2J\\n# x"}}\n')
    reports = {form: repo.sbxc("lock", "--check", "--format", form, "--junit", "../r.xml", status=1).stdout
               for form in ("text", "markdown", "json", "junit")}
    assert all("<b>" in text.replace("&lt;b&gt;", "<b>") for text in reports.values())
    assert not [form for form, text in reports.items() if "\x1b" in text or "\n# x" in text]
    assert (repo.path / "../r.xml").read_text() == reports["junit"]
    assert xml.fromstring(reports["junit"]).find("testsuite").get("failures") == "1"


def test_explain_and_verify_read_it(repo):
    text = repo.sbxc("explain", "sbxc.lock").stdout
    assert all(word in text for word in (repo.digest, "Task build", "~/notes", "../shared/a", "*.db"))
    tasks = json.loads(repo.sbxc("explain", "sbxc.lock", "--format", "json").stdout)["tasks"]
    assert tasks["build"]["policy"]["filesystem"]["read"][:2] == ["../shared/a", "~/notes"]
    assert refusal(repo, "verify", "sbxc.lock", "--digest", "sha256:" + "0" * 64, status=1) == "digest-mismatch"


@pytest.mark.parametrize("edit, arguments, code", [
    ("rm sbxc.yaml", [], "no-project-policy"), ("true", ["--check", "--base", "-"], "usage"),
    ("true", ["--format", "json"], "usage"), ("rm build.sh", [], "path-missing"),
    ("echo '  bad: {pin: a}' >> sbxc.yaml", [], "invalid-field"), ("ln -sf ~/.gitconfig build.sh", [], "bad-grant"),
    ("ln -sf ~/.gitconfig sbxc.yaml", [], "io"), ("rm sbxc.yaml && mkfifo sbxc.yaml", [], "io"),
    ("for n in {1..2000}; do echo \"  t$n: make\"; done >> sbxc.yaml", [], "limit-exceeded"),
])
def test_bad_input_leaves_the_lock_alone(repo, edit, arguments, code):
    repo.host(edit)
    assert refusal(repo, "lock", *arguments, status=None) == code
    assert repo.host("git status --short sbxc.lock") == ""


def test_it_is_not_written_through_a_link(repo):
    repo.host("ln -sf ~/.gitconfig sbxc.lock")
    assert refusal(repo, "lock", status=2) == "io"
    assert "Tester" in (repo.home / ".gitconfig").read_text()


@pytest.mark.parametrize("files, tasks", [
    ({"Makefile": "X := 1\n.PHONY: docs\nall: a.o\na.o: a.c\n\techo x: y\ndocs:\n"},
     {"all": "make all", "docs": "make docs"}),
    ({"package.json": '{"scripts": {"test": "t", "pretest": "p", "test:unit": "u", "a; b": "c"}}', "yarn.lock": ""},
     {"test": "yarn run test", "test:unit": "yarn run test:unit"}),
    ({"Cargo.toml": "", "Makefile": "test:\n"},
     {"build": "cargo build", "cargo:test": "cargo test", "test": "make test"}),
    ({"pyproject.toml": "[tool.pytest.ini_options]\n[tool.ruff]\n"},
     {"lint": "python3 -m ruff check", "test": "python3 -m pytest"}),
    ({"package.json": "{"}, {"test": "npm test"}), ({}, {}),
])
def test_init_proposes_tasks_that_need_no_trust(project, files, tasks):
    for name, text in files.items():
        project.write(name, text)
    project.sbxc("init")
    project.sbxc("lock")
    assert {name: task["run"] for name, task in read_lock(project)["tasks"].items()} == tasks
    assert "needs no trust" in project.sbxc("trust").stdout


def test_the_check_of_a_malformed_lock_starts_with_the_cause(project):
    project.write("sbxc.yaml", "tasks: {build: 'true'}\n")
    project.write("sbxc.lock", "{\n<<<<<<< ours\n")
    assert "unreadable: sbxc.lock:2:" in project.sbxc("lock", "--check", status=1).stdout.splitlines()[0]
