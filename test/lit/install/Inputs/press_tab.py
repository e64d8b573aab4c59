"""Usage: press_tab.py bash|zsh PREFIX < LINES
Types each line into an interactive shell, presses Tab, and prints what was offered or filled in."""

import os
import pty
import re
import select
import shlex
import sys

shell, prefix = sys.argv[1], shlex.quote(sys.argv[2])
arguments, set_up = {
    "bash": (["--norc"], "bind 'set show-all-if-ambiguous on'; bind 'set page-completions off'; "
             f"source {prefix}/share/bash-completion/completions/twincall"),
    "zsh": (["-f"], f"fpath=({prefix}/share/zsh/site-functions $fpath); bindkey -e; LISTMAX=999; "
            "unsetopt list_ambiguous always_last_prompt; autoload compinit; compinit -uD"),
}[shell]

child, terminal = pty.fork()
if child == 0:
    os.execvpe(shell, [shell, *arguments, "-i"],
               {**os.environ, "TERM": "dumb", "COLUMNS": "300", "LINES": "300", "HISTFILE": ""})


def send(keys):
    """Returns at the next prompt: before it, the terminal itself would take the control keys."""
    os.write(terminal, keys.encode())
    screen = b""
    while not re.search(rb"LINE: .*READY:", screen, re.DOTALL):
        if not select.select([terminal], [], [], 120)[0]:
            sys.exit(f"{shell} does not answer: {screen!r}")
        screen += os.read(terminal, 65536)
    return re.sub(r"\x1b\[[?0-9;]*[a-zA-Z]|[\x00-\x1f]", " ", screen.decode())


send(f"PS1=READY':'; {set_up}; echo LINE':' ''\n")
for line in sys.stdin.read().splitlines():
    # Ctrl-U and Ctrl-Y make a command that prints the line as Tab has left it.
    screen = send(f"{line}\t\x15echo LINE':' '\x19'\n")
    offers = screen[screen.index(line) + len(line):screen.index("LINE: ")]
    print(f"{line}|", screen[screen.index("LINE: ") + 6:].split("  ")[0].strip(), "|", *offers.split())
os.write(terminal, b"exit\n")
os.close(terminal)
os.waitpid(child, 0)
