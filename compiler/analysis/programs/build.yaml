# Compilers, build tools, test runners and formatters.
cc gcc g++ c++ clang clang++ gfortran tcc nvcc:
  style: words
  operands: read...
  options:
    -o -MF: write
    -I -isystem -iquote -idirafter -L: look
    -include -imacros: unknown
    -D -U -l -x -MT -MQ -target -arch -Xlinker -Xclang -z -u -T -isysroot --sysroot --param: text
as ld nasm: {style: words, options: {-o: write}}
strip: {operands: write..., options: {-o: {takes: write, operands: read...}, -R -K -N: text}}
rustc: {operands: read, options: {-o --out-dir: write, -C -L -l -A -W -D --cfg --edition --target --crate-type --crate-name --extern --emit --print --explain: text}}
javac: {style: words, operands: read..., options: {-d: write, -cp -classpath -sourcepath --release -source -target -encoding: text}}
java: {style: words, operands: rest unknown..., options: {-jar: script, -cp -classpath -p -m: text}}
protoc: {options: {-I --proto_path: look}}
make gmake:
  operands: text...
  options: {-C --directory: chdir, -f --file --makefile: read, -I -o -W: text, -j -l: suffix}
ninja: {operands: text..., options: {-C: chdir, -f: read, -j -k -l -d -t: text}}
cmake:
  style: words
  operands: look
  options:
    -S: look
    -B --build: write
    --install: look
    --prefix: write
    -P -C --toolchain: read
    -D -U -G -T -A -j -t --target --config --preset --parallel: text
    -E: {operands: rest...}
    --: {operands: text...}
ctest: {style: words, operands: text..., options: {--test-dir: chdir, -R -E -L -j -C: text, --output-junit: write}}
meson: {does: may-network, shared: {-C: chdir}, commands: {wrap: network}}
autoreconf autoconf automake libtoolize scons just doxygen gdb lldb: {}
pkg-config pkgconf: {does: inert, operands: text...}
bazel bazelisk buck2: {does: may-network caches, operands: text..., commands: {fetch sync: network caches}}
mvn mvnw:
  does: may-network caches
  style: words
  operands: text...
  options: {-o --offline: no-network, -f --file -s --settings: read, -U: network, -pl -P -D -T: text}
  when: {"deploy dependency:get dependency:resolve dependency:go-offline": network}
gradle gradlew:
  does: may-network caches
  operands: text...
  options: {--offline: no-network, --refresh-dependencies: network, -p --project-dir: chdir, -x -P -D --tests: text}
  when: {publish: network credentials}
sbt lein mill: may-network caches
zig: {does: may-network, commands: {fetch: network caches}}
swift: {does: may-network, commands: {package: {commands: {resolve update: network caches}}}}

pytest py.test:
  operands: read...
  options: {-k -m -n -p -o -W --tb --maxfail --cov: text, -c: read, --junitxml --junit-xml --basetemp: write}
tox nox hatch: may-network caches
jest vitest mocha rspec phpunit clang-tidy golangci-lint: {}
eslint mypy pyright pylint flake8 shellcheck rubocop: {operands: read..., options: {-f --format -e --exclude: text}}
tsc: {options: {-p --project: look, --outDir --outFile: write}}
clang-format: {operands: read..., style: words, options: {-i: in-place, --style -style --assume-filename: text}}
gofmt goimports shfmt: {operands: read..., style: words, options: {-w: in-place, -r -i -local: text}}
prettier: {operands: read..., options: {-w --write: in-place, --config --ignore-path: read, --parser --log-level: text}}
black isort rustfmt:
  operands: write...
  options: {--check --diff --check-only: {operands: read...}, -l --line-length --config --edition --exclude --profile -c: text}
ruff: {commands: {check format: {}}}
playwright: {commands: {install: network caches, install-deps: system}}
