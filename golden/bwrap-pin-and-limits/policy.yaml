version: 1
profile: readonly
pin: [server.js]
limits: {timeout: 5m, memory: 512M, processes: 64}
