# Grants are followed through links, searched for secrets, and narrowed by the deeper rule.
command: make
policy: [policy.yaml]
scan: ../bwrap.scan.json
