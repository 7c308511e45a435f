# Package managers. `network` is for what cannot work without it, `may-network` for what a warm cache spares.
npm:
  shared:
    --prefix: unknown
    --registry: endpoint
    --offline: no-network
    -w --workspace --cache --loglevel --tag --omit --include --userconfig: text
  commands:
    install i in add ci clean-install install-test it update up upgrade: {does: network caches, operands: endpoint...}
    view info show search outdated audit ping doctor: network
    publish unpublish deprecate login adduser whoami dist-tag owner access token: network credentials
    init: {operands: text+network+launcher rest...}
    create: network launcher caches
    exec x: &npx
      does: may-network launcher caches
      operands: package
      options: {-y --yes: network, --no --no-install --offline: no-network no-launcher, -p --package: text, -c --call: shell}
      when: {"?*@* create-*": network}
    version: {operands: text+git-write, options: {--no-git-tag-version: no-git-write}}
    ls list ll explain why root prefix help: inert
    uninstall remove rm dedupe rebuild pack link: may-network
npx bunx: *npx
pnpx: {does: network launcher caches, operands: package}
yarn:
  does: network caches
  operands: rest+no-network...
  shared: {--cwd: chdir, --offline: no-network, --registry: endpoint}
  options: {-v: inert no-network}
  commands:
    install add upgrade up upgrade-interactive outdated audit info create: {does: network caches, operands: endpoint...}
    publish login npm: network credentials
    dlx: {does: network launcher caches, operands: package, options: {-p --package: text}}
    exec: {operands: command}
    global: {commands: {add upgrade: network caches}}
    workspace: {operands: text rest...}
pnpm:
  operands: rest...
  shared: {-C --dir: chdir, -F --filter --reporter --store-dir: text, --offline: no-network, --registry: endpoint}
  commands:
    install i add update up upgrade fetch outdated audit view info create: {does: network caches, operands: endpoint...}
    publish login: network credentials
    dlx: {does: network launcher caches, operands: package, options: {--package: text}}
    exec: {operands: command}
bun:
  operands: script unknown...
  options: {-e --eval -p --print: code shift, --cwd: chdir}
  commands:
    install i add a update outdated create upgrade: {does: network caches, operands: endpoint...}
    publish: network credentials
    x: *npx
    run: {operands: script unknown...}
    test build remove pm init: {}
deno:
  does: may-network caches
  commands:
    run: {does: may-network interprets caches, operands: script unknown..., options: {-c --config: read}}
    eval: {operands: code}
    install add cache upgrade outdated publish: network caches
corepack: {commands: {prepare install use up: network caches}}

pip:
  shared: &pip
    -i --index-url: endpoint
    -r --requirement -c --constraint: source
    -t --target --prefix --root -d --dest -w --wheel-dir: write
    -e --editable: unknown
    --no-index --offline: no-network
    -f --find-links --extra-index-url --trusted-host --proxy --cache-dir --python --platform --only-binary --no-binary: text
  commands:
    install download wheel: {does: network caches, operands: endpoint...}
    index search: network
    list: {does: inert, options: {-o --outdated -u --uptodate: network}}
    show freeze check help debug: inert
venv virtualenv: {operands: create..., options: {-p --python --prompt: text}}
pip-compile pip-sync: network caches
pipx:
  commands:
    install upgrade upgrade-all inject reinstall: network caches
    run: {does: network launcher caches, operands: package, options: {--spec --python: text}}
uvx: &uvx {does: network launcher caches, operands: package, options: {--from --with -p --python: text, --offline: no-network}}
uv:
  shared: {--offline --no-index: no-network, --directory: chdir, --project: look, -p --python --cache-dir: text}
  commands:
    sync add lock: {does: network caches, operands: endpoint..., options: {-r --requirements: read}}
    publish: network credentials
    build venv remove: may-network caches
    run:
      does: may-network caches
      operands: command
      options: {--with: text network, --group --extra --package: text, --env-file: read}
    pip: {shared: *pip, commands: {install sync compile: {does: network caches, operands: endpoint...}}}
    tool: {commands: {install upgrade: network caches, run: *uvx}}
    python: {commands: {install: network caches}}
poetry pdm pipenv rye:
  shared: {-C --directory: chdir}
  commands:
    install add update lock sync search: network caches
    publish: network credentials
    run: {operands: command}
twine: {commands: {upload: {does: network credentials, operands: upload..., options: {-r -u -p --repository-url: text}}}}
conda mamba micromamba:
  shared: {--offline: no-network, -n --name -p --prefix -c --channel: text}
  commands:
    install create update upgrade search: network caches
    env: {commands: {create update: network caches}}
    run: {operands: command}

cargo:
  does: may-network caches
  shared:
    --offline --frozen: no-network
    --manifest-path: unknown
    --target-dir: write
    -p --package --features -F --target --bin --example --test --profile -j --config -Z --color: text
  options: {+: flag, -C: chdir}
  commands:
    fetch update add search vendor generate-lockfile audit outdated info: network caches
    install: {does: network caches, options: {--path: look no-network, --list: no-network, --git: url, --root: write}}
    publish login yank owner: network credentials
    fmt clean new init version: {}
rustup:
  commands:
    install update check: network caches
    toolchain component target: {commands: {install add: network caches}}
    run: {operands: text command}
go:
  does: may-network caches
  style: words
  operands: text...
  shared: {-C: chdir, -o -coverprofile: write, -run -tags -ldflags -gcflags -bench -timeout -count: text}
  commands:
    get: network caches
    install run: {does: may-network caches, operands: rest text..., when: {"?*@*": network}}
    mod: {does: may-network caches, commands: {download tidy vendor: network caches, init edit: {}}}
    version doc help: inert
    env fmt: {}
gem:
  shared: {-l --local: no-network}
  commands: {install i update fetch search outdated: network caches, push yank owner signin: network credentials}
bundle bundler:
  does: network caches
  operands: rest+no-network...
  shared: {--local -v: no-network}
  commands: {install update add outdated lock cache: network caches, exec: {operands: command}}
composer:
  shared: {-d --working-dir: chdir}
  commands: {install i update u upgrade require create-project outdated audit search: network caches}
dotnet:
  does: may-network caches
  shared: {-o --output: write, -c --configuration -f --framework -r --runtime: text}
  commands:
    restore: network caches
    add: {commands: {package: network caches}, when: {package: network}}
    tool workload: {commands: {install update restore: network caches}}
    nuget: {commands: {push: network credentials}}
nuget: {commands: {install restore update: network caches, push: network credentials}}
mix: {operands: rest..., commands: {deps.get deps.update local.hex hex.publish: network caches}}
cabal stack opam luarocks: {does: may-network caches, commands: {update install: network caches}}
dart flutter: {does: may-network, commands: {pub: {commands: {get add upgrade outdated publish: network caches}}}}
cpan cpanm: network caches
conan vcpkg: {commands: {install create download upload: network caches}}
nvm pyenv rbenv asdf mise sdk: {commands: {install: network caches}}
brew: {commands: {install reinstall upgrade update tap fetch search: network}}

apt apt-get aptitude:
  shared: {-o -t -c: text, -s --simulate --dry-run: no-system}
  commands:
    install reinstall remove purge update upgrade dist-upgrade full-upgrade autoremove build-dep clean: system
    download source changelog: network
    list show search policy: inert
apt-cache dpkg-query: {does: inert, operands: text...}
dpkg: {options: {-i --install -r --remove -P --purge --configure: system, -l -L -s -S: inert}}
dnf yum zypper apk snap:
  commands: {install add remove del erase update upgrade refresh: system, search: network}
