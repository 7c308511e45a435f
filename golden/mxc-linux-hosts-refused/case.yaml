# Executors take a list of hosts and filter nothing.
command: make
flags: [--allow-host, example.com]
scan: ../mxc-linux.scan.json
target: mxc
