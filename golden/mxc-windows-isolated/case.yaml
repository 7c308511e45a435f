# With no workspace and no private home, the command starts in System32.
command: make
flags: [--profile, isolated]
scan: ../mxc-windows.scan.json
target: mxc
