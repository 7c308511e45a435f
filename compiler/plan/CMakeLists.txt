sbxc_library(plan guard judge scan manifest)
