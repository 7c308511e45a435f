# Listed hosts settle the need for the network, so nothing is asked.
command: curl https://api.example.com/v1
policy: [policy.yaml]
scan: ../bwrap.scan.json
