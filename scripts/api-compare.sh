#!/usr/bin/env bash
# Fails if the working tree takes back any of the Go API, commands or flags that a commit offered.
#
#   scripts/api-compare.sh APIDIFF COMMIT
set -euo pipefail
cd "$(dirname "$0")/.."

apidiff=$1
base=$(git rev-parse --verify "$2^{commit}")
module=$(go list -m)
work=$PWD/.cache/api-compare # always the same, so that Go's build cache serves the next run
rm -rf "$work"
mkdir -p "$work/base"
trap 'rm -rf "$work"' EXIT

# Programs and tests cannot be imported, so they are free to go.
git archive "$base" -- ':!bench' ':!cmd' ':!compat' ':!deploy' ':!examples' | tar -x -f - -C "$work/base"
(cd "$work/base" && "$apidiff" -m -w "$work/base.api" "$module")
"$apidiff" -m -incompatible "$work/base.api" "$module" 2>&1 | sed '/^Ignoring internal package /d' | tee "$work/breaks"
python3 scripts/lost_flags.py "$work/base/docs/job.schema.json" docs/job.schema.json | tee -a "$work/breaks"

if [ -s "$work/breaks" ]; then
  echo "These changes break programs that were written against $2." >&2
  exit 1
fi
echo "The Go API, commands and flags of $2 are all kept."
