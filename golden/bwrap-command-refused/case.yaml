# The policy blocks it by its first words.
command: cd infra && terraform apply
policy: [policy.yaml]
scan: ../bwrap.scan.json
