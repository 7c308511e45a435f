"""What must be the same as on Linux."""

import re

import pytest

from wine import BUILD, SOURCE

UNIT_FOLDERS = sorted({source.relative_to(SOURCE / "tests/unit").parts[0]
                       for pattern in ("*/*.cpp", "*/windows/*.cpp")
                       for source in SOURCE.glob(f"tests/unit/{pattern}")})


@pytest.mark.parametrize("folder", UNIT_FOLDERS)
def test_unit_tests_pass(machine, folder):
    assert "All tests passed" in machine.run(BUILD / f"unit-{folder}.exe").stdout


def test_goldens_have_the_same_bytes(machine):
    done = machine.sbxc("golden", SOURCE / "golden")
    assert str(len(list(SOURCE.glob("golden/*/case.yaml")))) in re.findall(r"\d+", done.stdout + done.stderr)


def test_it_needs_no_library_but_those_of_windows():
    imported = re.findall(rb"[\w+-]+\.dll\0", (BUILD / "sbxc.exe").read_bytes().lower())
    assert b"kernel32.dll\0" in imported
    assert not [name for name in imported if name.startswith((b"libstdc++", b"libwinpthread", b"libgcc_s_seh"))]
