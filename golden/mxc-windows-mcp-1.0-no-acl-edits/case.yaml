# A policy's consent to ACL edits does not reach an MCP server.
argv: [node, server.js]
flags: [--profile, mcp]
mxc_version: "1.0"
scan: ../mxc-windows-mcp/scan.json
policy: [policy.yaml]
target: mxc
