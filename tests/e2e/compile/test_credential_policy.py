"""Credentials in the policy, the manifest and the reports."""

import json
import re

import jsonschema
import pytest
import yaml

from project import SOURCE

POLICY = "credentials:\n  TOKEN: {hosts: [API.example.com, 'example.com:8443'], from: .env}\n"
FLAG = "--credential", "TOKEN=api.example.com"


def valid(document, schema):
    jsonschema.validate(document, json.loads((SOURCE / f"schemas/{schema}.schema.json").read_text()))
    return document


def test_explain_blames_no_deny_rule_for_the_from_file(project):
    project.write(".env", "TOKEN=FAKE0secret0value\n")
    said = project.sbxc("explain", "--policy", project.write("../policy.yaml", POLICY), "--path", ".env", "true").stdout
    assert "credential TOKEN" in said and "deny" not in said


def test_the_manifest_and_explain_show_the_name_and_the_hosts(project):
    valid(yaml.safe_load(POLICY), "policy")
    subject = "--policy", project.write("../policy.yaml", POLICY), "-c", "true"
    manifest = valid(project.compile(*subject), "manifest")
    hosts = ["api.example.com", "example.com:8443"]
    assert manifest["credentials"] == [{"name": "TOKEN", "hosts": hosts, "from": str(project.path / ".env")}]
    assert manifest["network"] == {"mode": "hosts", "hosts": hosts}
    file = project.write("../manifest.json", json.dumps(manifest))
    assert f"sent only to {', '.join(hosts)}" in " ".join(project.sbxc("explain", file).stdout.split())
    explained = valid(json.loads(project.sbxc("explain", "--format", "json", file).stdout), "explanation")
    assert explained["credentials"] == manifest["credentials"]


def test_a_new_host_for_a_credential_widens_even_if_it_could_be_reached(project):
    project.sbxc("compile", "-o", "../old.json", *FLAG, "--allow-host", "example.com", "-c", "true")
    project.sbxc("compile", "-o", "../new.json", *FLAG, "--credential", "TOKEN=example.com", "-c", "true")
    said = project.sbxc("diff", "--fail-on", "widening", "../old.json", "../new.json", status=1).stdout
    assert "credential TOKEN to example.com" in said
    project.sbxc("diff", "--fail-on", "widening", "../new.json", "../old.json")


def test_a_locked_policy_takes_no_new_host_or_source(project):
    locked = "--policy", project.write("../locked.yaml", f"locked: true\nnetwork: {{hosts: example.com}}\n{POLICY}")
    project.compile(*locked, *FLAG, "-c", "true")
    moved = project.write("../moved.yaml", "credentials: {TOKEN: {from: other.env}}")
    for more in (["--credential", "TOKEN=example.com"], ["--credential", "OTHER=api.example.com"], ["--policy", moved]):
        assert "policy-locked" in project.sbxc("compile", *locked, *more, "-c", "true", status=None).stderr


def test_no_other_setting_hands_the_value_over(project):
    done = project.sbxc("compile", *FLAG, "--env", "TOKEN", "-c", "true")
    assert json.loads(done.stdout)["environment"]["pass"] == [] and "gets a stand-in" in done.stderr


@pytest.mark.parametrize("target", ["bwrap", "mxc"])
def test_turning_the_network_off_leaves_a_credential_no_hosts(project, target):
    policy = project.write("../policy.yaml", POLICY)
    manifest = project.compile("--policy", policy, "--network", "none", "--target", target, "-c", "true")
    assert valid(manifest, "manifest")["credentials"][0]["hosts"] == []


@pytest.mark.parametrize("flags, said", [
    ([*FLAG, "--target", "mxc"], "MXC cannot keep the credential TOKEN"),
    ([*FLAG, "--network", "host"], "needs sbxc's proxy"),
    ([*FLAG, "--emit", "native"], "only exec can give a command a credential"),
    (["--credential", "TOKEN"], "expected NAME=HOST"),
    (["--credential", "TOKEN=https://example.com"], "it is a URL"),
    (["--credential", "PATH=example.com"], "sbxc sets itself"),
    (["--credential", "TOKEN=tok_FAKE0secret0value0typed"], "looks like a secret"),
])
def test_refusals(project, flags, said):
    done = project.sbxc("compile", *flags, "-c", "true", status=None)
    assert done.returncode in (2, 3) and said in done.stderr and "fake0" not in (done.stdout + done.stderr).lower()


@pytest.mark.parametrize("entry", ["TOKEN: FAKE0secret0value", "TOKEN: {}", "TOKEN: {from: .env}"])
def test_a_credential_without_hosts_is_refused_with_its_line(project, entry):
    policy = project.write("../policy.yaml", f"credentials:\n  {entry}\n")
    said = project.sbxc("compile", "--policy", policy, "-c", "true", status=2).stderr
    assert "policy.yaml:2:" in said and "needs the hosts" in said and "FAKE0" not in said


def test_a_projects_credential_needs_trust_and_a_new_host_widens_its_lock(sandbox):
    sandbox.env["TOKEN"] = "tok_FAKE0secret0value"
    policy = "tasks:\n  show:\n    run: printenv TOKEN\n    network: {hosts: example.com}\n    credentials:\n"
    sandbox.write("sbxc.yaml", policy + "      TOKEN: {hosts: api.example.com}\n")
    sandbox.sbxc("lock")
    assert "credential" in (shown := sandbox.sbxc("explain", "sbxc.lock").stdout) and "api.example.com" in shown
    assert sandbox.sbxc("task", "show", status=125).stdout == ""
    sandbox.sbxc("trust", "--yes")
    assert re.fullmatch(r"tok_(?!FAKE0)\w{17}\n", sandbox.sbxc("task", "show").stdout)
    base = (sandbox.path / "sbxc.lock").read_text()
    assert "FAKE0" not in base

    sandbox.write("sbxc.yaml", policy + "      TOKEN: {hosts: [api.example.com, example.com]}\n")
    sandbox.sbxc("lock")
    assert "TOKEN" in sandbox.sbxc("lock", "--check", "--base", "-", input=base, status=1).stdout
    assert sandbox.sbxc("task", "show", status=125).stdout == ""
