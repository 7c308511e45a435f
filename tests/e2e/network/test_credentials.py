"""A command can use a credential at its hosts, and can neither read it nor send it elsewhere."""

import base64
import hashlib
import json
import re
import shutil

import pytest

from guarded_origin import TOKEN
from origins import PASSWORD, USER
from project import SBXC, await_output, eventually
from test_network_tools import require

URL = "https://good.test:8443"
CREDENTIAL = ("--credential", "TOKEN=good.test:8443")
CURL = 'curl -sS -m 30 -H "Authorization: Bearer $TOKEN"'


@pytest.fixture
def keyed(net, lab):
    """A host that has the token, and trusts the origin."""
    net.env.update(TOKEN=TOKEN, SSL_CERT_FILE=str(lab.root / "origin.crt"))
    return net


def requests(lab):
    return [json.loads(line) for line in lab.log("guarded")]


def test_the_stand_in_keeps_the_shape_and_works(keyed):
    script = f'echo "$TOKEN"; {CURL} {URL}/private'
    first, said = keyed.inside(script, *CREDENTIAL).split()
    assert said == "welcome" and re.fullmatch(r"tok_\w{17}/\w\w\+\w{9}", first) and first != TOKEN
    assert keyed.inside(script, *CREDENTIAL).split()[0] != first
    keyed.env["TOKEN"] = first
    assert keyed.inside(script, *CREDENTIAL).split()[1] == "denied"


@pytest.mark.parametrize("option, header, sent", [
    ('-H "x-api-key: $TOKEN"', "x-api-key", TOKEN),
    ('-H "PRIVATE-TOKEN: $TOKEN"', "private-token", TOKEN),
    ('-H "Authorization: token $TOKEN"', "authorization", f"token {TOKEN}"),
    ('-u "me:$TOKEN"', "authorization", "Basic " + base64.b64encode(f"me:{TOKEN}".encode()).decode()),
    ('-u "$TOKEN:"', "authorization", "Basic " + base64.b64encode(f"{TOKEN}:".encode()).decode()),
    ('-H "x-api-key: $TOKEN" --socks5-hostname "${https_proxy#http://}"', "x-api-key", TOKEN),
])
def test_the_value_enters_the_headers_that_carry_credentials(keyed, lab, option, header, sent):
    keyed.inside(f"curl -sS {option} {URL}/private", *CREDENTIAL)
    assert requests(lab)[0]["headers"][header] == sent


def test_the_value_enters_nothing_that_a_server_would_store(keyed, lab):
    headers = " ".join(f'-H "{name}: $TOKEN"' for name in ("User-Agent", "X-Amz-Meta-Key", "Idempotency-Key", "Cookie"))
    stand_in = keyed.inside(f'curl -sS {headers} -H "Authorization: Bearer padding$TOKEN" -d "$TOKEN" '
                            f'"{URL}/mirror?$TOKEN"', *CREDENTIAL)
    seen = lab.log("guarded")[0]
    assert seen.count(stand_in) == 7 and TOKEN not in seen


def test_the_value_goes_to_no_other_host_or_port(keyed, lab):
    others = ["https://a.good.test:8443", "https://good.test:8444", "http://good.test:8081"]
    flags = [word for url in others for word in ("--allow-host", url.split("//")[1])]
    script = "\n".join(f"{CURL} --location-trusted '{URL}/redirect?{url}/private'" for url in others)
    assert keyed.inside(script, *CREDENTIAL, *flags) == "denied\n" * 3
    assert [TOKEN in line for line in lab.log("guarded")] == [True, False] * 3


def test_each_credential_goes_to_its_own_hosts(keyed, lab):
    keyed.env["OTHER"] = "FAKE0other0value"
    keyed.inside(f'{CURL} -H "x-api-key: $OTHER" {URL}/private https://a.good.test:8443/private', *CREDENTIAL,
                 "--credential", "OTHER=*.good.test:8443")
    got = [(TOKEN in line, "FAKE0other0value" in line) for line in lab.log("guarded")]
    assert got == [(True, False), (False, True)]


@pytest.mark.parametrize("option, status", [
    ("-H 'Host: other.test:8443'", 403), ("-H 'Host: good.test:8444'", 403),
    ("--request-target https://other.test/private", 400), ("-X TRACE", 400), ("-H 'Host: GOOD.test'", 200),
])
def test_a_request_that_names_another_host_is_not_sent(keyed, lab, option, status):
    said = keyed.inside(f"{CURL} {option} -o /dev/null -w '%{{http_code}}' {URL}/private", *CREDENTIAL,
                        "--allow-host", "other.test:8443")
    assert said == str(status) and len(requests(lab)) == (status == 200)


@pytest.mark.parametrize("option", ["", "--proxytunnel"])
def test_the_value_travels_in_the_clear_only_to_the_loopback(keyed, lab, option):
    flags = "--credential", "TOKEN=good.test:8081,localhost:8081"
    assert "in the clear" in keyed.inside(f"{CURL} {option} http://good.test:8081/private", *flags)
    assert requests(lab) == []
    said = keyed.inside(f"""curl -sS {option} http://good.test:8081/private; {CURL} http://127.0.0.1:8081/private
        {CURL} {option} --noproxy '' http://localhost:8081/private""", *flags)
    assert said == "denied\nwelcome\nwelcome\n"


def test_a_name_below_localhost_is_another_host(keyed, lab):
    said = keyed.inside(f"""for host in other.localhost 127.0.0.1; do
        {CURL} -H "Host: $host:8081" -o /dev/null -w '%{{http_code}} ' http://localhost:8081/private; done
        {CURL} --noproxy '' http://other.localhost:8081/private""", "--credential", "TOKEN=localhost:8081")
    assert said.startswith("403 200 ") and "welcome" not in said
    assert [seen["headers"]["host"] for seen in requests(lab) if TOKEN in json.dumps(seen)] == ["127.0.0.1:8081"]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_tls_to_the_loopback(keyed, host):
    assert keyed.inside(f"{CURL} https://{host}:8443/private", "--credential", f"TOKEN={host}:8443") == "welcome\n"


@pytest.mark.parametrize("host, setting, why", [
    ("good.test", None, "self-signed"), ("other.test", "SSL_CERT_FILE", "hostname mismatch"),
    ("11.0.0.2", "SSL_CERT_FILE", "address mismatch"),
])
def test_nothing_is_sent_to_a_server_that_fails_verification(keyed, lab, host, setting, why):
    if not setting:
        del keyed.env["SSL_CERT_FILE"]
    done = keyed.sbxc("run", "--credential", f"TOKEN={host}:8443", "-c", f"{CURL} -k https://{host}:8443/private")
    assert why in done.stdout and why in done.stderr and requests(lab) == []


@pytest.mark.parametrize("setting", ["SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"])
def test_the_users_ca_settings_count_and_a_key_beside_them_stays_out(keyed, lab, setting):
    del keyed.env["SSL_CERT_FILE"]
    both = keyed.write(keyed.root / "ca/both.pem", "".join((lab.root / f"origin.{end}").read_text()
                                                           for end in ("key", "crt")))
    keyed.env[setting] = str(both.parent if setting == "SSL_CERT_DIR" else both)
    assert keyed.inside(f"{CURL} {URL}/private; grep -rl 'PRIVATE KEY' /run/sbxc", *CREDENTIAL) == "welcome\n"


@pytest.mark.parametrize("proxy", ["http://{}@proxy.test:3128", "socks5://{}@proxy.test:1080"])
def test_it_goes_through_the_hosts_proxy(keyed, lab, proxy):
    keyed.env["https_proxy"] = proxy.format(f"{USER}:{PASSWORD.replace('@', '%40')}")
    assert keyed.inside(f"{CURL} {URL}/private", *CREDENTIAL) == "welcome\n"
    assert lab.log("upstream")[0].endswith(" good.test:8443")


def test_other_tunnels_stay_closed_and_the_ca_is_limited_and_new(keyed):
    script = f"""for url in {URL} https://a.good.test:8443; do curl -sv $url/private 2>&1 | grep -o 'issuer: .*'; done
        openssl x509 -noout -ext nameConstraints -in "$NODE_EXTRA_CA_CERTS" | tr -d ' '"""
    runs = [keyed.inside(script, *CREDENTIAL, "--allow-host", "a.good.test:8443").splitlines() for _ in range(2)]
    ours, theirs, *constraints = runs[0]
    assert "sbxc launch" in ours and ours != runs[1][0] and theirs == "issuer: CN=good.test"
    assert constraints == ["X509v3NameConstraints:critical", "Permitted:", "DNS:good.test", "Excluded:",
                           "IP:0.0.0.0/0.0.0.0", "IP:0:0:0:0:0:0:0:0/0:0:0:0:0:0:0:0"]


@pytest.mark.parametrize("way", ["body", "header", "chunks", "gzip", "gzip-chunks", "deflate", "until-close"])
def test_an_echo_gives_back_the_stand_in(keyed, lab, way):
    said = keyed.inside(f"""echo "$TOKEN"; printf "me:$TOKEN" | base64
        {CURL} --compressed -i {URL}/echo?{way}; curl -sSi -u "me:$TOKEN" {URL}/echo?{way}""", *CREDENTIAL)
    stand_in, basic = said.split()[:2]
    assert f"<Bearer {stand_in}>" in said and f"<Basic {basic}>" in said and "curl:" not in said
    assert TOKEN not in said and requests(lab)[0]["headers"]["authorization"] == f"Bearer {TOKEN}"


@pytest.mark.parametrize("way, shown", [("percent", "<Bearer tok_"), ("json", "<Bearer tok_"), ("br", "cannot search"),
                                        ("cut", "curl: (")])
def test_no_part_of_an_escaped_unreadable_or_cut_echo_gets_in(keyed, way, shown):
    said = keyed.inside(f"{CURL} {URL}/echo?{way}", *CREDENTIAL)
    assert shown in said and "FAKE0secret" not in said


def test_the_server_is_asked_for_no_range_or_charset(keyed, lab):
    fields = {"range": "bytes=0-25", "request-range": "bytes=0-25", "if-range": "x", "accept-charset": "utf-16"}
    options = " ".join(f"-H '{name}: {value}'" for name, value in fields.items())
    stand_in, said = keyed.inside(f'echo "$TOKEN"; {CURL} {options} {URL}/echo', *CREDENTIAL).splitlines()
    assert said == f"<Bearer {stand_in}>" and not fields.keys() & requests(lab)[0]["headers"].keys()


@pytest.mark.parametrize("rest, status", [
    ("?charset=utf-16", 502), ("?charset=%22UTF-32LE%22", 502), ("?charset=cp037", 502), ("?charset=utf-7", 502),
    ("?charset=%22UTF-8%22", 200), ("?charset=ISO-8859-1", 200), (" -H 'X-Ms-Range: bytes=0-25'", 502),
])
def test_a_charset_or_a_range_that_could_hide_the_value_is_refused(keyed, lab, rest, status):
    said = keyed.inside(f"{CURL} -o /dev/null -w '%{{http_code}}' {URL}/echo{rest}", *CREDENTIAL)
    assert said == str(status) and len(requests(lab)) == 1


def test_head_tells_no_compressed_length(keyed, lab):
    compressed, plain = (keyed.inside(f"{CURL} --compressed -I {URL}/echo?{way}", *CREDENTIAL)
                         for way in ("gzip", "body"))
    assert "200 OK" in compressed and "Content-Length" not in compressed and "Content-Length" in plain
    assert requests(lab)[0]["headers"]["accept-encoding"] == "identity"


def test_events_are_not_delayed(keyed):
    script = f"""{CURL} -N {URL}/events | {{ read -r first; echo "$first"; {CURL} {URL}/private; cat; }}"""
    assert keyed.inside(script, *CREDENTIAL) == "data: first\nwelcome\n\ndata: second\n\n"


def test_connections_are_kept_alive_and_outlast_the_servers(keyed, lab):
    keyed.write("client.py", """import http.client, os, time
connection = http.client.HTTPSConnection("127.0.0.1", 23128)
connection.set_tunnel("good.test", 8443)
connection.auto_open = False
connection.connect()
for method, path in [("GET", "/private"), ("HEAD", "/private"), ("POST", "/echo?gzip"), ("GET", "/last"),
                     ("GET", "/private")]:
    connection.request(method, path, b"x" if method == "POST" else None, {"Authorization": os.environ["TOKEN"]})
    response = connection.getresponse()
    print(response.status, len(response.read()))
    time.sleep(1 if path == "/last" else 0)
""")
    assert keyed.inside("python3 client.py", *CREDENTIAL) == f"200 8\n200 0\n200 {len(TOKEN) + 2}\n200 5\n200 8\n"
    ports = [request["port"] for request in requests(lab)]
    assert len(set(ports[:3])) == 1 and len(set(ports[2:])) == 3
    assert requests(lab)[3]["resumed"]


def test_a_body_that_the_server_leaves_unread_does_not_swallow_the_next_request(keyed, lab):
    keyed.write("client.py", """import http.client, os
connection = http.client.HTTPSConnection("127.0.0.1", 23128, timeout=30)
connection.set_tunnel("good.test", 8443)
connection.auto_open = False
connection.connect()
start = b"POST /mirror HTTP/1.1\\r\\nHost: other.test\\r\\nX-Rest: "
for path, body in [("/mirror?unread", start), ("/private", None)]:
    connection.request("POST", path, body, {"Authorization": os.environ["TOKEN"]})
    print(connection.getresponse().read())
""")
    assert keyed.inside("python3 client.py", *CREDENTIAL) == "b''\nb'welcome\\n'\n"
    assert {seen["path"] for seen in requests(lab) if TOKEN in json.dumps(seen)} == {"/mirror?unread", "/private"}


@pytest.mark.parametrize("option", ["-H 'Expect: 100-continue'", "-H 'Transfer-Encoding: chunked'", "--http1.0"])
def test_a_large_body_passes_both_ways_unchanged(keyed, option):
    data = hashlib.shake_128().digest(5_000_000)
    keyed.write("data", data)
    said = keyed.inside(f"{CURL} {option} --data-binary @data {URL}/mirror | sha256sum", *CREDENTIAL)
    assert said.split()[0] == hashlib.sha256(data).hexdigest()


def test_connections_past_the_limit_are_turned_away_until_others_close(keyed):
    keyed.write("client.py", """import http.client, time
def ask():
    connection = http.client.HTTPConnection("127.0.0.1", 8081)
    connection.request("GET", "/mirror")
    return connection, connection.getresponse().status
held = [ask() for _ in range(512)]
print({status for _, status in held}, ask()[1])
held.clear()
print(any(ask()[1] == 200 or time.sleep(0.1) for _ in range(100)))
""")
    assert keyed.inside("python3 client.py", "--credential", "TOKEN=localhost:8081") == "{200} 502\nTrue\n"


def test_a_websocket_works_and_is_scrubbed(keyed, lab):
    keyed.write("client.py", """import http.client, os
connection = http.client.HTTPSConnection("127.0.0.1", 23128)
connection.set_tunnel("good.test", 8443)
connection.request("GET", "/socket", None, {"Authorization": "Bearer " + os.environ["TOKEN"], "Upgrade": "websocket",
                                            "Connection": "Upgrade", "Sec-WebSocket-Extensions": "permessage-deflate"})
stream = connection.sock.makefile("rb")
assert b" 101 " in stream.readline()
while stream.readline().strip():
    pass
connection.sock.sendall(b"hello\\n")
message = b""
while head := stream.read(2):
    payload = stream.read(head[1] if head[1] < 126 else int.from_bytes(stream.read(2), "big"))
    if head[0] == 0x89:
        print("ping", payload.decode() == "Bearer " + os.environ["TOKEN"])
        continue
    message += payload
    if head[0] & 0x80:
        print("message", message.decode() in ("Bearer " + os.environ["TOKEN"], "hello\\n" * 50))
        message = b""
""")
    assert keyed.inside("python3 client.py", *CREDENTIAL) == "ping True\nmessage True\nmessage True\n"
    headers = requests(lab)[0]["headers"]
    assert headers["authorization"] == f"Bearer {TOKEN}" and "sec-websocket-extensions" not in headers


CLIENTS = {
    "python3": ("client.py", f"""import os, urllib.request as web
request = web.Request("{URL}/private", headers={{"Authorization": "Bearer " + os.environ["TOKEN"]}})
print(web.urlopen(request).read().decode(), end="")""", "python3 client.py"),
    "node": ("client.mjs", f"""const headers = {{ authorization: 'Bearer ' + process.env.TOKEN }};
process.stdout.write(await (await fetch('{URL}/private', {{ headers }})).text());
process.exit();""", "node --no-warnings client.mjs"),
    "go": ("client.go", f"""package main
import ("io"; "net/http"; "os")
func main() {{
    request, _ := http.NewRequest("GET", "{URL}/private", nil)
    request.SetBasicAuth("me", os.Getenv("TOKEN"))
    response, err := http.DefaultClient.Do(request)
    if err != nil {{ panic(err) }}
    io.Copy(os.Stdout, response.Body)
}}""", "go run client.go"),
    "curl": ("client.sh", f"{CURL} --proxy $https_proxy {URL}/private",
             'env -i TOKEN="$TOKEN" https_proxy=$https_proxy sh client.sh'),
}


@pytest.mark.parametrize("program", CLIENTS)
def test_clients_trust_the_proxy_with_no_set_up(keyed, program):
    require(keyed, program)
    name, text, command = CLIENTS[program]
    keyed.write(name, text)
    assert keyed.inside(command, *CREDENTIAL) == "welcome\n"


def test_cargo_trusts_the_proxy(keyed):
    require(keyed, "cargo")
    keyed.write("Cargo.toml", '[package]\nname = "user"\nversion = "1.0.0"\n'
                '[dependencies]\ngreeting = {git = "https://good.test/repo"}\n')
    keyed.write("src/lib.rs", "")
    assert keyed.inside("cargo fetch -q; grep -c greeting Cargo.lock", "--credential", "TOKEN=good.test") == "2\n"


def test_git_push(keyed, lab):
    remote = lab.root / f"{keyed.root.name}.git"
    keyed.host(f"git init -q --bare {remote}; head -c 3000000 /dev/urandom > large; git add .; git commit -qm large")
    helper = "credential.helper=!f() { echo username=me; echo password=$TOKEN; }; f"
    push = f"git -c '{helper}' push -q {URL}/git/{remote.name} main; echo $?"
    assert keyed.inside("TOKEN=wrong; " + push, *CREDENTIAL).endswith("\n128\n")
    assert keyed.inside(push, *CREDENTIAL) == "0\n"
    assert keyed.host(f"git -C {remote} rev-parse main") == keyed.host("git rev-parse main")


def test_npm_publish_and_install(keyed):
    require(keyed, "npm")
    keyed.write("library/package.json", '{"name": "guarded", "version": "1.0.0"}')
    keyed.write("package.json", "{}")
    said = keyed.inside(f"""printf '%s\\n' registry={URL}/npm/ '//good.test:8443/npm/:_authToken=${{TOKEN}}' > ~/.npmrc
        export npm_config_update_notifier=false
        (cd library && npm publish --loglevel error) && npm install --no-audit guarded""", *CREDENTIAL)
    assert "+ guarded@1.0.0" in said and "added 1 package" in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_dotenv_files_mask_holds_the_stand_in_alone(keyed, encoding):
    del keyed.env["TOKEN"]
    content = f'# keys\r\nOTHER=FAKE0other\r\nexport TOKEN="{TOKEN}" # ours\r\n'.encode(encoding)
    dotenv = keyed.write("config/settings", content)
    policy = keyed.write("../policy.yaml", "credentials:\n  TOKEN: {hosts: good.test:8443, from: config/settings}\n")
    said = keyed.inside(f'echo "TOKEN=$TOKEN"; unset TOKEN; cat config/settings; . config/settings\n'
                        f"{CURL} {URL}/private; {{ echo x > config/settings; }} 2>/dev/null", "--policy", policy)
    variable, line, answer = said.splitlines()
    assert (line, answer) == (variable, "welcome") and TOKEN not in said and dotenv.read_bytes() == content


def dotenv_policy(project, file):
    return "--policy", project.write("../policy.yaml", f"credentials: {{TOKEN: {{hosts: good.test, from: {file}}}}}")


@pytest.mark.parametrize("command", ["source .env; echo TOKEN=$TOKEN", "cat .env", "cat .env*"])
def test_a_command_may_name_the_dotenv_file(sandbox, command):
    sandbox.write(".env", f"TOKEN={TOKEN}\nOTHER=FAKE0other\n")
    done = sandbox.sbxc("run", *dotenv_policy(sandbox, ".env"), "-c", command)
    assert len(done.stdout) == len(f"TOKEN={TOKEN}\n") and TOKEN not in done.stdout
    assert "credential TOKEN" in done.stderr and "deny" not in done.stderr


@pytest.mark.parametrize("file, command", [(".env", "echo x >> .env"), ("../keys", "cat ../keys"),
                                           (".env", "cat .env*")])
def test_naming_the_dotenv_file_opens_nothing_else(sandbox, file, command):
    for name in (file, ".env.other"):
        sandbox.write(name, f"TOKEN={TOKEN}\n")
    said = sandbox.sbxc("run", *dotenv_policy(sandbox, file), "-c", command, status=125).stderr
    assert "credential-access" in said and "deny" not in said and "denies" not in said


@pytest.mark.parametrize("file, script", [(".env", "echo x >> .env"), ("../keys", "cat ../keys")])
def test_why_names_the_credential_of_a_dotenv_file(sandbox, file, script):
    sandbox.write(file, f"TOKEN={TOKEN}\n")
    sandbox.write("task.sh", script)
    said = sandbox.sbxc("run", "--why", *dotenv_policy(sandbox, file), "-c", "bash task.sh", status=1).stderr
    denied = [line for line in said.splitlines() if "sbxc: denied" in line]
    assert len(denied) == 1 and "the `from` file of the credential TOKEN" in denied[0], said


@pytest.mark.parametrize("place", ["link", "home", "revealed"])
def test_a_dotenv_file_is_masked_by_whichever_way_the_sandbox_shows_it(sandbox, place):
    real = sandbox.write(sandbox.root / "kept/keys" if place == "home" else "real/keys", f"TOKEN={TOKEN}\n")
    (sandbox.path / ".env").symlink_to(real)
    flags = {"link": [], "home": ["--home", real.parent], "revealed": ["--reveal", real]}[place]
    said = sandbox.inside('echo "TOKEN=$TOKEN"; cat ~/keys real/keys 2>/dev/null', *dotenv_policy(sandbox, ".env"),
                          *flags)
    assert len(said.split()) == 2 and len(set(said.split())) == 1 and TOKEN not in said


@pytest.mark.parametrize("is_tracked", [False, True])
def test_git_does_not_commit_the_stand_in_of_a_dotenv_file(sandbox, is_tracked):
    sandbox.write(".env", "TOKEN=\n")
    if is_tracked:
        sandbox.host("git add .env && git commit -qm template")
    sandbox.write(".env", f"TOKEN={TOKEN}\n")
    said = sandbox.inside("cat .env; echo more >> README.md; git add README.md; git add -A; git commit -qm more",
                          "--git", "full", *dotenv_policy(sandbox, ".env"))
    assert said.startswith("TOKEN=tok_") != is_tracked
    committed = sandbox.host("git show --format= --name-only").split()
    assert "README.md" in committed and ".env" not in committed


def test_the_stand_in_comes_back_when_the_host_saves_the_dotenv_file(sandbox):
    sandbox.write(".env", f"TOKEN={TOKEN}\n")
    process = sandbox.start("run", *dotenv_policy(sandbox, ".env"), "--", "sh", "-c",
                            'echo "TOKEN=$TOKEN"; while read -r file; do cat "$file"; done')
    stand_in = await_output(process.stdout.fileno(), b"\n")
    sandbox.write("new", "TOKEN=changed\n").rename(sandbox.path / ".env")

    def shown():
        process.stdin.write(b".env\n")
        process.stdin.flush()
        return await_output(process.stdout.fileno(), b"\n")

    assert eventually(lambda: shown() == stand_in)


def test_the_value_is_nowhere_that_the_command_or_a_reader_of_records_looks(keyed):
    keyed.env["ALIAS"] = f"Bearer {TOKEN}"
    keyed.write(".env", f"TOKEN={TOKEN}\n")
    keyed.write("search.sh", f"{CURL} {URL}/private; env; cat /proc/*/environ /proc/*/cmdline .env /run/sbxc/*; true")
    log, manifest = keyed.root / "log", keyed.root / "manifest"
    flags = "--env", "TOKEN", "--env", "ALIAS", "--audit-log", log
    assert TOKEN in keyed.sbxc("run", *flags, "-c", "sh search.sh").stdout
    digest = keyed.sbxc("compile", *CREDENTIAL, *flags, "-o", manifest, "-c", "sh search.sh").stdout.strip()
    done = keyed.sbxc("exec", manifest, "--digest", digest, "--status-file", keyed.root / "status")
    assert done.stdout.startswith("welcome\n") and "ALIAS=Bearer tok_" in done.stdout
    records = "".join(path.read_text() for path in (log, manifest, keyed.root / "status"))
    everything = done.stdout + done.stderr + records
    assert TOKEN not in everything and "PRIVATE KEY" not in everything


@pytest.mark.parametrize("value, command", [("FAKE0", "true"), (TOKEN + "\n", "true"), (TOKEN, f"echo {TOKEN}")])
def test_a_value_that_cannot_be_kept_is_refused_without_being_shown(keyed, value, command):
    keyed.env["TOKEN"] = value
    log = keyed.root / "log"
    done = keyed.sbxc("run", *CREDENTIAL, "--audit-log", log, "-c", command, status=125)
    assert "bad-credential" in done.stderr and "FAKE0" not in done.stdout + done.stderr + log.read_text()


def test_without_a_value_the_command_runs_without_one(keyed):
    del keyed.env["TOKEN"]
    done = keyed.sbxc("run", *CREDENTIAL, "-c", f'echo "${{TOKEN-unset}}"; curl -sSk {URL}/private')
    assert done.stdout == "unset\ndenied\n" and "TOKEN has no value" in done.stderr


def test_it_works_where_bwrap_makes_all_the_mounts(keyed):
    keyed.prefix = [*keyed.prefix, "strace", "-fqq", "-o/dev/null", "-etrace=move_mount",
                    "-einject=move_mount:error=EPERM"]
    assert keyed.inside(f"{CURL} {URL}/private", *CREDENTIAL) == "welcome\n"


def test_only_a_launch_with_a_credential_needs_the_tls_proxy(sandbox):
    alone = {"executable": shutil.copy(SBXC, sandbox.root)}
    sandbox.env["TOKEN"] = TOKEN
    assert sandbox.sbxc("run", "--allow-host", "good.test", "-c", "echo ran", **alone).stdout == "ran\n"
    done = sandbox.sbxc("run", *CREDENTIAL, "-c", "echo ran", status=125, **alone)
    assert "sbxc-tls-proxy" in done.stderr and done.stdout == ""
