sbxc_library(host sandbox)
