# What the examples' run scripts share. They need twincall in PATH, and write only to $work.
# shellcheck shell=bash
set -euo pipefail
example=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

step() {
  printf '\n== %s\n' "$1"
}

# expect STATUS COMMAND...: shows the command, runs it, and fails on any other status.
expect() {
  local status=0
  echo "\$ ${*:2}"
  "${@:2}" || status=$?
  if ((status != $1)); then
    echo "That exited with $status, but $1 was expected." >&2
    exit 1
  fi
}

# enter_repository PATH...: moves into a new repository that has these files of the example.
enter_repository() {
  git init --quiet "$work/repository"
  (cd "$example" && cp -R "$@" "$work/repository")
  cd "$work/repository"
  git add .
  git -c user.name=example -c user.email=example@example.com -c commit.gpgSign=false \
    commit --quiet --no-verify --message=Start
}

# apply PATCH: leaves the working tree at HEAD and this patch of the example, and shows that.
apply() {
  git checkout --quiet .
  git apply "$example/$1"
  git --no-pager diff
}

# eval reads the quotes that `twincall config` puts around paths with spaces.
compile() {
  eval "$(twincall config --cc)" '"$@"'
}
