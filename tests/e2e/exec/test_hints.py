"""What sbxc says before a launch that needs approval, and after one that failed."""

import os
import shlex

import pytest

from project import FAKE_SECRET


def hints(done):
    return [line for line in done.stderr.splitlines() if line.startswith("sbxc: hint:")]


@pytest.mark.parametrize("command, status, names_why", [
    ("cargo build; exit 3", 3, True), ("./count ../notes.txt", 2, True), ("sh look.sh", 1, True),
    ("cargo build; exit 0", 0, False), ("cargo build; kill -TERM $$", 143, False), ("ls; exit 3", 3, False),
    ("grep -q absent README.md", 1, False),
])
def test_without_evidence_a_failure_gets_no_guess(sandbox, command, status, names_why):
    sandbox.write("count", '#!/bin/sh\nwc -c <"$1"\n', 0o755)
    sandbox.write("look.sh", "git status --short; false")
    sandbox.write("../notes.txt", "mine\n")
    found = hints(sandbox.sbxc("run", "-c", command, status=status))
    assert found == ["sbxc: hint: if the sandbox is the cause, --why lists what it denied"] * names_why
    assert hints(sandbox.sbxc("run", "--quiet", "-c", command, status=status)) == []


def test_a_refused_write_is_given_as_the_cause(sandbox):
    sandbox.write("task.sh", "git add task.sh")
    (hint,) = hints(sandbox.sbxc("run", "-c", "sh task.sh", status=128))
    assert "git could not create ~/work/project/.git/index.lock" in hint
    sandbox.sbxc("run", *shlex.split(hint.partition("; try ")[2]), "-c", "sh task.sh")


def test_a_hidden_file_that_was_read_needs_no_hint_beside_its_note(sandbox):
    sandbox.write(".env", f"KEY={FAKE_SECRET}\n")
    sandbox.write("task.sh", ". ./.env; test -n \"$KEY\"")
    done = sandbox.sbxc("run", "-c", "sh task.sh", status=1)
    assert "--reveal" in done.stderr and hints(done) == []


@pytest.mark.parametrize("command, flag", [("gh pr create", "--credential GH_TOKEN="), ("git push", "SSH_AUTH_SOCK")])
def test_the_question_names_the_flag_for_credentials(project, command, flag):
    shown = " ".join(project.sbxc("compile", "-c", command, status=4).stderr.split())
    assert f"$ {command}" in shown and "! network internet" in shown and flag in shown and "/usr" not in shown


def test_the_fix_for_a_network_that_is_off_works(project):
    command = ["--policy", project.write("p.yaml", "network: none\n"), "-c", "curl https://example.com/"]
    fix = project.sbxc("compile", *command, status=3).stderr.partition("fix: ")[2]
    assert project.compile(*shlex.split(fix), *command)["network"]["hosts"] == ["example.com"]


@pytest.mark.parametrize("subject", [["nope"], ["./nope"], ["-c", "echo start; nope"]])
def test_a_program_that_the_host_lacks_too_gets_no_hint(sandbox, subject):
    assert hints(sandbox.sbxc("run", *subject, status=127)) == []


def test_a_program_that_only_the_sandbox_lacks_gets_one(sandbox):
    sandbox.write("tool", f"#!/bin/sh\n{sandbox.write(sandbox.home / 'real', '', 0o755)}\n", 0o755)
    assert len(hints(sandbox.sbxc("run", "./tool", status=127))) == 1


@pytest.mark.parametrize("words, is_misplaced", [
    (["cat", "../notes", "--yes"], True), (["cat", "../notes", "-y"], True), (["cat", ".env", "--reveal=.env"], True),
    (["cat", "../notes", "--number"], False), (["git", "push", "--force", "origin"], False)])
def test_a_flag_of_sbxcs_after_the_program_is_pointed_out(project, words, is_misplaced):
    project.write("../notes", "mine\n")
    project.write(".env", FAKE_SECRET)
    said = project.sbxc("run", *words, status=125).stderr
    assert ("flags go before the program" in said) == is_misplaced and said.count("approve it") <= 1


def test_a_directory_as_input_is_called_one(sandbox):
    directory = os.open(sandbox.path, os.O_RDONLY)
    said = sandbox.sbxc("run", "cat", stdin=directory, input=None, status=125).stderr
    os.close(directory)
    assert f"standard input is the directory {sandbox.path}" in said
