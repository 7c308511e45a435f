sbxc_library(bwrap host manifest)
