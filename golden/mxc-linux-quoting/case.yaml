# Arguments are quoted for the sh that lxc-exec starts.
argv: [printf, "%s\n", "it's", "$(id)", "two\nlines", ""]
scan: ../mxc-linux.scan.json
target: mxc
