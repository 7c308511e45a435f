# A named file outside is granted alone, and asked about.
command: wc -l ~/notes.txt
scan: ../bwrap.scan.json
