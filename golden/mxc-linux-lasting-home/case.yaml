# MXC cannot show a directory under another name: HOME leads to it instead.
command: make
flags: [--home, /home/dev/cache]
scan: ../mxc-linux.scan.json
target: mxc
