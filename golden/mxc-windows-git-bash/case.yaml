# The baseline: least privilege, a locked UI and no ACL edits. The text is quoted for CommandLineToArgvW.
command: npm test -- --grep "a b"
scan: ../mxc-windows.scan.json
target: mxc
