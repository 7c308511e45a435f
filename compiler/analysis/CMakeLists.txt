sbxc_library(analysis base)
