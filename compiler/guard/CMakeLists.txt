sbxc_library(guard sandbox)
