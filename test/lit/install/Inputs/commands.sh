# What `twincall --help` says that there is.
commands() {
  twincall --help | awk '/^Commands:/ { is_listing = 1; next } !NF { is_listing = 0 } is_listing { print $1 }'
}

options_of() {
  twincall "$1" --help | awk '/Options:$/ { is_listing = 1 } !NF { is_listing = 0 }
    is_listing && match($0, /--[a-z-]+/) { print substr($0, RSTART, RLENGTH) }' | sort
}
