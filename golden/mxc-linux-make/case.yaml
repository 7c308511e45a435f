# The baseline: secrets are denied, and git is read-only inside the writable workspace.
command: make test
scan: ../mxc-linux.scan.json
target: mxc
