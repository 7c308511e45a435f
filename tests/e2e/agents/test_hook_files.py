"""The hook's answers for file tools, and a person's answers to its questions."""

import json
import re
from pathlib import Path

import pytest

from project import FAKE_SECRET, SBXC

SESSION = "0123456789abcdef-conversation"


def answer(project, tool, host="claude-code", **tool_input):
    event = {"session_id": SESSION, "cwd": str(project.cwd), "tool_name": tool, "tool_input": tool_input}
    out = project.sbxc("hook", host, input=json.dumps(event)).stdout
    return json.loads(out)["hookSpecificOutput"] if out else {}


def decision(project, tool, path):
    return answer(project, tool, file_path=str(path)).get("permissionDecision", "pass")


def approve(project, asked, *flags, **options):
    identifier = re.search("approve ([0-9a-f]{12})", asked["permissionDecisionReason"])[1]
    return project.sbxc("hook", "approve", identifier, *flags, **options)


def test_reads_and_writes_get_the_answer_of_a_command(project):
    for name in (".env", "../../.ssh/id_rsa", "data.db"):
        project.write(name, f"KEY={FAKE_SECRET}\n")
    project.write("../notes.txt", "outside\n")
    project.write(".vscode/tasks.json", "{}")
    project.write(project.home / ".config/sbxc/policy.yaml", "filesystem: {deny: ['*.db']}\n")
    project.host("ln -s .env link; ln -s .. up; ln -s ../absent dangling; ln -s README.md fine; ln -s loop loop;"
                 "ln -s project/README.md ../back; ln -s .envrc later;"
                 "git remote add origin https://me:FAKE0token0value@example.com/r")
    expected = {"README.md": "pass pass", "new/file": "pass pass", "fine": "pass pass", ".env": "deny deny",
                "link": "deny deny", "data.db": "deny deny", "../notes.txt": "ask deny", "up/notes.txt": "ask deny",
                "../../.ssh/id_rsa": "deny deny", "../../.config/sbxc/policy.yaml": "deny deny",
                ".vscode/tasks.json": "pass deny", ".claude/settings.local.json": "pass deny", "later": "pass deny",
                "sub/.git/config": "pass deny", ".git/config": "deny deny", "loop": "deny deny",
                "/proc/self/environ": "deny deny", "/etc/passwd": "pass deny"}
    paths = {name: Path(re.sub(r"/[^/.]+/\.\.", "", re.sub(r"/[^/.]+/\.\.", "", str(project.path / name), 1)))
             for name in expected}
    found = {name: f"{decision(project, 'Read', path)} {decision(project, 'Write', path)}"
             for name, path in paths.items()}
    assert found == expected
    for path in (project.path / "dangling", project.path.parent / "back", project.home / "new.txt"):
        assert decision(project, "Write", path) == "deny"


def test_the_tool_is_given_the_path_that_was_judged(project):
    project.host("ln -s ../../.ssh/keys way")
    for typed in ("README.md", " README.md ", "way/../README.md", "~/work/project/README.md"):
        assert answer(project, "Read", file_path=typed)["updatedInput"] == {"file_path": f"{project.path}/README.md"}
    assert answer(project, "Read")["permissionDecision"] == "deny"
    event = {"cwd": str(project.cwd), "tool_name": "read_file", "tool_input": {"file_path": "%2eenv"}}
    assert json.loads(project.sbxc("hook", "gemini", input=json.dumps(event)).stdout)["decision"] == "deny"


def test_tmp_is_the_conversations_and_a_link_there_leads_where_it_does_inside(project):
    written = answer(project, "Write", file_path="/tmp/a", content="x")
    real = Path(written["updatedInput"]["file_path"])
    assert written["permissionDecision"] == "allow" and real.parent.parent.name == "temp"
    assert decision(project, "Edit", real) == "allow"
    real.symlink_to(project.write("../../.ssh/id_rsa", FAKE_SECRET))
    for path in ("/tmp/a", real):
        told = answer(project, "Read", file_path=str(path))
        assert told["permissionDecision"] == "deny" or not Path(told["updatedInput"]["file_path"]).exists()


def test_what_a_write_holds_does_not_matter(project):
    odd = "a\0b \ud800 \\u"
    assert answer(project, "Write", file_path=f"{project.path}/a", content=odd) == {}
    assert answer(project, "Write", file_path=f"{project.path}/../a", content=odd)["permissionDecision"] == "deny"
    assert answer(project, "Write", file_path="/tmp/a", content=odd)["permissionDecision"] == "deny"


def test_the_host_keeps_its_own_files(project):
    folder = project.home / ".claude/projects/p"
    assert decision(project, "Read", project.write(folder / SESSION / "tool-results/1.txt", "")) == "pass"
    assert decision(project, "Read", project.write(folder / "another/tool-results/1.txt", "")) != "pass"
    assert decision(project, "Write", folder / "memory/MEMORY.md") == "pass"
    assert decision(project, "Write", project.home / ".claude/settings.json") == "deny"
    assert decision(project, "Write", project.home / ".claude/skills/a/SKILL.md") == "deny"


@pytest.mark.parametrize("glob, passes", [("*.c", True), ("src/**/*.{c,h}", True), ("*", False), ("*.{c,key}", False),
                                          ("*.c *.key", False), ("!*.c", False), ("*.txt", False), ("*.KEY", False)])
def test_a_search_passes_only_if_it_can_select_nothing_hidden(project, glob, passes):
    project.write("a b/server.key", FAKE_SECRET)
    project.write("private/deep/letter.txt", FAKE_SECRET)
    project.write(project.home / ".config/sbxc/policy.yaml", "filesystem: {deny: [private]}\n")
    assert answer(project, "Grep", pattern="x", glob=glob).get("permissionDecision") == (None if passes else "deny")
    assert answer(project, "Grep", pattern="x")["updatedInput"]["glob"] == "!{**/a*b/server.key,**/private}"


def test_a_listing_is_judged_by_its_pattern_too(project):
    project.write("../../.ssh/id_rsa", FAKE_SECRET)
    for pattern in (f"{project.home}/.ssh/*", "../../.ssh/*"):
        assert answer(project, "Glob", pattern=pattern)["permissionDecision"] == "deny"
    assert answer(project, "Glob", pattern="**/*.md") == {}


def test_each_file_of_a_patch_is_judged(project):
    def patched(*lines):
        return answer(project, "apply_patch", "codex", command="\n".join(["*** Begin Patch", *lines, "*** End Patch"]))

    fine = patched("*** Update File: README.md", "+*** Add File: ../text", "*** Add File: /tmp/b")
    assert re.search(rf"File: {project.path}/README.md\n\+\*\*\* Add File: \.\./text\n.*/temp/\w+/b\n",
                     fine["updatedInput"]["command"])
    for line in ("*** Move to: ../a", "  *** Delete File: ../a", "*** Add File: .envrc"):
        assert patched("*** Update File: README.md", line)["permissionDecision"] == "deny"


def test_a_question_is_answered_once_or_for_good_and_in_one_workspace(project):
    def asks(command):
        return answer(project, "Bash", command=command)["permissionDecision"] == "ask"

    project.write("../notes.txt", "")
    project.write("../more.txt", "")
    asked = answer(project, "Bash", command="cat ../notes.txt")
    assert asked["updatedInput"]["command"].startswith("# cat ../notes.txt\n")
    approve(project, asked, status=4)
    assert asks("cat ../notes.txt")
    approve(project, asked, "--yes")
    assert [asks("wc ../notes.txt"), asks("cat ../notes.txt"), asks("cat ../notes.txt")] == [True, False, True]

    assert f"--read {project.path.parent}/notes.txt" in approve(project, asked, "--yes", "--always").stdout
    assert [asks("wc ../notes.txt"), asks("cat ../notes.txt ../more.txt")] == [False, True]
    assert decision(project, "Read", project.path.parent / "notes.txt") == "allow"
    approve(project, answer(project, "Bash", command="git reset --hard"), "--yes", "--always")
    assert [asks("git reset --hard"), asks("git reset --hard HEAD~5")] == [False, True]

    project.cwd = project.write("../other/file", "").parent
    assert asks("cat ../notes.txt")
    project.cwd = project.path
    assert project.sbxc("hook", "revoke").stdout.count("revoked: ") == 2 and asks("cat ../notes.txt")


def test_an_agent_cannot_approve_even_from_a_script(sandbox):
    sandbox.write("../notes.txt", "")
    asked = answer(sandbox, "Bash", command="cat ../notes.txt")
    identifier = re.search("approve ([0-9a-f]{12})", asked["permissionDecisionReason"])[1]
    for command in (f"sbxc hook approve {identifier} --yes", "true && sbxc trust --yes", "sbxc held apply --all"):
        assert "person-only" in answer(sandbox, "Bash", command=command)["permissionDecisionReason"]
    sandbox.write("copy", SBXC.read_bytes(), 0o755)
    sandbox.write("try.sh", f"./copy hook approve {identifier} --yes --always 2>&1; true")
    assert "has no question" in sandbox.host(answer(sandbox, "Bash", command="sh try.sh")["updatedInput"]["command"])
    assert answer(sandbox, "Bash", command="cat ../notes.txt")["permissionDecision"] == "ask"


@pytest.mark.parametrize("name", ["tools/hooks/pre-commit", "extra.cfg", "monitor.sh", "real/tasks.json", "later.sh",
                                  "keep", "ignored/there.sh", "bare/HEAD"])
def test_a_tool_cannot_write_what_a_link_git_or_the_policy_names(project, name):
    assert decision(project, "Write", project.path / name) == "pass"
    for file in ("ignored/there.sh", "bare/config", "bare/objects/x", "bare/refs/x"):
        project.write(file, "")
    project.write(".gitignore", "ignored\n")
    project.write(project.home / ".config/sbxc/policy.yaml", "filesystem: {protect: [keep]}\n")
    project.host("git config core.hooksPath tools/hooks; git config include.path ../extra.cfg; mkdir real;"
                 "git config core.pager ./monitor.sh; git config diff.external ignored/there.sh;"
                 "ln -s real .vscode; ln -s later.sh .envrc")
    assert "would run or obey" in answer(project, "Write", file_path=name)["permissionDecisionReason"]
    for beside in ("tools/new.sh", "real/notes.json", "ignored/other.sh", "HEAD"):
        assert decision(project, "Write", project.path / beside) == "pass"


def test_hooks_at_the_top_of_the_work_tree_leave_other_files_writable(project):
    project.host("git config core.hooksPath .")
    assert [decision(project, "Write", project.path / name) for name in ("pre-push", "a.c")] == ["deny", "pass"]


@pytest.mark.parametrize("space", ["\u00a0", "\u2003", "\u3000", "\ufeff", "\x85"])
def test_a_path_that_a_host_would_trim_is_denied(project, space):
    def patched(name):
        return answer(project, "apply_patch", "codex", command=f"*** Add File: {project.path}/{name}\n+x")

    assert patched(f".envrc{space}")["permissionDecision"] == "deny" and patched(f"a{space}b") == {}


@pytest.mark.parametrize("tool", ["grep", "glob"])
def test_a_path_under_another_name_is_denied(project, tool):
    event = {"cwd": str(project.cwd), "toolName": tool, "toolArgs": {"pattern": "x", "path": f"{project.home}/.ssh"}}
    told = json.loads(project.sbxc("hook", "copilot", input=json.dumps(event)).stdout)
    assert told["permissionDecision"] == "deny" and "use `paths`" in told["permissionDecisionReason"]


@pytest.mark.parametrize("glob", ["conf.d", "con*y"])
def test_a_search_filter_is_also_read_as_git_reads_it(project, glob):
    project.write("conf.d/server.key", FAKE_SECRET)
    assert project.host(f"git grep --untracked -l FAKE -- '{glob}'") == "conf.d/server.key\n"
    assert answer(project, "Grep", pattern="x", glob=glob)["permissionDecision"] == "deny"


def test_a_secret_among_the_hosts_own_files_stays_one(project):
    skill = project.write(project.home / ".claude/skills/a/SKILL.md", "")
    secret = project.write(skill.with_name(".env"), f"KEY={FAKE_SECRET}\n")
    assert [decision(project, "Read", path) for path in (skill, secret)] == ["pass", "deny"]
    assert answer(project, "Grep", pattern="KEY", path=str(skill.parent))["permissionDecision"] in ("ask", "deny")


@pytest.mark.parametrize("setup, expected", [
    ("ln -s ~/.ssh/id_rsa sub/AGENTS.md", "deny"), ("ln -s ~/notes.md sub/GEMINI.md", "deny"),
    ("echo 'See **@../.env**.' >sub/CLAUDE.md", "deny"),
    ("echo '@a\\ b.md#x' >CLAUDE.md; echo @.env >'a b.md'", "deny"),
    ("mkdir -p .claude/rules/a; echo @~/.ssh/id_rsa >.claude/rules/a/b.md", "deny"),
    ("ln -s /proc/self/environ GEMINI.md", "deny"),
    ("echo '@~/notes.md @.env.example @types/node @CLAUDE.md' >AGENTS.md; ln -s AGENTS.md CLAUDE.md", "pass"),
    ("echo @../README.md >sub/CLAUDE.md; mkdir other; ln -s ../.env other/AGENTS.md", "pass")])
def test_the_instructions_that_come_with_a_file_are_judged_too(project, setup, expected):
    for name in (".env", project.home / ".ssh/id_rsa"):
        project.write(name, f"KEY={FAKE_SECRET}\n")
    project.write(project.home / "notes.md", "")
    file = project.write("sub/deep/a.txt", "")
    project.host(setup)
    assert decision(project, "Read", file) == expected


def test_gemini_cannot_write_an_import_of_a_secret(project):
    def is_denied(tool, **tool_input):
        event = {"cwd": str(project.cwd), "tool_name": tool, "tool_input": tool_input}
        return '"deny"' in project.sbxc("hook", "gemini", input=json.dumps(event)).stdout

    project.write(".env", f"KEY={FAKE_SECRET}\n")
    project.write("old/GEMINI.md", "@more.md @../.eX")
    assert [is_denied("write_file", file_path=name, content="@../.env")
            for name in ("new/GEMINI.md", "old/more.md", "old/other.md")] == [True, True, False]
    assert not is_denied("write_file", file_path="new/GEMINI.md", content="@../README.md")
    assert is_denied("replace", file_path="old/GEMINI.md", old_string="X", new_string="nv")


def test_no_tool_leads_an_instruction_file_to_a_secret(project):
    def is_denied(host, tool, **tool_input):
        event = {"cwd": str(project.cwd), "tool_name": tool, "tool_input": tool_input}
        if host == "copilot":
            event = {"cwd": str(project.cwd), "toolName": tool, "toolArgs": tool_input}
        said = project.sbxc("hook", host, input=json.dumps(event)).stdout
        assert '"deny"' not in said or "after this change" in said
        return '"deny"' in said

    def ways(name, text):
        patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-Old\n+{text}\n*** End Patch\n"
        edit = {"old_string": "Old", "new_string": text}
        return {is_denied("claude-code", "Write", file_path=name, content=text),
                is_denied("claude-code", "Edit", file_path=name, **edit),
                is_denied("claude-code", "MultiEdit", file_path=name, edits=[edit]),
                is_denied("gemini", "replace", file_path=name, **edit),
                is_denied("opencode", "edit", filePath=name, oldString="Old", newString=text),
                is_denied("copilot", "edit", path=name, old_str="Old", new_str=text),
                is_denied("codex", "apply_patch", command=patch)}

    for name in (".env", project.home / "diary.md", project.home / "mine.md"):
        project.write(name, f"KEY={FAKE_SECRET}\n")
    project.write("CLAUDE.md", "Old\r\n@~/mine.md @.eX\r\n")
    project.write("web/AGENTS.md", "@../docs/style.md\n")
    project.write("docs/style.md", "Old\n")
    project.write("notes.md", "Old\n@.env\n")
    assert ways("CLAUDE.md", "@~/diary.md") == ways("docs/style.md", "@../.env") == {True}
    assert ways("CLAUDE.md", "@docs/style.md @~/mine.md") == ways("notes.md", "@~/diary.md") == {False}
    assert is_denied("claude-code", "Write", file_path="CLAUDE.local.md", content="@notes.md")
    assert is_denied("claude-code", "Write", file_path=".claude/rules/new.md", content="@~/.aws/credentials")
    assert is_denied("claude-code", "Edit", file_path="CLAUDE.md", old_string="X", new_string="nv")
    assert is_denied("gemini", "replace", file_path="CLAUDE.md", old_string=" X ", new_string="nv")
    assert not is_denied("claude-code", "Edit", file_path="CLAUDE.md", old_string="Old\n", new_string="New\n")
    assert is_denied("codex", "apply_patch",
                     command="*** Begin Patch\n*** Update File: notes.md\n*** Move to: AGENTS.md\n*** End Patch\n")


def test_a_path_of_any_length_gets_an_answer(project):
    assert decision(project, "Read", "a/" * 100_000) == "deny"
