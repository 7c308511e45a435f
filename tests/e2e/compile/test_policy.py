"""Policy layers as the program finds them, the profiles, and the policy's schema."""

import json
import re

import jsonschema
import pytest
import yaml

from project import SOURCE

SCHEMA = json.loads((SOURCE / "schemas/policy.schema.json").read_text())
EVERY_KEY = (SOURCE / "tests/fuzz/policy/every-key.yaml").read_text()


def loads(project, policy):
    """Whether the program reads it. `analyze` looks at no path that it names."""
    done = project.sbxc("analyze", "--policy", "-", "-c", "true", input=json.dumps(policy), status=None)
    assert done.returncode in (0, 2), done.stderr
    return done.returncode == 0


def offered(project, policy):
    error = project.sbxc("analyze", "--policy", "-", "-c", "true", input=json.dumps(policy), status=2).stderr
    return set(re.search("use one of: (.*)", error)[1].split(", "))


def test_the_schema_has_the_program_s_keys_and_choices(project):
    odd = "z" * 30
    keys = {**SCHEMA["properties"], **SCHEMA["$defs"]["settings"]["properties"]}
    sample = yaml.safe_load(EVERY_KEY)
    assert offered(project, {odd: 1}) == set(keys) == {"$schema", *sample}
    for name in ("filesystem", "network", "environment", "commands", "limits", "windows"):
        section = keys[name].get("anyOf", [keys[name]])[-1]
        assert offered(project, {name: {odd: 1}}) == set(section["properties"]) == set(sample[name])
    for name, choice in [("profile", keys["profile"]), ("review", keys["review"]), ("git", keys["git"]),
                         ("network", SCHEMA["$defs"]["mode"]), ("require", SCHEMA["$defs"]["guarantee"])]:
        assert offered(project, {name: odd}) == set(choice["enum"]) - {False, "off", "no", "false"}


def test_the_schema_and_the_program_agree(project):
    good = [yaml.safe_load(EVERY_KEY), None, {}, {"network": False}, {"pin": "a"}, {"filesystem": {"read": None}},
            {"limits": {"timeout": "5m"}}, {"filesystem": {"temp": False}}, {"mcp_servers": {"a": None}},
            {"tasks": None}, {"tasks": {"a:b": ["make", 1]}}, {"filesystem": {"read": {"path": "a"}}}]
    bad = [[], {"nope": 1}, {"version": 2}, {"pin": [1]}, {"pin": ""}, {"limits": {"timeout": 0}}, {"locked": 1},
           {"network": {"ports": [65536]}}, {"environment": {"set": {"1A": "x"}}}, {"filesystem": {"temp": True}},
           {"mcp_servers": {"a": {"profile": "mcp"}}}, {"mcp_servers": {"a": {"limits": {"nope": 1}}}},
           {"tasks": {"-a": "make"}}, {"tasks": {"a": {"pin": "b"}}}, {"tasks": {"a": {"run": "b", "locked": True}}},
           {"tasks": {"a": []}}, {"filesystem": {"read": [{"optional": True}]}}, {"pin": [{"path": "a"}]}]
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for policy in good + bad:
        assert validator.is_valid(policy) == loads(project, policy) == (policy in good), policy


def test_the_user_s_policy_is_first_and_no_other_name_in_the_workspace_is_read(project):
    for name in ("policy.yaml", ".sbxc/policy.yaml", ".sbxc.yaml", ".config/sbxc/policy.yaml"):
        project.write(name, "limits: {timeout: 1}")
    assert project.compile("-c", "true")["limits"] == {}
    project.write(project.home / ".config/sbxc/policy.yaml", "limits: {timeout: 9}\nlocked: true")
    assert project.compile("-c", "true")["limits"] == {"timeout": 9}
    assert project.compile("--policy", "policy.yaml", "-c", "true")["limits"] == {"timeout": 1}
    assert project.compile("--no-user-policy", "-c", "true")["limits"] == {}
    assert "policy-locked" in project.sbxc("compile", "--network", "host", "-c", "true", status=3).stderr


def test_a_policy_in_use_is_read_only_inside(sandbox):
    policy = sandbox.write("conf/policy.yaml", "version: 1\n")
    script = "echo 'network: host' >> conf/policy.yaml; mv conf moved"
    sandbox.inside(script, "--policy", policy)
    assert policy.read_text() == "version: 1\n"
    sandbox.inside(script)
    assert "host" in (sandbox.path / "moved/policy.yaml").read_text()


@pytest.mark.parametrize("profile, expected", [("workspace", "reads writes"), ("readonly", "reads"), ("isolated", "")])
def test_profiles(sandbox, profile, expected):
    script = f"cd {sandbox.path} && {{ test -f README.md && echo reads; touch new; }} 2>/dev/null; echo ran"
    out = sandbox.sbxc("run", "--profile", profile, "--", "sh", input=script).stdout.split()
    assert out.pop() == "ran"
    assert out + ["writes"] * (sandbox.path / "new").exists() == expected.split()


def test_a_missing_path_of_openclaw_s_names_the_file_and_the_field(project):
    policy = project.write("../claw.json", json.dumps({"filesystem": {"additionalReadonlyPaths": ["/no/such/sdk"]}}))
    error = project.sbxc("compile", "--policy", policy, "-c", "true", status=2).stderr
    assert "claw.json" in error and "filesystem.additionalReadonlyPaths[0]" in error


def test_a_port_cannot_be_both_allowed_and_published(project):
    said = project.sbxc("compile", "--allow-port", "5", "--publish", "5", "true", status=None).stderr
    assert "error[bad-grant]: port 5 is both allowed (--allow-port) and published (--publish)" in said


def test_an_address_without_a_network_gets_a_warning(project):
    address = "compile", "--allow-address", "10.0.0.0/8"
    assert "10.0.0.0/8 (--allow-address) has no effect" in project.sbxc(*address, "true").stderr
    assert project.sbxc(*address, "--allow-host", "example.com", "true").stderr == ""
    project.write(project.home / ".config/sbxc/policy.yaml", "network: {addresses: [10.0.0.0/8]}")
    assert project.sbxc("compile", "true").stderr == ""
