"""The key of a launch's CA stays in the proxy's memory. The test takes it from there, and looks for it elsewhere."""

import base64
import os
import re
import struct
import subprocess
from pathlib import Path

from guarded_origin import TOKEN
from network_fixture import proxy_of
from project import await_output, process_tree
from test_proxy_process import writable_memory

# Every call by which bytes can leave a process, for a file, a pipe or a socket.
TRACE = ["strace", "-fqq", "-xx", "-s", "16000000", "-e",
         "trace=write,writev,pwrite64,pwritev,pwritev2,vmsplice,sendto,sendmsg,sendmmsg,execve"]
SCRIPT = """curl -sS -m 30 -H "Authorization: Bearer $TOKEN" https://good.test:8443/private
openssl x509 -noout -pubkey -in "$NODE_EXTRA_CA_CERTS" >public.pem
{ env; find /run /tmp ~ /etc/ssl/certs -type f -exec cat {} +; } >/tmp/seen 2>&1; cp /tmp/seen seen
echo waiting; read -r _
"""


def openssl(*arguments, text=b""):
    return subprocess.run(["openssl", *arguments], input=text, capture_output=True).stdout


def key_in_der(scalar):
    """SEC 1's ECPrivateKey on the curve P-256."""
    return bytes.fromhex("30310201010420") + scalar + bytes.fromhex("a00a06082a8648ce3d030107")


def key_in_memory(pid, public_key):
    """Tries each BIGNUM of 256 bits: a pointer to its digits, and how many of those it uses and has room for."""
    with open(f"/proc/{pid}/mem", "rb", 0) as memory:
        for part in writable_memory(pid):
            for found in re.finditer(rb"(?s)(?=(.{6}\0\0)\x04\0\0\0[\x04-\x10]\0{7})", part):
                try:
                    scalar = os.pread(memory.fileno(), 32, *struct.unpack("<Q", found[1]))[::-1]
                except OSError:
                    continue
                if openssl("ec", "-inform", "DER", "-pubout", text=key_in_der(scalar)) == public_key:
                    return scalar
    return None


def holds(data, secret):
    """As it is, as OpenSSL keeps it, in hex, or in base64 at any offset and with line breaks."""
    texts = [secret.hex().encode(), secret.hex().upper().encode(),
             *(base64.b64encode(secret[start:start + 30]) for start in range(3))]
    joined = data.translate(None, b"\r\n: ")
    return secret in data or secret[::-1] in data or any(text in joined for text in texts)


def test_the_key_reaches_neither_the_disk_nor_the_sandbox(net, lab):
    net.env.update(TOKEN=TOKEN, SSL_CERT_FILE=str(lab.root / "origin.crt"))
    # Only the root of the lab's namespace may read the proxy's memory.
    net.prefix = [*net.prefix[:net.prefix.index("unshare")], *TRACE, "-o", net.root / "trace"]
    net.write("task.sh", SCRIPT)
    process = net.start("run", "--credential", "TOKEN=good.test:8443", "-c", "sh task.sh")
    assert b"welcome" in await_output(process.stdout.fileno(), b"waiting\n", 60)
    names = {pid: Path(f"/proc/{pid}/comm").read_text() for pid in process_tree(process.pid)}
    [proxy] = [pid for pid, name in names.items() if name == "sbxc-proxy\n"]
    public_key = (net.path / "public.pem").read_bytes()
    key = key_in_memory(proxy, public_key)
    assert key and all(holds(openssl("ec", "-inform", "DER", form, text=key_in_der(key)), key)
                       for form in ("-outform=PEM", "-outform=DER"))

    assert not [name for pid, name in names.items()
                if pid != proxy and any(holds(part, key) for part in writable_memory(pid))]
    assert not re.search(r" rw.s ", Path(f"/proc/{proxy}/maps").read_text())  # no file is mapped for writing
    process.communicate(b"\n", timeout=60)
    assert process.returncode == 0
    strings = re.findall(r'"([\\x0-9a-f]+)"', (net.root / "trace").read_text())
    written = bytes.fromhex("".join(strings).replace("\\x", ""))
    point = openssl("pkey", "-pubin", "-outform", "DER", text=public_key)[-32:]
    for data in (written, (net.path / "seen").read_bytes()):
        assert holds(data, point) and not holds(data, key)


def test_the_proxy_that_holds_the_key_dumps_no_core(sandbox):
    """The kernel gives the files in /proc of such a process to root."""
    sandbox.env["TOKEN"] = TOKEN
    sandbox.write("task.sh", "echo waiting; read -r _\n")
    options = sandbox.as_ordinary_user()
    process = sandbox.start("run", "--credential", "TOKEN=example.com", "-c", "sh task.sh", **options)
    await_output(process.stdout.fileno(), b"waiting\n")
    assert os.stat(f"/proc/{process.pid}/mem").st_uid != 0 and os.stat(f"/proc/{proxy_of(process)}/mem").st_uid == 0
