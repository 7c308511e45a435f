sbxc_library(manifest sandbox)
