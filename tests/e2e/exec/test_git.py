"""Git in the sandbox: it commits, it leaks no token, and it cannot be turned against the host."""

import json
import random

import pytest

from project import FAKE_SECRET

COMMIT = "echo new > new.txt && git add -A && git commit -qm second && git log -1 --format='%an %s'"
FULL = ("--git", "full")
LAYOUTS = {
    "subdirectory": ("mkdir sub", "sub"),
    "worktree": ("git worktree add -q ../linked", "../linked"),
    "worktree of a bare repository": ("git clone -q --bare . ../b; git -C ../b worktree add -q ../linked", "../linked"),
    "hidden bare repository": ("git clone -q --bare . ../x/.bare; echo 'gitdir: ./.bare' > ../x/.git;"
                               "git -C ../x worktree add -q main", "../x/main"),
    "submodule": ("git clone -q . ../dep; git -c protocol.file.allow=always submodule -q add ../dep lib/dep",
                  "lib/dep"),
}


def survives(sandbox, names, *flags):
    """Which of these files, or new ones in these directories, a command fails to change."""
    script = "\n".join(f"f={name}; [ -d $f ] && f=$f/pre-push; echo '#' 2>/dev/null >> $f || echo kept {name}"
                       for name in names)
    return [line.split()[1] for line in sandbox.inside(script, *flags).splitlines() if line.startswith("kept ")]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_commits_work_and_hooks_stay_read_only(sandbox, layout):
    setup, directory = LAYOUTS[layout]
    sandbox.host(setup)
    sandbox.cwd = (sandbox.path / directory).resolve()
    assert sandbox.sbxc("run", "-c", COMMIT).stdout == "Tester second\n"
    assert sandbox.host("git log -1 --format=%s") == "second\n"
    guarded = sandbox.host("""c=$(git rev-parse --git-common-dir); mkdir -p $c/hooks; echo $c/hooks $c/config
                          [ ! -f .git ] || echo .git""").split()
    assert survives(sandbox, [*guarded, "new.txt"], *FULL) == guarded


@pytest.mark.parametrize("target", ["../other/.git", "../other/.git/worktrees/linked", "own"])
def test_a_pointer_is_not_followed_unless_the_other_side_points_back(sandbox, target):
    sandbox.host(f"""git init -q ../other; cd ../other; git commit -q --allow-empty -m {FAKE_SECRET}
                 git worktree add -q ../linked; mkdir -p ../forged/own; cd ../forged; cp ../other/.git/HEAD own
                 echo ../../other/.git > own/commondir; echo $PWD/.git > own/gitdir; echo 'gitdir: {target}' > .git""")
    sandbox.cwd = sandbox.path.parent / "forged"
    assert FAKE_SECRET in sandbox.host("git log")
    assert FAKE_SECRET not in sandbox.inside("git log; cat ../other/.git/COMMIT_EDITMSG", *FULL)


def test_the_identity_comes_along_and_no_token_does(sandbox):
    sandbox.write(sandbox.home / "work.inc", "[user]\nemail = work@example.com\n")
    sandbox.write(".git/extra", f"[github]\ntoken = {FAKE_SECRET}\n[extra]\nkept = yes\n")
    sandbox.host(f"""git config --global 'includeIf.gitdir:~/work/.path' work.inc
                 git config --global url.https://{FAKE_SECRET}@example.com/.insteadOf https://example.com/
                 git config --global alias.up '!curl -u me:{FAKE_SECRET} example.com'
                 git remote add origin https://me:{FAKE_SECRET}@example.com/r.git
                 git config credential.helper '!echo password={FAKE_SECRET}'
                 git config include.path extra
                 git init -q build/dep; echo build > .gitignore
                 git -C build/dep config http.extraHeader 'Private: {FAKE_SECRET}'""")
    seen = sandbox.inside("git config -l; grep -r '' .git/config .git/extra build/dep/.git/config /run/sbxc/git*;"
                          "git commit -q --allow-empty -m second; git log -1 --format=%ae", *FULL)
    assert FAKE_SECRET not in seen
    assert "remote.origin.url=https://example.com/r.git\n" in seen and "extra.kept=yes" in seen
    assert seen.endswith("\nwork@example.com\n")
    assert FAKE_SECRET in (sandbox.path / ".git/config").read_text()


def test_what_git_will_run_is_read_only_except_in_a_build_tree(sandbox):
    sandbox.write("scripts/check", "")
    sandbox.write("team.inc", "")
    sandbox.host("""mkdir my-hooks; git config core.hooksPath my-hooks; git config include.path ../team.inc
                ln -s ../../scripts/check .git/hooks/pre-commit; echo /build/ > .gitignore
                git init -q vendor/lib; git init -q build/dep; git init -q --bare mirror""")
    guarded = ["my-hooks", "team.inc", "scripts/check", "vendor/lib/.git/hooks", "vendor/lib/.git/config",
               "mirror/hooks", "mirror/config"]
    assert survives(sandbox, [*guarded, "build/dep/.git/config"], *FULL) == guarded
    assert sandbox.inside("rm -rf build && echo gone") == "gone\n"


def test_ignoring_a_submodule_or_hiding_its_head_frees_nothing(sandbox):
    sandbox.host(LAYOUTS["submodule"][0]
                 + "; echo lib > .gitignore; mv .git/modules/lib/dep/HEAD .git/modules/lib/dep/x")
    guarded = ["lib/dep/.git", ".git/modules/lib/dep/config"]
    assert survives(sandbox, guarded, *FULL) == guarded


@pytest.mark.parametrize("level, expected", [
    ("full", "read\nwrote\n"), ("readonly", "read\n"), ("auto", "read\n"), ("none", "")])
def test_the_levels_are_enforced_by_mounts(sandbox, level, expected):
    script = "exec 2>/dev/null; git log >/dev/null && echo read; git tag new && echo wrote"
    assert sandbox.inside(script, "--git", level) == expected


@pytest.mark.parametrize("setup", ["git init -q", "git init -q --object-format=sha256",
                                   "git init -q; git config index.version 4"])
def test_a_committed_secret_is_hidden_only_if_git_does_not_show_it(sandbox, setup):
    sandbox.write("test/.env", FAKE_SECRET)
    sandbox.write("test/.env.edited", "old")
    sandbox.host(f"rm -rf .git; {setup}; git add -A; git commit -qm fixtures")
    sandbox.write("test/.env.edited", FAKE_SECRET)
    sandbox.write("test/.env.intended", FAKE_SECRET)
    sandbox.host("git add -N test")
    script = f"grep -Rls {FAKE_SECRET} test"
    assert sandbox.inside(script) == "test/.env\n"
    assert sandbox.inside(script, "--git", "none") == sandbox.inside(script, "--deny", "test/.env") == ""
    sandbox.cwd = sandbox.path / "test"
    assert FAKE_SECRET not in sandbox.inside("cat .env", "--workspace", ".")


def staged(project):
    secrets = json.loads(project.sbxc("scan").stdout)["secrets"]
    return [path.removeprefix(f"{project.path}/") for secret in secrets for path in secret.get("staged", [])]


def test_a_staged_secret_that_is_packed_is_named_with_a_way_to_hide_it(sandbox):
    sandbox.write(".env", FAKE_SECRET)
    sandbox.host("git add .env; git gc -q")
    warning = sandbox.sbxc("run", "-c", "true").stderr
    assert "is staged" in warning and sandbox.sbxc("run", "--git", "none", "-c", "true").stderr == ""
    script = "cat .env; git cat-file --batch-all-objects --batch"
    assert FAKE_SECRET in sandbox.inside(script)
    sandbox.host(warning.split("`")[1])
    assert FAKE_SECRET not in sandbox.inside(script)


@pytest.mark.parametrize("options, pack", [
    ("", "true"), ("", "git gc -q"), ("--object-format=sha256", "git gc -q"), ("--ref-format=reftable", "git gc -q"),
    ("", "git -c repack.useDeltaBaseOffset=false repack -qadf")])
def test_staged_is_told_from_committed_however_git_stores_them(project, conda, options, pack):
    project.env["PATH"] = f"{conda}:{project.env['PATH']}"
    project.write("a/b/.env", "fixture")
    project.host(f"rm -rf .git; git init -qb main {options}; git add -A")
    assert staged(project) == ["a/b/.env"]
    # Git keeps the largest version of a tree whole, and HEAD's as a delta.
    project.host(f"""touch a/b/file-{{1..40}}; git add -A; git commit -qm many
                     for n in 1 2 3; do git rm -q a/b/file-$n; git commit -qm fewer; done
                     for n in {{1..400}}; do echo create refs/heads/branch-$n HEAD; done | git update-ref --stdin
                     git checkout -q HEAD~ && git checkout -qb side && echo side > .env.side && git add -A
                     git commit -qm side; git checkout -q main
                     echo KEY=new > a/.env; git add -A; {pack}""")
    assert staged(project) == ["a/.env"]
    project.host("git commit -qm new; git merge -q --no-commit side; echo edited > a/b/.env; git add -A")
    assert staged(project) == ["a/b/.env"]


def test_a_damaged_pack_or_reftable_does_not_stop_a_scan(project, conda):
    project.write("a/.env", "fixture")
    project.host(f"""PATH={conda}:$PATH; rm -rf .git; git init -q --ref-format=reftable; git add -A; git commit -qm a
                     git gc -q""")
    generator = random.Random(1)
    for file in sorted(file for kind in ("pack", "idx", "ref") for file in project.path.rglob(f"*.{kind}")):
        whole = file.read_bytes()
        for _ in range(8):
            at = generator.randrange(len(whole))
            file.unlink()
            file.write_bytes(whole[:at] + generator.randbytes(4) + generator.choice([whole[at + 4:], b""]))
            assert staged(project) in ([], ["a/.env"])
        file.write_bytes(whole)


def test_add_all_stages_no_mask_and_keeps_the_users_ignore_file(sandbox):
    sandbox.write(sandbox.home / ".config/git/ignore", "*.swp\n")
    sandbox.write(".aws/config", "[default]\n")
    sandbox.host("git add -A; git commit -qm settings")
    for name in (".env", "a [b]/.env", ".aws/credentials", ".ssh/key", "notes.swp"):
        sandbox.write(name, FAKE_SECRET)
    sandbox.sbxc("run", "-c", COMMIT)
    assert sandbox.host("git show --format= --name-status") == "A\tnew.txt\n"


@pytest.mark.parametrize("edited, flags", [(".env", ()), (".aws/config", ()), (None, ("--deny", "data"))])
def test_a_tracked_file_that_is_hidden_is_never_committed_as_deleted(sandbox, edited, flags):
    for name in (".env", ".aws/config", "data/deep/rows"):
        sandbox.write(name, "old\n")
    sandbox.host("git add -A; git commit -qm settings")
    before = sandbox.host("git ls-tree -r HEAD")
    if edited:
        sandbox.write(edited, FAKE_SECRET)
    sandbox.write(sandbox.home / "commit.sh",
                  "git add -A; git commit -am all; git commit -m some .env .aws data; echo ran")
    done = sandbox.sbxc("run", *FULL, *flags, "--read", sandbox.home / "commit.sh", "-c", "bash ~/commit.sh")
    assert done.stdout.endswith("ran\n")
    assert sandbox.host("git ls-tree -r HEAD") == before == sandbox.host("git ls-tree -r $(git write-tree)")
    assert (edited or "data") in done.stderr.partition("sbxc: warning:")[2].partition("\n")[0]


def test_a_rogue_commondir_that_is_there_already_is_flagged(sandbox):
    sandbox.host("git worktree add -q inner")
    assert "planted" not in json.loads(sandbox.sbxc("scan").stdout)
    planted = [sandbox.write(name, "../../../evil\n") for name in (".git/commondir", ".git/worktrees/inner/commondir")]
    assert json.loads(sandbox.sbxc("scan").stdout)["planted"] == [str(path) for path in planted]


def test_a_worktree_inside_its_bare_repository_is_searched_like_any_other(sandbox):
    sandbox.host("git clone -q --bare . ../b.git; git -C ../b.git worktree add -q main")
    sandbox.cwd = sandbox.path.parent / "b.git/main"
    sandbox.write(sandbox.cwd / "secrets/db", FAKE_SECRET)
    sandbox.write(sandbox.cwd / "app/config", "")
    assert sandbox.inside("cat secrets/db 2>/dev/null; echo x > app/config && git add -A && echo done",
                          *FULL) == "done\n"
