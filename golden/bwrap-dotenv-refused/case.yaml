# It reads a secret that exists.
command: cat .env
scan: ../bwrap.scan.json
