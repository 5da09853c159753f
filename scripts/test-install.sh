#!/usr/bin/env bash
# Installs the committed project as a new user would, outside the checkout and with an empty module
# cache: from a module zip, and from a git URL. Each time it runs the README's program and the command.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD module=$(go list -m) version=v0.0.1 max_zip_bytes=$((3 << 20))
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

git clone -q "$checkout" "$work/repository"
git -C "$work/repository" tag -f "$version" >/dev/null

versions=$work/proxy/$module/@v
mkdir -p "$versions"
# As in a real module zip, a folder with a go.mod of its own is left out.
git archive --format=zip --prefix="$module@$version/" -o "$versions/$version.zip" HEAD . ':!io/sqlio/sqlitetest'
git show HEAD:go.mod >"$versions/$version.mod"
echo "{\"Version\": \"$version\"}" >"$versions/$version.info"
echo "$version" >"$versions/list"
zip_bytes=$(wc -c <"$versions/$version.zip")
echo "module zip: $zip_bytes bytes"
((zip_bytes < max_zip_bytes)) || { echo "the module zip has grown past $max_zip_bytes bytes" >&2; exit 1; }

# fenced LANGUAGE prints the README's first block of that language.
fenced() { awk -v open='```'"$1" '$0 == "```" && on {exit} on; $0 == open {on = 1}' "$checkout/README.md"; }

try() (
  mkdir "$work/$1" && cd "$work/$1"
  export GOMODCACHE=$PWD/.modules GOBIN=$PWD/.bin GOFLAGS=-trimpath
  go mod init example.com/newuser 2>/dev/null
  fenced go >main.go
  go get "$module@$version" 2>log && go mod tidy 2>>log && go install "$module/cmd/stagecraft@$version" 2>>log ||
    { cat log >&2; exit 1; }
  go run . | diff - <(fenced text)
  echo '{"format": 1, "stages": [{"kind": "StringIndexer", "params": {"inputCol": "city", "outputCol": "index"}}]}' >pipeline.json
  printf 'city\nOslo\nLima\nOslo\n' >cities.csv
  .bin/stagecraft fit pipeline.json cities.csv -o cities.json
  .bin/stagecraft transform cities.json cities.csv -o - | diff - <(printf 'city,index\nOslo,0.0\nLima,1.0\nOslo,0.0\n')
  echo "installed from $1"
)

GONOSUMDB=$module GOPROXY=file://$work/proxy,$(go env GOPROXY) try zip
GOPRIVATE=$module GIT_CONFIG_COUNT=2 \
  GIT_CONFIG_KEY_0=url.file://$work/repository.insteadOf GIT_CONFIG_VALUE_0=https://$module \
  GIT_CONFIG_KEY_1=protocol.file.allow GIT_CONFIG_VALUE_1=always try git

for target in darwin/arm64 windows/amd64 linux/arm64; do
  CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build ./...
  echo "built for $target"
done
