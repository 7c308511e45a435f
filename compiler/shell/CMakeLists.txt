sbxc_library(shell base)
