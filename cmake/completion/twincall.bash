# Completion for bash. Commands and options are read from --help, and an option's placeholder says
# what its value is.
# shellcheck shell=bash

_twincall_offer() {
  local word
  while IFS= read -r word; do
    [[ $word == "$1"* ]] && COMPREPLY+=("$word")
  done
  return 0
}

# _twincall_value PROGRAM PLACEHOLDER START
_twincall_value() {
  case $2 in
  REV) _twincall_offer "$3" < <(git rev-parse --symbolic HEAD --branches --tags --remotes 2>/dev/null) ;;
  ID) _twincall_offer "$3" < <("$1" list 2>/dev/null | grep -oE '^[0-9a-f]{8}') ;;
  CMD) _twincall_offer "$3" < <(compgen -c -- "$3") ;;
  DIR) compopt -o dirnames ;;
  FILE | PATH) compopt -o default ;;
  *'|'*) _twincall_offer "$3" <<<"${2//|/$'\n'}" ;;
  esac
}

_twincall() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 help placeholder
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    _twincall_offer "$current" < <("$program" --help 2>/dev/null |
      sed -nE '/^Commands:/,/^$/s/^  ([a-z-]+) .*/\1/p; s/^  (-., )?(--[a-z-]+).*/\2/p')
    return
  fi
  help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return 0

  # bash makes three words of --option=value.
  if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  local letter option
  while IFS=, read -r letter option placeholder; do
    if [[ $previous == "$letter" || $previous == "$option" ]]; then
      _twincall_value "$program" "$placeholder" "$current"
      return
    fi
  done < <(sed -nE 's/^  ((-.), )?(--[a-z-]+)=([^ ]+).*/\2,\3,\4/p' <<<"$help")

  if [[ $current == -* ]]; then
    _twincall_offer "$current" < <(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")
  else
    placeholder=$(sed -n 2p <<<"$help" | grep -owE 'ID|DIR' | head -n 1)
    [[ $(sed -n 2p <<<"$help") == *FILE* ]] && placeholder=FILE
    _twincall_value "$program" "${placeholder:-FILE}" "$current"
  fi
}

complete -F _twincall twincall
