# Git Bash, verbatim and UNC paths in any case each get one spelling.
command: make
flags: [--read, /d/sdk, --write, '\\?\d:\out', --read, '//files/team/specs/']
scan: ../mxc-windows.scan.json
target: mxc
