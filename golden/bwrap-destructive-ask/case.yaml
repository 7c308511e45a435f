# What a sandbox cannot protect is asked about.
command: git reset --hard
scan: ../bwrap.scan.json
