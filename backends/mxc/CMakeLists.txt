sbxc_library(mxc host manifest sandbox base)
