# A pin and limits come under the digest, and their guarantees are required.
argv: [node, server.js]
policy: [policy.yaml]
scan: ../bwrap.scan.json
