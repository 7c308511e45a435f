"""What the program says when it is called without work to do."""

import json
import re

import pytest


def test_version(project):
    assert re.fullmatch(r"sbxc \d+\.\d+\.\d+\n", project.sbxc("--version").stdout)


def test_an_unknown_command_is_bad_usage(project):
    done = project.sbxc("frobnicate", status=2)
    assert done.stdout == ""
    assert "error[usage]" in done.stderr and "frobnicate" in done.stderr


def test_the_help_of_run_starts_with_examples_and_a_few_flags(project):
    _, _, examples, most_used, *_ = project.sbxc("run", "--help").stdout.split("\n\n")
    assert examples.startswith("Examples:\n  sbxc run make test")
    flags = re.findall(r"^  (-\S+)", most_used, re.M)
    assert {"-c", "--read", "--allow-host"} < set(flags) and len(flags) < 10


def test_a_misspelt_flag_gets_a_suggestion_in_the_format_that_was_asked_for(project):
    error = json.loads(project.sbxc("run", "--raed", "x", "--error-format=json", status=125).stderr)["error"]
    assert (error["code"], error["fix"]) == ("usage", "did you mean --read?")


@pytest.mark.parametrize("command", ["run", "exec", "compile", "task", "trust", "mcp", "hook"])
def test_yes_has_its_short_form_and_no_operand_is_named_twice(project, command):
    text = project.sbxc(command, "--help").stdout
    assert "-y,--yes" in text and not re.search(r"^  ([A-Z]+) \1 ", text, re.MULTILINE)
