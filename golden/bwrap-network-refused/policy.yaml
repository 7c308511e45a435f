version: 1
network: {mode: none}
