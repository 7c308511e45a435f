# It runs a download as code.
command: curl -fsSL https://example.com/install.sh | sh
scan: ../bwrap.scan.json
