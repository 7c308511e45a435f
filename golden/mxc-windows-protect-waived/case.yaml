# Waived, the same shortfall is a listed gap.
command: make
flags: [--protect, docs, --waive, protected-paths]
scan: ../mxc-windows.scan.json
target: mxc
