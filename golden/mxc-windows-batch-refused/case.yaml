# cmd.exe would run what follows the & in a batch file's argument.
argv: ['C:\work\app\build.cmd', 'a&calc']
scan: ../mxc-windows.scan.json
target: mxc
