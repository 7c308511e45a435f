# With the UI locked, PowerShell would die without a word.
command: Get-ChildItem
shell: 'C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe'
scan: ../mxc-windows.scan.json
target: mxc
