# A linked worktree needs its repository's git directory, which lies outside it.
command: git status
