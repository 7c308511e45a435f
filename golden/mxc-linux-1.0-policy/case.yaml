# The 1.0 form, with grants, a protected directory, variables and a timeout.
command: make test
flags: [--read, /opt/sdk, --protect, docs, --env, CI=1, --env, DEPLOY_TOKEN, --timeout, "90"]
mxc_version: "1.0"
scan: ../mxc-linux.scan.json
target: mxc
