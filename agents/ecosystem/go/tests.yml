rank: 1
marks: go.mod
image: go
sources: "*.go"
manifests: go.mod go.sum go.work go.work.sum

version:
  - {in: .go-version /.go-version, find: '^(1\.\d+)', says: "Go {{}}"}
  # go.mod gives only the oldest that will do, and before 1.18 that is too old to be meant.
  - in: go.mod /.tool-versions /.github/workflows/*
    find: '(?:^go |^toolchain go|^golang |\.go(?:[-_]versions?)?=[>=^~]*)(1\.(?:1[89]|[2-9]\d))\b'
    take: newest
    says: Go {{}}
conda:
  - {if: version, value: "go-nocgo={{version}}"}
  - value: go-nocgo
debian: golang-go
system: gcc g++ libc6-dev

registry: |
  [ -z "$REGISTRY_GO" ] || export GOPROXY="$REGISTRY_GO" GOSUMDB=off
environment: |
  export GOTOOLCHAIN=local
  ! command -v gcc >/dev/null || export CGO_ENABLED=1 CC=gcc CXX=g++

setup:
  - {in: vendor/modules.txt, value: "true"}
  - value: go mod download
options:
  - {in: /.github/workflows/*, find: '\bgo test\b.* (-short)\b', value: " -short", says: "`-short`"}
test: go test -v -vet=off -count=1{{options}} ./...

measure: |
  export GOFLAGS="$GOFLAGS -coverprofile=$COVERAGE_DIR/profile -coverpkg=./..."
# A profile has blocks, which start where the line before them may end.
coverage: |
  awk -F'[:, ]' 'NR > 1 { if ($1 != file) print "SF:" (file = $1)
    for (line = int($2); line <= int($3); line++) print "DA:" line "," $5 }' "$COVERAGE_DIR/profile"
incidental: '^(?:\w+\.)?(?:s?log|logger|klog)\.\w+\(|^fmt\.F?[Pp]rint|^return\b.*\berr\)?$'
declares: '^func (Test\w+)\('
skips: '\b\w+\.Skip(?:f|Now)?\(|^//go:build '
