sbxc_library(scan sandbox base)
