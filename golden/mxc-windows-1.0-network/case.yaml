# The 1.0 form spells the network differently.
command: npm install
flags: [--network, host, --timeout, "300"]
mxc_version: "1.0"
scan: ../mxc-windows.scan.json
target: mxc
