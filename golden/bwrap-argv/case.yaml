# An argv is launched as it is, with no shell.
argv: [printf, "%s\n", "$HOME", "a b", "--bind"]
cwd: docs
scan: ../bwrap.scan.json
