sbxc_library(launch target guard scan records snapshot review)
