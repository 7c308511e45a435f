# Nothing in a writable tree can be read-only on Windows.
command: make
flags: [--protect, docs]
scan: ../mxc-windows.scan.json
target: mxc
