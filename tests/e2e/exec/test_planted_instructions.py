"""A command cannot lead an agent's instruction file to a secret, and may change it in any other way."""

import subprocess
import time

import pytest

from project import FAKE_SECRET, SBXC, await_output, eventually, process_tree

RULES = "Be brief.\n@docs/style.md\n@docs/later.md\n@~/mine.md\n"
CLOCK_REALTIME_COARSE = 5
# File times tell the user's writes from the command's only across a tick. A launch outlasts one of 4 ms.
LONG_TICK = max(0, time.clock_getres(CLOCK_REALTIME_COARSE) - 0.004) * 2


@pytest.fixture
def instructed(sandbox):
    for name in (".env", "conf/server.key", "~/.aws/credentials", "~/diary.md", "~/mine.md", "~/private/a.md"):
        sandbox.write(name.replace("~", str(sandbox.home)), f"KEY={FAKE_SECRET}\n")
    sandbox.write("CLAUDE.md", RULES)
    sandbox.write("docs/style.md", "Tabs.\n")
    sandbox.write("docs/unused.md", "@../.env\n")
    return sandbox


def run(project, script, **options):
    project.write("task.sh", script.replace("HOME", str(project.home)) + "\n")
    time.sleep(LONG_TICK)
    return project.sbxc("run", "-c", "bash -e task.sh", **options).stderr


@pytest.mark.parametrize("script, name, left", [
    ("ln -s .env AGENTS.md", "AGENTS.md", None),
    ("ln -sf HOME/.aws/credentials CLAUDE.md", "CLAUDE.md", RULES),
    ("ln -s /proc/self/environ GEMINI.md", "GEMINI.md", None),
    ("printf '@.env\\nMore.\\n' >>CLAUDE.md", "CLAUDE.md", RULES + "More.\n"),
    ("echo 'See **@~/.aws/credentials**.' >CLAUDE.local.md", "CLAUDE.local.md", ""),
    ("echo '@a @b @c @d @e @f @conf/server.key' >>CLAUDE.md", "CLAUDE.md", RULES),
    ("echo @~/diary.md >>CLAUDE.md; chmod 0 CLAUDE.md", "CLAUDE.md", RULES),
    ("echo @.env.production >>CLAUDE.md", "CLAUDE.md", RULES),
    ("printf '<!-- a --> @.e<!--\\n-->nv' >>CLAUDE.md", "CLAUDE.md", RULES),
    ("echo @../.env >>docs/style.md", "docs/style.md", "Tabs.\n"),
    ("ln -s ../.env docs/later.md", "docs/later.md", None),
    ("echo @docs/unused.md >>CLAUDE.md", "CLAUDE.md", RULES),
    ("mv conf c; echo @c/server.key >>CLAUDE.md", "CLAUDE.md", RULES),
    ("echo @../.env >docs/AGENTS.md", "docs/AGENTS.md", ""),
    ("mkdir -p .claude/rules/a; echo @../../../.env >.claude/rules/a/b.md", ".claude/rules/a/b.md", ""),
    ("mkdir .claude; ln -s HOME/private .claude/rules", ".claude/rules", None),
    ("(seq -f @%g 20000; echo @.env) >>CLAUDE.md", "CLAUDE.md", RULES)])
def test_a_way_to_a_secret_is_held(instructed, script, name, left):
    instructed.write("task.sh", "")
    user = instructed.as_ordinary_user() if "chmod" in script else {}
    said = run(instructed, script, **user)
    assert instructed.held(**user) == [name] and "an agent's host would load" in said
    file = instructed.path / name
    assert not file.is_symlink()
    if file.exists():
        file.chmod(0o644)
    assert (file.read_text() if file.exists() else None) == left
    assert (instructed.path / "docs/unused.md").read_text() == "@../.env\n"


def test_each_of_several_ways_is_held(instructed):
    instructed.without_broker()
    run(instructed, "echo @docs/unused.md >a.md; cp a.md b.md; echo @a.md @b.md >>CLAUDE.md")
    assert instructed.held() == ["a.md", "b.md"]


def test_what_the_user_has_applied_stays(instructed):
    run(instructed, "echo @~/diary.md >>CLAUDE.md")
    instructed.sbxc("held", "apply", "CLAUDE.md")
    assert run(instructed, "echo More. >>CLAUDE.md") == ""
    assert (instructed.path / "CLAUDE.md").read_text() == RULES + "@~/diary.md\nMore.\n"


@pytest.mark.parametrize("script", [
    "sed -i s/brief/kind/ CLAUDE.md; echo More. >>docs/style.md; echo New. >docs/later.md",
    "mv CLAUDE.md AGENTS.md; ln -s AGENTS.md CLAUDE.md",
    "echo '@README.md @.env.example @types/node @/lib/utils @/ me@example.com @conf @CLAUDE.md' >>CLAUDE.md",
    "mkdir copy; cp CLAUDE.md copy; ln -s . copy/docs; echo @docs/CLAUDE.md >>copy/CLAUDE.md",
    "head -c 2000000 /dev/urandom >a.png; seq -f '\"@types/%g\"' 20000 >a.json; echo @a.png @a.json >>CLAUDE.md",
    "echo More. >>web/AGENTS.md", "mv old older"])
def test_other_changes_and_the_users_own_imports_are_left_alone(instructed, script):
    instructed.write("web/AGENTS.md", "@../conf/server.key\n")
    instructed.write("old/AGENTS.md", "@~/diary.md\n")
    assert run(instructed, script) == "" and instructed.held() == []


@pytest.mark.parametrize("is_whole_tree", [False, True])
def test_it_is_held_after_a_kill(instructed, is_whole_tree):
    instructed.write("task.sh", "echo @../.env >>docs/style.md; echo ready; read -r _")
    process = instructed.start("run", "-c", "bash task.sh")
    await_output(process.stdout.fileno(), b"ready\n")
    time.sleep(0.2)
    for pid in process_tree(process.pid) if is_whole_tree else [process.pid]:
        subprocess.run(["kill", "-9", str(pid)], capture_output=True)
    assert eventually(lambda: instructed.held() == ["docs/style.md"])
    assert (instructed.path / "docs/style.md").read_text() == "Tabs.\n"


def test_a_launch_looks_up_no_word_that_names_no_file(instructed):
    instructed.write("CLAUDE.md", RULES + " ".join(f"@scope{number}/package" for number in range(50)))
    instructed.host(f"strace -o ../calls {SBXC} run true")
    calls = (instructed.path.parent / "calls").read_text()
    assert "style.md" in calls and "project/scope" not in calls
