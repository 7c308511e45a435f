"""With a network, the user's certificates, registries and ssh config come along, and their tokens do not."""

import os

import pytest

from conftest import require_version, unavailable
from project import FAKE_SECRET, NOBODY
from test_network_tools import GOOD, publish, require

HELLO = "hello from 11.0.0.2\n"
ALL_SETTINGS = "env; cat /.cargo/*; grep -r '' /run/sbxc/npmrc /run/sbxc/xdg"


@pytest.fixture
def certificate(net):
    """The origin's, moved out of the sandbox's sight."""
    (net.home / "certs").mkdir()
    return (net.path / "origin.crt").rename(net.home / "certs/company.pem")


@pytest.mark.parametrize("variable, command", [
    ("SSL_CERT_FILE", "curl -s https://good.test/hello"),
    ("SSL_CERT_DIR", "python3 -c 'from urllib.request import *\n"
                     "print(urlopen(\"https://good.test/hello\").read().decode(), end=\"\")'"),
    ("NODE_EXTRA_CA_CERTS", "node -e 'fetch(\"https://good.test/hello\").then((got) => got.text())"
                            ".then((text) => process.stdout.write(text))'")])
def test_certificates_that_a_variable_names_are_trusted(net, certificate, variable, command):
    require(net, "node")
    assert HELLO not in net.inside(command, *GOOD)
    net.write(certificate.parent / "notes", FAKE_SECRET)
    net.host(f"openssl rehash {certificate.parent}")
    net.env[variable] = str(certificate.parent if variable.endswith("DIR") else certificate)
    assert net.inside(f"{command}; cat ~/certs/notes 2>/dev/null", *GOOD) == HELLO
    assert net.inside(f"echo ${variable}; cat {certificate} 2>/dev/null") == "\n"


def test_a_key_beside_a_certificate_stays_outside(net, lab, certificate):
    certificate.write_text((lab.root / "origin.key").read_text() + certificate.read_text())
    net.env.update(SSL_CERT_FILE=str(certificate), PIP_CERT=str(net.write(net.home / "diary", FAKE_SECRET)))
    script = f"curl -s https://good.test/hello; grep -rlsE 'PRIVATE.KEY|{FAKE_SECRET}' ~/certs ~/diary /run/sbxc"
    assert net.inside(script, *GOOD) == HELLO


def test_gits_own_certificates_are_trusted(net, certificate):
    script = "git ls-remote https://good.test/repo main"
    assert "refs/heads/main" not in net.inside(script, *GOOD)
    net.host("git config --global http.https://good.test.sslCAInfo '~/certs/company.pem'")
    assert "refs/heads/main" in net.inside(script, *GOOD)


@pytest.mark.parametrize("place", ["../../.npmrc", ".npmrc"])
def test_npm_asks_the_users_registry(net, lab, certificate, place):
    require(net, "npm")
    net.write(net.home / ".npmrc", f"cafile={certificate}\r\n")
    with open(net.path / place, "a") as config:
        config.write(f'registry = "https://good.test/all/" \r\n@corp:registry=https://me:{FAKE_SECRET}@good.test/corp/'
                     f" ; ours\r\n//good.test/:_authToken={FAKE_SECRET}\r\n")
    said = net.inside(f"npm view left-pad; npm view @corp/tool; {ALL_SETTINGS}", *GOOD)
    asked = "\n".join(lab.log("web"))
    assert "/all/left-pad" in asked and "/corp/@corp%2ftool" in asked and FAKE_SECRET not in said


def test_a_projects_own_registry_still_wins(net):
    require(net, "npm")
    net.write(net.home / ".npmrc", "registry=https://good.test/user/\n")
    net.write("package.json", "{}")
    net.write(".npmrc", "registry=https://good.test/project/\n")
    assert net.inside("npm config get registry", *GOOD) == "https://good.test/project/\n"


@pytest.mark.parametrize("home", [False, True])
def test_pip_asks_the_users_indexes(net, lab, certificate, home):
    net.write(net.home / ".config/pip/pip.conf",
              f"\ufeff[global]\ncert: {certificate}\nindex_url = https://me:{FAKE_SECRET}@good.test/first\n"
              "[download]\nextra-index-url =\n  https://good.test/second\n  https://good.test/third\n")
    said = net.inside(f"python3 -m pip download --disable-pip-version-check --retries 0 greeting; {ALL_SETTINGS}",
                      *GOOD, *(("--home", net.root / "lasting") if home else ()))
    asked = "\n".join(lab.log("web"))
    assert all(f"/{index}/greeting" in asked for index in ("first", "second", "third")) and FAKE_SECRET not in said


def test_cargo_asks_the_users_mirror(net, lab, certificate):
    require(net, "cargo")
    require_version("cargo", 1, 68)  # for a sparse registry
    publish(lab, "mirror/config.json", b'{"dl": "https://good.test/crates"}')
    net.write(net.home / ".cargo/config.toml", f"""
        http.cainfo = '{certificate}'
        [source.crates-io]  # all of it
        replace-with = "mirror"
        [registries]
        mirror = {{ token = "{FAKE_SECRET}", index = "sparse+https://good.test/mirror/" }}""")
    net.write("Cargo.toml", '[package]\nname = "user"\nversion = "1.0.0"\n[dependencies]\ngreeting = "1"\n')
    net.write("src/lib.rs", "")
    assert FAKE_SECRET not in net.inside(f"cargo fetch; {ALL_SETTINGS}", *GOOD)
    assert "/mirror/gr/ee/greeting" in "\n".join(lab.log("web"))


@pytest.mark.parametrize("outside, inside", [
    (f"https://me:{FAKE_SECRET}@example.com/simple", "https://example.com/simple"),
    ("https://example.com/aZkQwpLxTbnRfYdH/org/simple/", "https://example.com/hidden-by-sbxc/org/simple/"),
    (f"https://example.com/a?key={FAKE_SECRET} https://example.com/b", "https://example.com/a https://example.com/b"),
    ("https://example.com/MyCompanyInternalFeed/0b5c1d7e-93a4-4f1b-8c2d-6e7f8a9b0c1d/pypi", None)])
def test_a_registry_in_a_variable_loses_its_token_alone(sandbox, outside, inside):
    sandbox.env["PIP_EXTRA_INDEX_URL"] = outside
    assert sandbox.inside("echo $PIP_EXTRA_INDEX_URL", *GOOD) == (inside or outside) + "\n"
    assert sandbox.inside("echo $PIP_EXTRA_INDEX_URL", *GOOD, "--env", "PIP_EXTRA_INDEX_URL=mine") == "mine\n"


def test_a_denied_or_planted_config_is_not_read(project):
    project.write(project.home / ".npmrc", "registry=https://example.com/mine\ntoken=value\n")
    assert "example.com/mine" in project.sbxc("compile", *GOOD, "true").stdout
    assert "example.com/mine" not in project.sbxc("compile", *GOOD, "--deny", "~/.npmrc", "true").stdout
    (project.path / ".npmrc").symlink_to((project.home / ".npmrc").rename(project.home / "elsewhere"))
    assert "example.com/mine" not in project.sbxc("compile", *GOOD, "true").stdout


def test_plain_ssh_uses_the_proxy(net):
    script = "ssh -o StrictHostKeyChecking=no git@good.test git-upload-pack repo </dev/null"
    assert "refs/heads/main" in net.inside(script, "--allow-host", "good.test:22")


@pytest.mark.parametrize("flags", [("--network", "host"), ("--allow-host", "example.com:22")])
def test_ssh_accepts_the_files_that_roots_config_includes(sandbox, flags):
    if os.geteuid() != 0:
        unavailable("only root can make a file that root owns")
    program = sandbox.as_ordinary_user()["executable"]
    sandbox.write(sandbox.root / "ssh/ssh_config", "Include /etc/ssh/ssh_config.d/*.conf\n")
    sandbox.write(sandbox.root / "ssh/ssh_config.d/site.conf", "Host example.com\n  Include deeper\n")
    sandbox.write(sandbox.root / "ssh/deeper", "User site\n")
    said = sandbox.host(f"""unshare --mount sh -ec 'mount --bind {sandbox.root}/ssh /etc/ssh
        setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups {program} run {" ".join(flags)} \\
            -c "ssh -G example.com; \\${{GIT_SSH_COMMAND:-ssh}} -G example.com; ssh -G other.example.com"'""")
    assert said.count("user site\n") == 2
