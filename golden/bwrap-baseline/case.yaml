# With no policy: the workspace, less its secret, and git read-only.
command: make test
scan: ../bwrap.scan.json
