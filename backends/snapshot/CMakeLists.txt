sbxc_library(snapshot records host sandbox)
