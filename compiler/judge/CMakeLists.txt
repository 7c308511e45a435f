sbxc_library(judge analysis scan sandbox)
