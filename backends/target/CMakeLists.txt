sbxc_library(target bwrap mxc manifest)
