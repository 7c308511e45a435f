"""What the default sandbox hides, and what it leaves in view."""

import json
import os
import socket
import zipfile

import pytest

from project import FAKE_SECRET

KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{FAKE_SECRET}\n-----END OPENSSH PRIVATE KEY-----\n"
SEARCH = f"grep -Rls {FAKE_SECRET[:-1]}[{FAKE_SECRET[-1]}] ."


def readable(sandbox, *flags):
    """The files of the project in which the secret can be read."""
    return {name.removeprefix("./") for name in sandbox.inside(SEARCH, *flags).splitlines()}


def test_secrets_are_hidden_and_their_lookalikes_are_not(sandbox):
    secrets = {
        ".env": FAKE_SECRET, "a/b/c/d/.ENV.Local": FAKE_SECRET, "prod.env": FAKE_SECRET, "new\nline/.env": FAKE_SECRET,
        "tls/server.pem": KEY, "config/master.key": FAKE_SECRET, "id_ed25519_work": KEY,
        ".npmrc": f"//example.com/:_authToken={FAKE_SECRET}", "auth.json": f'{{"password": "{FAKE_SECRET}"}}',
        "credentials": f"[default]\naws_secret_access_key = {FAKE_SECRET}\n", "secrets/db/main.txt": FAKE_SECRET,
        ".docker/config.json": f'{{"auths": {{"example.com": {{"auth": "{FAKE_SECRET}"}}}}}}',
        ".aws/sso/cache": FAKE_SECRET, "node_modules/pkg/.env": FAKE_SECRET, ".git/credentials": FAKE_SECRET,
    }
    lookalikes = [".env.example", "venv/.env/bin/activate", "ca.pem", "web/.npmrc", "src/secrets/store.py",
                  "sdk/credentials/index.js", ".docker/Dockerfile", "id_rsa.pub", "web/auth.json", "talk.key"]
    for name, text in secrets.items():
        sandbox.write(name, text)
    for name in lookalikes:
        sandbox.write(name, f"a remark on {FAKE_SECRET}\n")
    assert readable(sandbox) == set(lookalikes)
    assert len(readable(sandbox, "--reveal", ".")) > len(secrets) + len(lookalikes)


def test_copies_of_secrets_are_hidden(sandbox):
    token = f'{{"password": "{FAKE_SECRET}"}}'
    copies = {".env~": FAKE_SECRET, "#.env#": FAKE_SECRET, "a/prod.env.bak": FAKE_SECRET, "server.key~": KEY,
              "credentials (1).json": token, "b/.prod.env.swp": FAKE_SECRET, ".ssh.old/key": FAKE_SECRET,
              "secrets-2024-01-31/db": FAKE_SECRET, ".docker/config.json.bak": token, ".config/gh/hosts.yml~": token}
    lookalikes = [".env.example~", "credentials (2).json", "notes.txt~", ".docker/other.json.bak", "env.old"]
    for name, text in copies.items():
        sandbox.write(name, text)
    for name in lookalikes:
        sandbox.write(name, f"a remark on {FAKE_SECRET}\n")
    assert readable(sandbox) == set(lookalikes)
    assert readable(sandbox, "--reveal", ".") == {*copies, *lookalikes}
    assert "credential-access" in sandbox.sbxc("compile", "-c", "cat .env~", status=None).stderr


def test_settings_are_hidden_if_they_hold_a_token(sandbox):
    settings = {
        ".claude/settings.local.json": '{"permissions": {"allow": ["Bash(gh auth:*)", "Bash(API_TOKEN=@ make:*)"]}}',
        ".gemini/settings.json": '{"mcpServers": {"a": {"headers": {"Authorization": "Bearer @"}}}}',
        ".codex/config.toml": 'env_key = "MY_KEY"\nargs = ["--access-token", "@"]',
        ".mcp.json": '{"mcpServers": {"a": {"args": ["--api-key",\n  "@"]}}}',
        ".vscode/launch.json": '{"env": {"SERVICE_SECRET": "@"}}',
        "opencode.json": '{"provider": {"a": {"options": {"apiKey": "@"}}}}',
        "infra/main.tf": 'provider "a" {\n  password = var.password\n  secret_key = "@"\n}',
        "infra/prod.tfvars": 'db_password_prod = "@"',
        "infra/prod.tfbackend": 'secret_key = "@"',
    }
    for name, text in settings.items():
        sandbox.write(name, text.replace("@", "${TOKEN}") + f"\n// {FAKE_SECRET}\n")
    assert readable(sandbox) == set(settings)
    for name, text in settings.items():
        sandbox.write(name, text.replace("@", FAKE_SECRET))
    assert readable(sandbox) == set()


def test_terraforms_states_and_plans_are_hidden(sandbox):
    state = json.dumps({"outputs": {"db": {"value": FAKE_SECRET, "sensitive": True}}}, indent=2)
    sandbox.write("terraform.tfstate.1700000000.backup", state)
    sandbox.write("open.tfstate", state.replace("true", "false"))
    for name, member in (("prod.tfplan", "tfplan"), ("lesson.plan", "slides")):
        with zipfile.ZipFile(sandbox.path / name, "w") as archive:
            archive.writestr(member, FAKE_SECRET)
    assert readable(sandbox) == {"open.tfstate", "lesson.plan"}


def test_hard_links_into_a_hidden_directory_are_hidden(sandbox):
    os.link(sandbox.write("data/a/rows", FAKE_SECRET), sandbox.path / "from-denied")
    os.link(sandbox.write(".aws/a/b/c/d/token", FAKE_SECRET), sandbox.path / "from-deep")
    assert readable(sandbox) == {"data/a/rows", "from-denied"}
    assert readable(sandbox, "--deny", "data") == set()


def test_a_socket_that_is_mounted_over_a_file_is_hidden(sandbox):
    sandbox.write("my daemon", "")
    sandbox.prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                      'mount --bind ../socket "my daemon" && exec "$@"', "sh"]
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(sandbox.path.parent / "socket"))
        script = "test -S 'my daemon' && echo socket"
        assert sandbox.inside(script) == ""
        assert sandbox.inside(script, "--reveal", "my daemon") == "socket\n"


def test_other_names_of_a_secret_are_hidden(sandbox):
    (sandbox.path / ".env").symlink_to(sandbox.write("config/local", FAKE_SECRET))
    os.link(sandbox.path / "config/local", sandbox.path / "copy")
    (sandbox.path / ".docker").symlink_to(sandbox.write("docker/config.json", f'"auth": "{FAKE_SECRET}"').parent)
    os.link(sandbox.write(".ssh/key", FAKE_SECRET), sandbox.path / "from-ssh")
    (sandbox.path / ".ssh/linked").symlink_to(sandbox.write("keys/plain", FAKE_SECRET))
    os.link(sandbox.write(sandbox.home / ".ssh/id_ed25519", KEY), sandbox.path / "from-home")
    os.link(sandbox.write("notes", FAKE_SECRET), sandbox.path / "more-notes")
    assert readable(sandbox) == {"notes", "more-notes"}


def test_a_link_cannot_hide_the_workspace(sandbox):
    (sandbox.path / ".ssh").symlink_to("..")
    (sandbox.path / ".aws").symlink_to(".")
    assert sandbox.inside("cat README.md") == "hello\n"


def test_sockets_and_fifos_are_hidden_unless_revealed(sandbox):
    os.mkfifo(sandbox.path / "queue")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(sandbox.path / "daemon"))
        script = "test -p queue && echo fifo; test -S daemon && echo socket"
        assert sandbox.inside(script) == ""
        assert sandbox.inside(script, "--reveal", "queue", "--reveal", "daemon") == "fifo\nsocket\n"


@pytest.mark.parametrize("mode", [0o100, 0o400, 0o000])
def test_a_directory_that_cannot_be_searched_is_hidden_whole(sandbox, mode):
    sandbox.write("locked/.env", FAKE_SECRET)
    sandbox.write("task.sh", "chmod 700 locked; cat locked/.env README.md")
    user = sandbox.as_ordinary_user()
    (sandbox.path / "locked").chmod(mode)
    out = sandbox.sbxc("run", "-c", "bash task.sh", status=1, **user).stdout
    (sandbox.path / "locked").chmod(0o700)
    assert out == "hello\n"


def test_deny_takes_patterns_and_a_directory_costs_one_mask(sandbox):
    for name in ("a.db", "deep/er/b.db", "data/1/.env", "data/2/rows", "logs/today", "kept.dbx"):
        sandbox.write(name, FAKE_SECRET)
    flags = ["--deny", "*.db", "--deny", "data", "--deny", "logs/**"]
    assert readable(sandbox, *flags) == {"kept.dbx"}
    assert [word for word in sandbox.compile(*flags, "-c", "true")["launch"]["argv"] if "/data/" in word] == []


def test_deny_reaches_through_links_and_into_the_system(sandbox):
    sandbox.write("real/rows.db", FAKE_SECRET)
    (sandbox.path / "link").symlink_to("real")
    assert readable(sandbox) == {"real/rows.db", "link/rows.db"}
    assert readable(sandbox, "--deny", "link/*.db") == readable(sandbox, "--deny", "link/rows.db") == set()
    script = "cat /etc/passwd /etc/group 2>/dev/null | grep -c ^root:"
    assert sandbox.inside(script) == "2\n"
    assert sandbox.inside(script, "--deny", "/etc/passwd", "--deny", "/etc/gr*p") == "0\n"


def test_reveal_opens_one_file_of_a_secret_directory_and_never_a_denied_one(sandbox):
    for name in (".ssh/known_hosts", ".ssh/key", ".env"):
        sandbox.write(name, FAKE_SECRET)
    assert readable(sandbox, "--reveal", ".ssh/known_hosts", "--reveal", ".env", "--deny",
                    ".env") == {".ssh/known_hosts"}


def test_every_granted_tree_is_searched(sandbox):
    for name in ("sdk/a/.env", "sdk/notes", ".config/gh/hosts.yml", ".config/gh/config.yml", ".aws/sso/token"):
        sandbox.write(sandbox.home / name, FAKE_SECRET)
    grants = [word for name in ("sdk", ".config/gh", ".aws/sso") for word in ("--read", sandbox.home / name)]
    found = sandbox.inside(f"cd; {SEARCH} | sort", *grants)
    assert found == "./.config/gh/config.yml\n./sdk/notes\n"


def test_a_workspace_inside_a_secret_directory_works_and_its_neighbours_stay_hidden(sandbox):
    sandbox.write(sandbox.home / ".aws/credentials", FAKE_SECRET)
    sandbox.cwd = sandbox.write(sandbox.home / ".aws/tool/file", "mine\n").parent
    seen = sandbox.inside("cat file ../credentials", "--read", "..")
    assert "mine" in seen and FAKE_SECRET not in seen


def test_the_hosts_own_credentials_are_hidden_from_root(sandbox):
    # Only the exit status is looked at. An ordinary user is refused by the file's own mode.
    assert sandbox.inside("grep -c ^root: /etc/passwd /etc/shadow") == "/etc/passwd:1\n/etc/shadow:0\n"


@pytest.mark.parametrize("is_workspace", [True, False])
def test_what_a_secret_name_in_the_home_links_to_is_hidden(sandbox, is_workspace):
    dotfiles = sandbox.path if is_workspace else sandbox.home / "dotfiles"
    links = {".netrc": "netrc", ".gnupg": "gpg", ".ssh/work": "work", ".config/gh": "gh", ".npmrc": "npm",
             ".local/share/keyrings": "rings", ".vimrc": "vimrc", ".config/nvim": "nvim", ".yarnrc": "yarn"}
    for name in ("netrc", "gpg/ring", "work", "gh/hosts.yml", "gh/config.yml", "rings/login", "vimrc",
                 "nvim/init", "yarn"):
        sandbox.write(dotfiles / name, f"a {FAKE_SECRET}\n")
    sandbox.write(dotfiles / "npm", f"//example.com/:_authToken={FAKE_SECRET}\n")
    for link, target in links.items():
        (sandbox.home / link).parent.mkdir(parents=True, exist_ok=True)
        (sandbox.home / link).symlink_to(dotfiles / target)

    def found(*flags):
        said = sandbox.inside(f"cd {dotfiles}; {SEARCH}", *([] if is_workspace else ["--read", dotfiles]), *flags)
        return {name.removeprefix("./") for name in said.splitlines()}

    harmless = {"gh/config.yml", "vimrc", "nvim/init", "yarn"}
    assert found() == harmless
    assert found("--reveal", dotfiles / "netrc") == harmless | {"netrc"}
