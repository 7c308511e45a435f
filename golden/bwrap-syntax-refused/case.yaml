# It cannot be parsed whole.
command: echo "unclosed
scan: ../bwrap.scan.json
