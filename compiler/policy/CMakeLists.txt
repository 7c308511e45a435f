sbxc_library(policy sandbox)
