# It gains privilege.
command: sudo make install
scan: ../bwrap.scan.json
