sbxc_library(review manifest sandbox)
