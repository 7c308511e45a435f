# In the 0.7 form, the network takes a capability.
command: npm install
flags: [--network, host]
scan: ../mxc-windows.scan.json
target: mxc
