# Quotes, final backslashes and empty arguments come through.
argv: ['C:\Windows\System32\findstr.exe', 'say "x"', 'C:\work\app\a b\', '', '*.txt']
scan: ../mxc-windows.scan.json
target: mxc
