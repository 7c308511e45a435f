# Coreutils, text tools and archivers.
? cat tac rev sum cksum md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum zcat bzcat xzcat zstdcat tsort
  ldd nm size c++filt wc
: {does: inert, operands: read...}
less more zless: {does: inert, operands: read..., options: {-p -P -x -b -j: text, -o -O: write}}
pv: {does: inert, operands: read..., options: {-s -L -i -N -B: text}}
shasum: {does: inert, operands: read..., options: {-a: text}}
head tail: {does: inert, operands: read..., options: {-n --lines -c --bytes -s --pid: text}}
nl: {does: inert, operands: read..., options: {-b -d -f -h -i -l -n -s -v -w: text}}
cut: {does: inert, operands: read..., options: {-b -c -d -f --delimiter --fields --characters --output-delimiter: text}}
paste: {does: inert, operands: read..., options: {-d --delimiters: text}}
join: {does: inert, operands: read..., options: {-a -e -j -o -t -v -1 -2: text}}
comm: {does: inert, operands: read...}
fold fmt expand unexpand base64 base32: {does: inert, operands: read..., options: {-w --width --wrap -t --tabs -p: text}}
column: {does: inert, operands: read..., options: {-s -o -c -N: text}}
pr: {does: inert, operands: read..., options: {-h -l -o -w -W -N: text, -s -S -e -i -n: suffix}}
od: {does: inert, operands: read..., options: {-A -j -N -t -S: text, -w: suffix}}
hexdump hd: {does: inert, operands: read..., options: {-e -n -s: text, -f: read}}
xxd: {does: inert, style: words, operands: read write, options: {-c -g -l -s -o -n: text}}
strings: {does: inert, operands: read..., options: {-n -t -e: text}}
readelf objdump: {does: inert, operands: read..., options: {-j -M -x -p -m -b: text}}
bat batcat: {does: inert, operands: read..., options: {-l --language -r --line-range --style --theme: text}}
sort:
  does: inert
  operands: read...
  options: {-k --key -t --field-separator -S -T: text, -o --output: write, --compress-program: text no-inert}
uniq: {does: inert, operands: read write, options: {-f -s -w: text}}
shuf: {does: inert, operands: read, options: {-n -i: text, -o: write, -e: {operands: text...}}}
iconv: {does: inert, operands: read..., options: {-f -t --from-code --to-code: text, -o --output: write}}
diff colordiff sdiff diff3:
  does: inert
  operands: read...
  options: {-C -U -F -I -x --exclude -L --label -W --width -S -D: text, -X --from-file --to-file: read}
cmp: {does: inert, operands: read read, options: {-i -n: text}}
grep egrep fgrep zgrep:
  does: inert
  operands: pattern read...
  options:
    -e --regexp: pattern shift
    -f --file: read shift
    -r -R --recursive: here
    -A -B -C -m -d -D --after-context --before-context --context --max-count --label: text
    --include --exclude --exclude-dir: pattern
    --exclude-from: read
rg:
  does: inert here
  operands: pattern read...
  options:
    -e --regexp: pattern shift
    -f --file: read shift
    --files: {operands: look...}
    -A -B -C -m -M -j -d -E -r -t -T --replace --type --type-not --type-add --context --max-count --max-depth: text
    --after-context --before-context --sort --sortr --color --colors --max-columns --max-filesize --threads: text
    -g --glob --iglob: pattern
    --pre --hostname-bin: text no-inert
ag ack: {does: inert here, operands: pattern read..., options: {-A -B -C -G -m --ignore --ignore-dir: text}}
fd fdfind:
  does: inert here appends
  operands: pattern look...
  options: {-e --extension -t --type -E --exclude -d --max-depth -S -j: text, -x --exec -X --exec-batch: command}
sed gsed:
  does: inert
  operands: sed read...
  options:
    -e --expression: sed shift
    -f --file: read shift no-inert
    -i --in-place: suffix in-place
    -l: text
awk gawk mawk nawk:
  does: inert
  operands: pattern read...
  options:
    -F -v --field-separator --assign: text
    -f --file: read shift no-inert
    -e --source: text shift no-inert
    -i: text in-place
  when: {"*system* *print*>* *|*getline* *print*|*": no-inert}
jq gojq:
  does: inert
  operands: text read...
  options:
    --arg --argjson: text text
    --slurpfile --rawfile: text read
    -f --from-file: read shift
    --indent -L: text
    --args --jsonargs: {operands: text...}
yq:
  does: inert
  operands: text read...
  options: {-i --inplace: in-place, -o -p -I: text}
  commands: {e eval ea eval-all: {does: inert, operands: text read..., options: {-i: in-place, -o -p -I: text}}}
xmllint: {does: inert, operands: read..., options: {--xpath --encode: text, --schema: read, -o --output: write}}

ls dir vdir exa eza: {does: inert here, operands: look..., options: {-I --ignore --hide -w -T --time-style: text}}
tree: {does: inert here, operands: look..., options: {-L -I -P --filelimit: text, -o: write}}
du: {does: inert here, operands: look..., options: {-d --max-depth -B -t --exclude: text}}
stat: {does: inert, operands: look..., options: {-c --format --printf: text}}
file: {does: inert, operands: look..., options: {-F -e -m: text, -f: read}}
readlink realpath: {does: inert, operands: unknown..., options: {--relative-to: text}}
df: {does: inert, operands: unknown..., options: {-t -x -B: text}}
? which whereis whoami id groups uname arch nproc uptime free ps pgrep pidof top printenv locale getconf getent tty tput
  who w cal bc lscpu lsblk lsof ss netstat logname users clear numfmt envsubst uuidgen hostname pstree
: {does: inert, operands: text...}
date: {does: inert, operands: text..., options: {-d --date: text, -r --reference: look, -f: read, -s --set: text privilege}}
kill pkill killall: {operands: text...}
mktemp: {operands: text..., options: {-p --tmpdir: suffix}}

cp:
  does: inert
  operands: read... write
  options: {-t --target-directory: {takes: write, operands: read...}, -S --suffix: text, -s: {operands: text... write}}
mv:
  does: inert
  operands: replace... write
  options: {-t --target-directory: {takes: write, operands: replace...}, -S --suffix: text}
install:
  does: inert
  operands: read... write
  options:
    -t --target-directory: {takes: write, operands: read...}
    -d --directory: {operands: create...}
    -m --mode -o --owner -g --group -S: text
ln:
  does: inert writes
  operands: unknown... replace
  options: {-t --target-directory: {takes: write, operands: unknown...}, -S: text}
rm: {does: inert, operands: replace..., options: {-r -R --recursive: recursive}}
rimraf: {does: inert, operands: erase...}
rmdir unlink: {does: inert, operands: replace...}
shred: {does: inert, operands: write..., options: {-n -s: text}}
mkdir: {does: inert, operands: create..., options: {-m --mode: text}}
mkfifo: {does: inert, operands: write..., options: {-m: text}}
touch: {does: inert, operands: write..., options: {-d --date -t: text, -r --reference: look}}
truncate: {does: inert, operands: write..., options: {-s --size: text, -r --reference: look}}
fallocate: {does: inert, operands: write, options: {-l -o: text}}
tee sponge dos2unix unix2dos: {does: inert, operands: write...}
chmod:
  does: inert
  operands: text write...
  options: {--reference: look shift, -x -w -r: shift}
  when: {"+*s* [ua]*+*s* [4-7][0-7][0-7][0-7]": privilege}
chown chgrp: {does: inert, operands: text write..., options: {--reference: look shift}}
dd: {does: inert, operands: text..., options: {if=: read, of=: write}}
split: {does: writes, operands: read write, options: {-a -b -C -l -n -t --lines --bytes: text}}
csplit: {does: writes, operands: read pattern..., options: {-f: write, -b -n: text}}
patch: {operands: write read, options: {-i --input: read, -o --output -r: write, -d --directory: chdir, -p -F -z: text}}
mkfs mkfs.ext4 mkfs.vfat mkfs.xfs fdisk parted wipefs: privilege

tar bsdtar gtar:
  style: tar
  operands: text...
  options:
    -c --create -r --append -u --update: {does: packs, operands: read...}
    -x --extract --get: writes-here
    -t --list: inert
    -O --to-stdout: no-writes-here
    -f --file: archive
    -C --directory: base
    -T --files-from -X --exclude-from: read
    --exclude --transform --strip-components --owner --group --mode --mtime -b -H -N: text
    -I --use-compress-program --to-command --checkpoint-action: text no-inert
zip: {operands: write read..., options: {-x -i: {takes: text, operands: write unknown...}, -P -n -t -b: text}}
unzip:
  does: writes-here
  operands: read text...
  options: {-d: write no-writes-here, -l -t -p -v -Z -c: inert no-writes-here, -P -x: text}
zipinfo: {does: inert, operands: read text...}
gzip gunzip pigz bzip2 bunzip2 xz unxz lzma zstd unzstd lz4 compress uncompress:
  does: inert
  operands: write...
  options:
    -c --stdout --to-stdout -l --list -t --test: {operands: read...}
    -o: {takes: write, operands: read...}
    -S --suffix -T --threads: text
7z 7za 7zz:
  commands:
    a u: {operands: write read...}
    x e: {does: writes-here, operands: read text..., options: {-o: write no-writes-here}}
    l t: {does: inert, operands: read text...}
ar cpio jar: {operands: unknown...}
openssl:
  style: words
  shared: {-in -key -inkey: read, -out -keyout: write, -subj -days -newkey -servername: text}
  commands: {s_client: {does: sends, port: 443, options: {-connect: host}}}
ssh-keygen: {does: packs, options: {-f: archive, -l -y -e -F -L -B: no-packs, -t -C -N -P -b -R: text}}
sqlite3: {operands: unknown text..., style: words}
