# cmd.exe takes its text as typed, between one pair of quotes.
command: echo "a & b" && dir
shell: 'C:\Windows\System32\cmd.exe'
scan: ../mxc-windows.scan.json
target: mxc
