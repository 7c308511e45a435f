sbxc_library(mxc host scan manifest sandbox base)
