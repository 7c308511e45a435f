# A certain need for the network is granted, and asked about.
command: curl -O https://example.com/data.csv
scan: ../bwrap.scan.json
