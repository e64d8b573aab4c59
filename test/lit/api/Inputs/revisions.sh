#!/usr/bin/env bash
# Usage: revisions.sh TEST FOLDER
set -euo pipefail

rm -rf "$2"
split-file --leading-lines "$1" "$2/parts"
cd "$2"
for revision in old refactor bug; do
  cp -r parts "$revision"
  find "$revision" -name 'lib.*' ! -name '*.h' -exec \
    sed -i "1i #define ${revision^^}\n#define V(old, refactor, bug) $revision" {} +
done
