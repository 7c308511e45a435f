# Only a policy allows the tier that edits ACLs.
command: make
mxc_version: "1.0"
scan: ../mxc-windows.scan.json
policy: [policy.yaml]
target: mxc
