# A git command that writes opens the repository, but not its hooks or config.
command: git commit -am wip
scan: ../bwrap.scan.json
