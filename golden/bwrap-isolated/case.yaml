# The profile shows no workspace.
command: python3 -c "print(6 * 7)"
flags: [--profile, isolated]
scan: ../bwrap.scan.json
