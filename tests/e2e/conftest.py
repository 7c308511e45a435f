"""Fixtures for tests that drive the built program. SBXC names it; the default is build/sbxc."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from network_fixture import ENVIRONMENT, Lab
from terminals import Terminal
from project import SOURCE, Project


def pytest_configure():
    # A background job and nohup start with these ignored, which every child would inherit.
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def unavailable(reason):
    """Skips on a user's machine. CI must run everything."""
    if os.environ.get("CI"):
        pytest.fail(f"CI may not skip: {reason}")
    pytest.skip(reason)


def require_version(program, *least):
    """For the few tests that need a newer program than Debian 12's."""
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    if tuple(map(int, re.findall(r"\d+", said))) < least:
        unavailable(f"needs {program} {'.'.join(map(str, least))} or later")


@pytest.fixture
def project():
    made = Project()
    yield made
    made.close()


@pytest.fixture(scope="session")
def bwrap_works():
    trial = "bwrap --unshare-all --ro-bind / / --proc /proc true"
    return subprocess.run(trial, shell=True, capture_output=True).returncode == 0


@pytest.fixture
def sandbox(project, bwrap_works):
    """A project on a host that can run real sandboxes."""
    if not bwrap_works:
        unavailable("this host cannot run bwrap; `sbxc probe` says why")
    return project


@pytest.fixture
def debian_bwrap():
    path = Path(os.environ.get("SBXC_TEST_TOOLS", SOURCE / "build/tools")) / "bwrap-0.8.0/bwrap"
    if not path.exists():
        unavailable("bwrap 0.8.0 is missing: run tests/tools/install-bwrap")
    return path


@pytest.fixture(scope="session")
def conda():
    """The directory of a current git, Node 22 and GnuPG."""
    programs = Path(os.environ.get("SBXC_TEST_TOOLS", SOURCE / "build/tools")).resolve() / "conda/bin"
    if not (programs / "git").exists():
        unavailable("tests/tools/install-conda has not been run")
    return programs


@pytest.fixture(scope="session")
def lab():
    trial = "unshare --map-root-user --net ip link add near type veth peer name far"
    if subprocess.run(trial, shell=True, env=ENVIRONMENT, capture_output=True).returncode != 0:
        unavailable("this host cannot make network namespaces")
    made = Lab()
    yield made
    made.close()


@pytest.fixture
def net(sandbox, lab):
    """A sandbox whose host is the lab's."""
    return lab.admit(sandbox)


@pytest.fixture
def terminal():
    made = Terminal()
    yield made
    os.close(made.slave)
    os.close(made.master)
