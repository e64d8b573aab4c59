"""twin.py FLAGS... SOURCES... -o OUT: builds OUT.base, OUT and OUT.plain. See lit.cfg.py."""

import os
import shlex
import shutil
import subprocess
import sys

VERIFY_IR = ["-fverify-intermediate-code", "-Xclang", "-llvm-verify-each"]


def config(question):
    return shlex.split(subprocess.check_output(["twincall", "config", question], text=True))


def run(argv, **variables):
    status = subprocess.run(argv, env={**os.environ, **variables}).returncode
    if status != 0:
        settings = [f"{name}={value}" for name, value in variables.items()]
        sys.exit(f"twin.py: status {status} from: {shlex.join([*settings, *argv])}")


def main(arguments):
    if "-o" not in arguments[:-1]:
        sys.exit(__doc__)
    at = arguments.index("-o")
    output, inputs = arguments[at + 1], arguments[:at] + arguments[at + 2:]
    sources = [word for word in inputs if word.endswith((".c", ".cpp"))]
    flags = [word for word in inputs if word not in sources]
    compiler = config("--cxx" if any(source.endswith(".cpp") for source in sources) else "--cc")
    cflags = config("--cflags")

    base = os.path.abspath(f"{output}.base")
    shutil.rmtree(base, ignore_errors=True)
    for source in sources:
        run([*compiler, *cflags, *flags, "-Qunused-arguments", "-DOLD", "-c", source,
             "-o", f"{output}.old.o"], TWINCALL_RECORD=base)
    run([*compiler, *cflags, *VERIFY_IR, *inputs, *config("--ldflags"), "-o", output],
        TWINCALL_BASE=base)
    includes = [flag for flag in cflags if flag.startswith("-I")]
    run([*compiler, *includes, *inputs, "-w", "-lm", "-o", f"{output}.plain"])


main(sys.argv[1:])
