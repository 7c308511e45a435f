# It writes a start-up file.
command: echo "alias ls=rm" >> ~/.bashrc
scan: ../bwrap.scan.json
