sbxc_library(judge analysis sandbox)
