# A toolchain is shown without its credentials, and its cache while there is no network.
command: cargo test
