# An MCP server: the project read-only, its one executable, no network, and pins as a gap.
argv: [node, server.js]
flags: [--profile, mcp]
target: mxc
