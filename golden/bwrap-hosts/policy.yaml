version: 1
network:
  hosts: ["*.example.com"]
  ports: [5432]
environment:
  pass: [API_TOKEN]
