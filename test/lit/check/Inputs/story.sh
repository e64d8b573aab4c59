#!/usr/bin/env bash
# Usage: story.sh TEST FOLDER
# Runs a test in a fresh git repository, FOLDER/repo, apart from the user's git settings.
set -euo pipefail
exec 2>&1
trap 'echo "story: failed at line $LINENO: $BASH_COMMAND"' ERR

scratch=$2
rm -rf "$scratch"
mkdir -p "$scratch/tmp"
export GIT_CEILING_DIRECTORIES=$scratch GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com

enter_new_repository() {
  git init --quiet --initial-branch=main "$scratch/$1"
  cd "$scratch/$1"
}

commit() {
  git add --all
  git commit --quiet --message=change
}

# write FILE LINE...
write() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# expect STATUS COMMAND...
expect() {
  local status=0
  "${@:2}" || status=$?
  ((status == $1)) || {
    echo "story: status $status instead of $1 from: ${*:2}"
    exit 1
  }
}

# check STATUS OPTION...: a short search that is the same each time
check() {
  expect "$1" twincall check --seed 1 --jobs 1 --runs 3000 "${@:2}"
}

# A library of one function, with a regression and a true refactor of it.
write_fee() {
  write "${1:-fee.c}" 'int fee(int amount) {' '  if (amount >= 100)' '    return 0;' '  return 5;' '}'
}
break_fee() {
  sed -i 's/amount >= 100/amount > 100/' "${1:-fee.c}"
}
refactor_fee() {
  sed -i 's/amount >= 100/amount > 99/' "${1:-fee.c}"
}

# A parser that overflows on a name of 8 bytes, and a harness that throws its result away.
write_parser() {
  write pair.h '#include <stddef.h>' '#ifdef __cplusplus' 'extern "C"' '#endif' 'int name_length(const char *text, size_t size);'
  write pair.c '#include "pair.h"' '#include <string.h>' 'int name_length(const char *text, size_t size) {' \
    '  char name[8] = "";' '  size_t length = 0;' "  while (length < size && text[length] != '=')" '    length++;' \
    '  memcpy(name, text, length);' '  name[length] = 0;' '  return (int)strlen(name);' '}'
}
# write_harness FILE HEADER
write_harness() {
  write "$1" "#include \"$2\"" '#include <stdint.h>' '#ifdef __cplusplus' 'extern "C"' '#endif' \
    'int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {' '  name_length("a=b", 3);' \
    '  name_length((const char *)data, size);' '  return 0;' '}'
}
# refuse_names_from LENGTH
refuse_names_from() {
  sed -i "/return -1/d; s/^  memcpy/  if (length >= $1) return -1;\n&/" pair.c
}

# json FILE EXPRESSION: prints a Python expression over the file's contents, `r`
json() {
  python3 -c 'import json, sys; r = json.load(open(sys.argv[1], "rb")); print(eval(sys.argv[2]))' "$@"
}

# finding_id [REPORT]: that of the first finding
finding_id() {
  json "${1:-../report.json}" 'r["findings"][0]["id"]'
}

# passes_only_on_old TEST: builds it as its head comment says, with each compiler, on HEAD and on the working tree
passes_only_on_old() {
  local commands name compiler
  mapfile -t commands < <(sed -n 's|^//   cc ||p' "$1")
  name=$(grep -oP 'Save it as \K\S+' "$1")
  rm -rf "$scratch/old" "$scratch/new"
  git clone --quiet . "$scratch/old"
  cp -r . "$scratch/new"
  cp "$1" "$scratch/old/$name"
  cp "$1" "$scratch/new/$name"
  for compiler in gcc clang; do
    (cd "$scratch/old" && sh -c "$compiler -w ${commands[-1]}" >/dev/null)
    (cd "$scratch/new" && sh -c "$compiler -w ${commands[0]% && *}")
    if (cd "$scratch/new" && sh -c "${commands[0]##* && }") &>/dev/null; then
      echo "story: $name passes on the new side, with $compiler"
      exit 1
    fi
  done
}

sql() {
  python3 -c 'import sqlite3, sys
print(*sqlite3.connect(".twincall/twincall.db").execute(sys.argv[1]).fetchone() or ())' "$1"
}

# eventually COMMAND...: waits until it succeeds
eventually() {
  for _ in {1..1200}; do
    if "$@"; then return; fi
    sleep 0.1
  done
  echo "story: never true: $*"
  exit 1
}

children_of() {
  cat "/proc/$1/task/$1/children"
}

has_ended() {
  ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

enter_new_repository repo
# shellcheck source=/dev/null
source "$1"
