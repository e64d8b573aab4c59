#!/usr/bin/env bash
# Usage: story.sh TEST FOLDER
# Adds what the tests of `twincall run` share to the helpers of ../../check/Inputs/story.sh.

# run STATUS BUILD-COMMAND TEST-COMMAND...
run() {
  expect "$1" twincall run --build "$2" --json "$scratch/report.json" -- "${@:3}"
}

# A test of write_fee's library that is too lax to notice break_fee.
write_fee_test() {
  write "${1:-tests/test_fee.c}" 'int fee(int amount);' \
    'int main(void) { return fee(1) != 5 || fee(100) > 5; }'
}

# One line for each row of the last report.
rows() {
  json "$scratch/report.json" \
    '"\n".join("row {name}: {verdict}, {runs} runs: {reason}".format(**t) for t in r["targets"])'
}

scratch=$2
# shellcheck source=/dev/null
source "$(dirname "$0")/../../check/Inputs/story.sh"
