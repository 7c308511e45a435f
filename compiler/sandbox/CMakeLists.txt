sbxc_library(sandbox base)
