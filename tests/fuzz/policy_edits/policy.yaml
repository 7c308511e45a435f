# rules
filesystem:
  read:
    - ~/sdk  # why
  deny: ["*.db"]
tasks:
  test: {run: make test}
