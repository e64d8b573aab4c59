"""every_row.py write TABLE KIND SOURCE: writes a program with one marked function for each row
whose kind matches.
every_row.py judge TABLE KIND PROGRAM: runs it.

The live side must give what the plain build gives: results, errno, memory, files and the way out.
The replay must then agree with it, having started from memory in which every write was undone."""

import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CONTROL = "falsely_pure"
FAULTING = {"abort", "__assert_fail", "__assert_perror_fail"}
# What only some glibcs, or only other libraries, export.
OPTIONAL = re.compile(r"__isoc23_.*|(__)?strlc(py|at)(_chk)?|__[lf]?xstat(64)?|arc4random.*|gettid"
                      r"|strerror(name|desc)_np|__muloti4")


def expand(word):
    choice = re.search(r"\{(.*?)\}", word)
    if not choice:
        return [word]
    return [name for part in choice[1].split(",") for name in expand(word.replace(choice[0], part, 1))]


def read_calls():
    text = re.sub(r"^#.*\n", "", (HERE / "rows.txt").read_text(), flags=re.MULTILINE)
    calls = {}
    for entry in re.sub(r"\n +", " ", text).splitlines():
        names, _, body = entry.partition(": ")
        for name in (name for word in names.split() for name in expand(word)):
            assert name not in calls, f"{name} has two entries"
            calls[name] = body
    return calls


@functools.cache
def missing_names():
    """Asks the linker, since the programs may be built for another glibc than Python is."""
    table = Path(sys.argv[2]).read_text()
    names = filter(OPTIONAL.fullmatch, re.findall(r"^TC_\w+\((\w+)", table, re.MULTILINE))
    done = subprocess.run(["clang", "-xassembler", "-", "-o", os.devnull], text=True,
                          input=".data\n.globl main\nmain: .quad " + ", ".join(names) + "\n",
                          stderr=subprocess.PIPE, env={**os.environ, "LC_ALL": "C"})
    return set(re.findall(r"undefined reference to .(\w+)", done.stderr))


def read_rows(table, kind):
    """Yields each row's name, the function that has its type, and its calls."""
    calls = read_calls()
    rows = re.findall(rf"^TC_{kind}\((\w+)(?:, (\w+))?\)", Path(table).read_text(), re.MULTILINE)
    assert rows
    for name, other in rows:
        model = name if name in calls else other
        if name not in missing_names():
            assert model in calls, f"rows.txt has no calls of {name}"
            yield name, model, calls[model]


def write(table, kind, source):
    rows = list(read_rows(table, kind))
    lines = ['#include "Inputs/rows.h"']
    for name, model, body in rows:
        lines += [f'extern __typeof__({model}) real_{name} __asm__("{name}");',
                  f"#define F real_{name}", f"ROW({name}, {body})", "#undef F"]
    lines += ["int main(void) {", *(f"  RUN({name});" for name, _, _ in rows), f"  RUN({CONTROL});", "}"]
    Path(source).write_text("\n".join(lines) + "\n")


def observe(program, options):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([program], cwd=folder, check=True, stdin=subprocess.DEVNULL, timeout=300,
                       env={**os.environ, "TWINCALL_OPTIONS": options})
        return {str(path.relative_to(folder)): path.is_file() and path.read_bytes()
                for path in Path(folder).rglob("*")}


def judge(table, kind, program):
    with tempfile.NamedTemporaryFile() as log:
        plain = observe(f"{program}.plain", "")
        shadow = observe(program, f"driven=1:exitcode=0:symbolize=0:log='{log.name}'")
        events = [json.loads(line) for line in log]
    problems = [f"{path}\n  plain:  {plain.get(path)}\n  shadow: {shadow.get(path)}"
                for path in sorted({*plain, *shadow}) if plain.get(path) != shadow.get(path)]
    control = [event for event in events if event.get("target") == f"row_{CONTROL}"]
    if not control:
        problems.append("a write that no model announced went unnoticed")
    problems += [str(event) for event in events if event["event"] != "counts" and event not in control]
    counts = {event["name"]: event for event in events if event["event"] == "counts"}
    for name, _, _ in read_rows(table, kind):
        if counts.get(f"row_{name}", {}).get("preexisting" if name in FAULTING else "runs") != 1:
            problems.append(f"{name} was not compared: {counts.get(f'row_{name}')}")
    sys.exit("\n".join(problems) or 0)


{"write": write, "judge": judge}[sys.argv[1]](*sys.argv[2:])
