version: 1
profile: workspace
review: balanced
git: full
filesystem:
  read: [~/sdk]
  write: [../out]
  protect: [docs/spec.md]
  deny: [var/users.db]
  reveal: [tests/dev.key]
  home: ~/sandbox-home
network:
  hosts: ["*.example.com"]
  ports: [5432]
environment:
  inherit: minimal
  pass: [DEPLOY_TOKEN]
  set: {STAGE: test}
commands: {allow: [git push], ask: [make deploy], block: [terraform apply]}
limits: {timeout: 5m, file_size: 1G}
pin: [server.js]
require: [syscall-filter]
waive: [resource-limits]
