# A lasting directory stands in for the home.
command: make
flags: [--home, ~/sandbox-home, --git, none, --reveal, .env]
scan: ../bwrap.scan.json
