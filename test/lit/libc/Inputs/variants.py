"""variants.py TABLE COMPILER...: prints each name that the compiler's headers put in the place of a
function of the table, by a label, an inline body or a macro. Fails if the table lacks one."""

import re
import subprocess
import sys
from pathlib import Path

HEADERS = """arpa/inet assert complex ctype dirent err errno fcntl fenv fnmatch inttypes langinfo libgen
locale malloc math pthread sched search setjmp stdio stdlib string strings sys/auxv sys/file
sys/random sys/resource sys/stat sys/sysmacros sys/time sys/times sys/uio sys/utsname threads time
unistd wchar wctype""".split()
SETTINGS = ["-std=gnu89 -D_GNU_SOURCE",
            "-std=c17 -D_XOPEN_SOURCE=700 -D_FORTIFY_SOURCE=2",
            "-std=gnu23 -D_GNU_SOURCE -D_FORTIFY_SOURCE=3 -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64"]
# Only inline bodies call these, and the pass puts the model in the place of such a body.
BEHIND_MODELS = re.compile(r"__overflow|__uflow|__(str|wcs)tou?l_internal")
# The compiler stops at a call of one of these.
DIAGNOSTICS = re.compile(r"__open(at)?(64)?_(missing_mode|too_many_args)|__warn_\w+")


def compile_headers(compiler, flags):
    source = "".join(f"#include <{header}.h>\n" for header in HEADERS)
    return subprocess.run([*compiler, "-O2", "-w", "-xc", "-", *flags], input=source, text=True,
                          stdout=subprocess.PIPE, check=True).stdout


def read_functions(compiler, flags):
    """Returns each function's symbol, or None if it is static, and the functions that its body or macro names."""
    tree = compile_headers(compiler, [*flags, "-fsyntax-only", "-fno-color-diagnostics", "-Xclang", "-ast-dump"])
    symbols, uses = {}, {}
    for declaration in re.split(r"^[|`]-", tree, flags=re.MULTILINE):
        if named := re.match(r"FunctionDecl .*? (\w+) '", declaration):
            label = re.search(r'AsmLabelAttr .*"(\w+)"', declaration)
            symbols[named[1]] = label[1] if label else symbols.get(named[1], named[1])
            if " static" in declaration.partition("\n")[0]:
                symbols[named[1]] = None
            uses.setdefault(named[1], set()).update(re.findall(r"Function 0x\w+ '(\w+)'", declaration))
    for name, body in re.findall(r"^#define (\w+)(.*)", compile_headers(compiler, [*flags, "-E", "-dM"]), re.MULTILINE):
        words = {word for word in re.findall(r"\w+", body) if word in symbols or word.endswith("_chk")}
        uses.setdefault(name, set()).update(words)
    return symbols, uses


def variants_of(name, symbols, uses):
    found, pending, seen = {symbols.get(name, name)}, [name], {name}
    while pending:
        for used in uses.get(pending.pop(), set()) - seen:
            seen.add(used)
            if uses.get(used):
                pending.append(used)
            elif used.startswith("__builtin___"):
                found.add(used.removeprefix("__builtin_"))
            elif not used.startswith("__builtin_"):
                found.add(symbols.get(used, used))
    return found - {None}


def main(table, *compiler):
    rows = set(re.findall(r"^TC_\w+\((\w+)", Path(table).read_text(), re.MULTILINE))
    pairs = set()
    for setting in SETTINGS:
        symbols, uses = read_functions(compiler, setting.split())
        pairs |= {(name, other) for name in rows for other in variants_of(name, symbols, uses) - {name}}
    missing = []
    for name, other in sorted(pairs):
        print(f"{name} -> {other}")
        if other not in rows and not BEHIND_MODELS.fullmatch(other) and not DIAGNOSTICS.fullmatch(other):
            missing.append(f"{name} becomes {other}, which the table lacks")
    sys.exit("\n".join(missing) or 0)


main(*sys.argv[1:])
