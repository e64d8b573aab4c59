#compdef twincall
# Completion for zsh. Commands and options are read from --help, and an option's placeholder says
# what its value is.

local program=${~words[1]} line MATCH MBEGIN MEND
local -a help specs match mbegin mend

_twincall_revisions() {
  compadd "$@" -- ${(f)"$(git rev-parse --symbolic HEAD --branches --tags --remotes 2>/dev/null)"}
}

_twincall_findings() {
  compadd "$@" -- ${(f)"$($program list 2>/dev/null | grep -oE '^[0-9a-f]{8}')"}
}

# Sets REPLY to the action for a placeholder.
_twincall_action() {
  case $1 in
    REV) REPLY=_twincall_revisions ;;
    ID) REPLY=_twincall_findings ;;
    CMD) REPLY=_cmdstring ;;
    DIR) REPLY='_files -/' ;;
    FILE | PATH) REPLY=_files ;;
    *\|*) REPLY="(${1//\|/ })" ;;
    *) REPLY=' ' ;;
  esac
}

if ((CURRENT == 2)); then
  help=("${(@f)$($program --help 2>/dev/null)}")
  for line in "${(@)help[${help[(i)Commands:]} + 1, -1]}"; do
    [[ $line =~ '^  ([a-z-]+) +(.*)' ]] || break
    specs+=("$match[1]:$match[2]")
  done
  [[ $PREFIX == -* ]] && specs=('--help:Show the commands' '--version:Show the version')
  _describe command specs
  return
fi

local REPLY name text
for line in ${(f)"$($program $words[2] --help 2>/dev/null)"}; do
  help+=($line)
  [[ $line =~ '^  ((-.), )?(--[a-z-]+)(=([^ ]+))? +(.*)' ]] || continue
  text=${match[6]//(#m)[\[\]\\]/\\$MATCH}
  _twincall_action "$match[5]"
  for name in $match[2] $match[3]${match[4]:+=}; do
    specs+=("*${name}[$text]${match[4]:+:${match[5]}:$REPLY}")
  done
done

case $help[2] in
  *FILE*) _twincall_action FILE ;;
  *ID*) _twincall_action ID ;;
  *DIR*) _twincall_action DIR ;;
  *) _twincall_action FILE ;;
esac
shift words
((CURRENT--))
_arguments -S $specs "*:argument:$REPLY"
