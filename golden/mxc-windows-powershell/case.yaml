# PowerShell starts once the policy loosens the UI.
command: Get-ChildItem
shell: 'C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe'
scan: ../mxc-windows.scan.json
policy: [policy.yaml]
target: mxc
