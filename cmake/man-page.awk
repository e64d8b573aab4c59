# Makes the man page from its template and from the --help of each command, so that the two cannot
# differ. The command is $TWINCALL; `version`, `date` and `output` come from the caller.

function emit(line) {
  print line > output
}

function escape(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  gsub(/…/, "...", text)
  return "\\&" text
}

# Fills `lines`, and returns their number.
function read_help(command, lines,    call, count) {
  call = "\"$TWINCALL\" " command " --help"
  while ((call | getline lines[count + 1]) > 0)
    count++
  if (close(call) != 0 || count == 0) {
    print "twincall " command " --help failed" > "/dev/stderr"
    exit 1
  }
  return count
}

# An indented line of two columns.
function emit_row(line,    gap) {
  sub(/^ +/, "", line)
  gap = match(line, /  +/)
  emit(".TP\n.B " escape(gap ? substr(line, 1, gap - 1) : line))
  if (gap)
    emit(escape(substr(line, gap + RLENGTH)))
}

function emit_command(command,    lines, count, i, heading, opening) {
  count = read_help(command, lines)
  sub(/^ +/, "", lines[2])
  emit(".SS twincall " escape(command) "\n.B " escape(lines[2]))
  for (i = 3; i <= count; i++) {
    if (lines[i] == "") {
      if (opening == ".EX")
        emit(".EE")
      heading = opening = ""
    } else if (lines[i] ~ /Options:$/) {
      heading = lines[i]
    } else if (heading != "") {
      if (heading != "Help Options:")
        emit_row(lines[i])
    } else {
      if (opening == "")
        emit(opening = ".PP")
      if (lines[i] ~ /^  / && opening != ".EX")
        emit(opening = ".EX")
      emit(escape(lines[i]))
    }
  }
  if (opening == ".EX")
    emit(".EE")
}

function list_commands(names,    lines, count, i, words, found) {
  count = read_help("", lines)
  for (i = 1; i <= count && lines[i] != "Commands:"; i++)
    continue
  for (i++; i <= count && lines[i] != ""; i++) {
    split(lines[i], words, " ")
    names[++found] = words[1]
    sub(/^ *[^ ]+ +/, "", lines[i])
    emit_row(words[1] "  " lines[i])
  }
  return found
}

$0 == "@COMMANDS@" {
  total = list_commands(commands)
  for (n = 1; n <= total; n++)
    emit_command(commands[n])
  next
}

{
  sub(/@VERSION@/, version)
  sub(/@DATE@/, date)
  emit($0)
}
