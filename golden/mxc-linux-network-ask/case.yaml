# MXC has nothing between no network and the host's, so a download asks for that.
command: curl -O https://example.com/data.json
scan: ../mxc-linux.scan.json
target: mxc
