"""A secret that is staged and in no commit is hidden from git too, and the repository stays whole."""

import pytest

from project import FAKE_SECRET, await_output

CONTENT = f"KEY={FAKE_SECRET}\n"
READ = """cat .env .aws/credentials; git show :.env :.aws/credentials; git diff --cached --text; git grep --cached KEY
          git cat-file --batch-all-objects --batch
          for f in .git/objects/??/*; do python3 -c "import sys, zlib
print(zlib.decompressobj().decompress(open(sys.argv[1], 'rb').read()))" $f; done"""


@pytest.fixture(params=["system", "current"])
def staged(sandbox, conda, request):
    if request.param == "current":
        sandbox.env["PATH"] = f"{conda}:{sandbox.env['PATH']}"
    sandbox.write("old", "some other text\n")
    sandbox.host("git add old; git commit -qm old; git branch other")
    sandbox.write(".env", CONTENT)
    sandbox.host("git add .env; git rm -q old; echo more >> README.md")
    return sandbox


def failures(sandbox, commands, *flags):
    script = "\n".join(f"({command}) >/dev/null 2>&1 || echo '{command}'" for command in commands)
    return sandbox.inside(script, *flags).splitlines()


@pytest.mark.parametrize("level", ["readonly", "full"])
def test_no_way_leads_to_the_content(staged, level):
    staged.write(".aws/credentials", CONTENT + "# another object\n")
    staged.host("git add .aws")
    seen = staged.inside(READ, "--git", level)
    assert "some other text" in seen and FAKE_SECRET not in seen
    assert FAKE_SECRET in staged.inside("git show :.env", "--git", level, "--reveal", ".env")


@pytest.mark.parametrize("setup, flags", [
    ("echo edited >> .env", ()), ("true", ("--deny", ".env")), ("cp .env .env.bak; git add .env.bak", ()),
    ("rm -rf .git; git init -q --object-format=sha256; git add -A", ())])
def test_nor_in_other_states(staged, setup, flags):
    staged.host(setup)
    assert FAKE_SECRET in staged.host("git show :.env") and FAKE_SECRET not in staged.inside(READ, *flags)


def test_git_reads_as_usual(staged):
    assert failures(staged, ["git status", "git diff", "git diff HEAD", "git diff --cached --stat", "git log -p",
                             "git grep hello", "git grep --cached hello", "git describe --always --dirty",
                             "git clone . /tmp/copy", "cp -r . /tmp/all"]) == []
    assert staged.sbxc("run", "git", "diff", "--name-only").stdout == "README.md\n"


def test_git_writes_and_loses_nothing(staged):
    assert "hidden but staged" in staged.sbxc("run", "--git", "full", "true").stderr
    assert failures(staged, ["git status", "git diff README.md", "git diff --cached --stat", "git add README.md",
                             "git switch -c side", "git commit -m all", "git log --stat"], "--git", "full") == []
    assert staged.host("git fsck; git show HEAD:.env") == CONTENT


@pytest.mark.parametrize("command", ["git gc --prune=now", "git repack -adf", "git commit -m x; git gc --aggressive",
                                     "git add -A; git commit -am x", "git stash", "git checkout -- .env"])
def test_no_stand_in_gets_into_the_repository(staged, command):
    staged.inside(command, "--git", "full")
    assert staged.host("git gc -q; git fsck --no-dangling; git show :.env; cat .env") == CONTENT * 2


def test_the_warnings_command_makes_git_whole(staged):
    warning = staged.sbxc("run", "--git", "full", "true").stderr
    staged.host(warning.split("`")[-2])
    assert failures(staged, ["git diff", "git add -A", "git commit -am all", "git gc"], "--git", "full") == []
    assert FAKE_SECRET not in staged.inside(READ)


def test_a_run_goes_on_when_the_host_removes_the_object(staged):
    staged.write("task.sh", "echo ready; read line; sleep 0.5; git status --short README.md")
    process = staged.start("run", "sh", "task.sh", **staged.as_ordinary_user())
    await_output(process.stdout.fileno(), b"ready\n")
    staged.host("git reset -q -- .env; git prune; chown -R --reference=. .git")
    assert process.communicate(b"\n")[0] == b" M README.md\n" and process.returncode == 0


@pytest.mark.parametrize("setup", ["cp .env .env.example; git add .env.example",
                                   "git commit -qm fixture; git mv .env .env.test"])
def test_an_object_that_another_file_has_too_stays_as_it_is(staged, setup):
    name = staged.host("git rev-parse :.env").strip()
    staged.host(setup)
    assert staged.inside(f"git cat-file blob {name}") == CONTENT


def test_a_stored_manifest_hides_what_was_staged_since(sandbox):
    sandbox.write(".env", CONTENT)
    sandbox.write("task.sh", "git show :.env && git status --short .env")
    manifest = sandbox.sbxc("compile", "sh", "task.sh").stdout
    sandbox.host("git add .env")
    seen = sandbox.sbxc("exec", "-", input=manifest).stdout
    assert seen.endswith(" .env\n") and FAKE_SECRET not in seen


def test_a_command_can_commit_a_secret_of_its_own(sandbox):
    assert sandbox.inside("echo own > .env; git add .env; echo own too > b.env; sleep 0.5; git show :.env",
                          "--git", "full") == "own\n"


HARMLESS = {
    ".env": "", ".env.test": "NODE_ENV=test\nPORT=3000\n", "web/.env": "PORT=3000", ".env.d.ts": "export {}\n",
    ".env.development": "# for vite\nVITE_API_URL=http://localhost:3000/api\nAPI_KEY=\nTOKEN=${CI_TOKEN}\n",
    ".aws/task.json": '{"family": "web", "executionRoleArn": "ecsTaskExecutionRole"}\n', ".aws/.gitkeep": "",
    ".azure/pipelines.yml": "steps: []\n", ".ssh/deploy.pub": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFake0 ci\n",
    ".htpasswd": "\n", "blank.env": "API_KEY=\n"}


def test_a_staged_file_with_only_a_secrets_name_leaves_git_whole(sandbox):
    for name, text in HARMLESS.items():
        sandbox.write(name, text)
    sandbox.host("git add -A; echo more >> README.md")
    assert "staged" not in sandbox.sbxc("run", "--git", "full", "true").stderr
    assert "PORT" not in sandbox.inside("cat .env.test; git show :.env.test", "--deny", ".env.test")
    assert failures(sandbox, ["git diff HEAD", "git add -A", "git commit -am all", "git gc"], "--git", "full") == []
    assert {name: sandbox.host(f"git show HEAD:{name}") for name in HARMLESS} == HARMLESS


def test_the_least_sign_of_a_secret_keeps_a_staged_file_hidden(sandbox):
    texts = ["DB_PW=hunter2", "key=hunter2", "SECRET_FOR_PROD=hunter2", "SALT=hunter2", "hunter2", "hunter2==",
             "DB=postgres://me:hunter2@db/app", "HOOK=https://example.com/x/hunter2a8f3k9d0s7q1", "# PASS=hunter2",
             "ID=hunter2a-83f1-4c2d-9e0b-5a7c1d3e9f20", "PORT=1\0hunter2"]
    files = {f"{number}.env": text for number, text in enumerate(texts)}
    files.update({".pgpass": "db:5432:app:me:hunter2", ".ssh/notes": "is hunter2", ".aws/.pgpass": "*:*:*:a:hunter2",
                  ".passwd-s3fs": "me:hunter2"})
    for name, text in files.items():
        sandbox.write(name, text + "\n")
    sandbox.host("git add -A")
    script = "; ".join(f"cat {name}; git show :{name}" for name in files)
    assert sandbox.host(script).count("hunter2") == 2 * len(files)
    seen = sandbox.inside(script)
    assert "sbxc hides" in seen and "hunter2" not in seen


def test_a_harmless_entry_in_the_index_shows_no_other_content(sandbox):
    sandbox.write(".env", "DB=hunter2\n")
    sandbox.host("git add --intent-to-add .env")
    assert "sbxc hides" in sandbox.inside("cat .env")
