version: 1
filesystem:
  read: [~/sdk]
  write: [../out]
  protect: [docs/spec.md]
  deny: [var/users.db]
