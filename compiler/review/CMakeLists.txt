sbxc_library(review manifest scan sandbox)
