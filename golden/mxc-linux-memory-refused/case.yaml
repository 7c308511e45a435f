# A limit that the user set is required, and MXC has none but the timeout.
command: make
flags: [--memory, 1G]
scan: ../mxc-linux.scan.json
target: mxc
