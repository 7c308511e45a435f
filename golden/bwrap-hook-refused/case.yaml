# It writes a protected path.
command: cp check.sh .git/hooks/pre-commit
scan: ../bwrap.scan.json
