# It needs what the policy forbids.
command: curl https://example.com/
policy: [policy.yaml]
scan: ../bwrap.scan.json
