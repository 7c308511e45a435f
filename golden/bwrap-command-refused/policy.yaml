version: 1
commands:
  block: [terraform apply]
