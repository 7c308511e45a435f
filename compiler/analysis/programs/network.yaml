# Downloaders, ssh, database clients and cloud tools. A destination on the loopback needs no network.
curl:
  does: downloads inert
  operands: url...
  options:
    --url: url
    -o --output -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save: write
    -O --remote-name --remote-name-all: writes-here
    --output-dir: write no-writes-here
    -d --data --data-binary --data-ascii --data-urlencode --json -F --form: data no-inert
    -H --header: data
    -T --upload-file: upload no-inert
    -K --config: read may-network no-inert
    --cacert --key --netrc-file: read
    --unix-socket --abstract-unix-socket: unknown no-network
    -X --request --data-raw --form-string: text no-inert
    -A --user-agent -b --cookie -e --referer -u --user -U --proxy-user -x --proxy -w --write-out -r --range: text
    -m --max-time --connect-timeout --retry --retry-delay --retry-max-time --max-redirs --limit-rate -C -y -Y -z: text
    -E --cert --capath --resolve --connect-to --noproxy --proto --proto-redir --interface --oauth2-bearer: text
    --socks5 --socks5-hostname --socks4 --socks4a --preproxy --proxy-header --continue-at --max-filesize: text
    --aws-sigv4 --ciphers --tls-max --request-target --url-query --dns-servers --doh-url -Q --quote: text
wget:
  does: downloads writes-here
  operands: url...
  options:
    -O --output-document -P --directory-prefix: write no-writes-here
    -o --output-file -a --append-output --save-cookies: write
    --spider: no-writes-here
    -i --input-file: source network
    --post-file --body-file: upload
    --load-cookies --ca-certificate: read
    -t --tries -T --timeout -w --wait -U --user-agent -e -l --level -A --accept -R --reject -D -X -I -Q -n: text
    --header --post-data --body-data --method --user --password --referer --limit-rate --cut-dirs: text
aria2c yt-dlp youtube-dl: {does: writes-here, operands: url..., options: {-o -d: write no-writes-here, -x -s -f: text}}
http https xh:
  does: downloads sends
  operands: url data...
  options: {-o --output: write, -a --auth -A -p --print --timeout: text}
  commands: {GET POST PUT PATCH DELETE HEAD: {does: downloads sends, operands: url data...}}
lynx w3m links: {does: downloads, style: words, operands: source}
nc ncat netcat telnet:
  does: downloads sends
  operands: host port
  options: {-l --listen -U: {operands: text...}, -w -p -s -q -i -x -X: text}
socat: may-network downloads sends
ping ping6 traceroute tracepath mtr nmap: {operands: text... host, options: {-c -i -w -W -s -t -I -p -m: text}}
dig nslookup host whois: {does: inert, operands: text+network...}
ftp lftp: {operands: host, port: 21}

ssh mosh:
  does: downloads sends credentials
  port: 22
  operands: host rest...
  options:
    -p: port
    -i -F: read
    -E: write
    -G -V -Q: no-network
    -o -l -L -R -D -J -b -c -e -m -O -S -W -w: text
ssh-keyscan ssh-copy-id: {operands: host..., port: 22, options: {-p: port, -t -T: text, -i: read}}
sftp: {does: network credentials, operands: text..., options: {-i -F -b: read, -P -o: text}}
scp: {does: credentials, operands: source... target, options: {-P: port, -i -F: read, -o -l -c -J -S: text}}
sshpass: {operands: command, options: {-p -d -P: text, -f: read}}
rsync:
  does: credentials
  operands: source... target
  options:
    -e --rsh -f --filter --exclude --include --rsync-path --chmod --chown --bwlimit --timeout --port -B -T: text
    --max-size --min-size --suffix --backup-dir --link-dest --compare-dest --out-format: text
    --exclude-from --include-from --files-from --password-file: read
    --log-file: write
    --delete --delete-after --delete-before: recursive
rclone: {does: may-network credentials, commands: {copy sync move copyto: {does: credentials, operands: source target}}}

psql pg_dump pg_restore pg_isready:
  port: 5432
  operands: endpoint...
  options: {-h --host: host, -p --port: port, -d --dbname: endpoint, -U -c -v -F: text, -f --file: unknown}
mysql mysqldump mariadb: {port: 3306, options: {-h --host: host, -P --port: port, -u -e -D: text, -p: suffix}}
redis-cli: {port: 6379, operands: rest..., options: {-h: host, -p: port, -u: url, -a -n: text}}

gh glab:
  does: network credentials
  operands: text...
  shared: {--body-file --notes-file --input: upload, -b --body -t --title -R --repo -q --jq: text}
  commands:
    help version completion config alias: {}
    api: {does: network credentials downloads, operands: text..., options: {-F --field: data}}
    gist: {does: network credentials, commands: {create: {does: network credentials, operands: upload..., options: {-d -f: text}}}}
    pr mr: {does: network credentials may-git, operands: text..., commands: {checkout: network credentials git-write}}
    repo: {does: network credentials, operands: text..., commands: {delete: network credentials destroys}}
    release:
      does: network credentials
      commands: {upload: {does: network credentials, operands: text upload...}, delete: network credentials destroys}
aws:
  does: network credentials
  operands: text...
  shared: {--endpoint-url: endpoint, --profile --region --output --query --exclude --include --acl: text}
  commands:
    help configure: {}
    s3:
      does: network credentials
      commands:
        cp sync mv: {does: network credentials, operands: source target}
        rm rb: network credentials destroys
  when: {"delete-* terminate-*": destroys}
gsutil:
  does: network credentials
  commands: {cp rsync mv: {does: network credentials, operands: source... target}, rm rb: network credentials destroys}
gcloud az doctl heroku flyctl fly vercel netlify wrangler firebase railway eksctl vault pulumi:
  does: network credentials
  operands: text...
  commands: {help version config completion: {}, dev build: may-network}
  when: {delete destroy: destroys}
kubectl oc:
  does: network credentials
  operands: text...
  shared: {-n --namespace --context -o --output -l -c: text, --kubeconfig: read, -s --server: endpoint}
  commands:
    config completion kustomize help: {}
    version: {does: network credentials, options: {--client: no-network}}
    apply create replace: {does: network credentials, options: {-f --filename: source}}
    delete drain: network credentials destroys
helm:
  does: network credentials
  shared: {-n --namespace --set --version: text, -f --values: read}
  commands: {template lint create package version env completion help: {}, uninstall delete: network credentials destroys}
terraform tofu terragrunt:
  style: words
  options: {-chdir: chdir}
  commands:
    init get: network caches
    plan refresh import: network credentials
    apply: {does: network credentials, options: {-destroy: destroys}}
    destroy: network credentials destroys
ansible ansible-playbook: may-network credentials
ansible-galaxy: {commands: {install: network, collection role: {commands: {install: network}}}}
docker podman nerdctl:
  does: may-network
  operands: rest...
  options: {-H --host --context: text}
  commands:
    pull push login search: network credentials
    run create exec: {does: may-network, operands: text..., options: {--privileged: privilege}}
    system volume: {commands: {prune rm: destroys}}
huggingface-cli hf ollama: {commands: {download upload pull push login: network credentials caches}}
