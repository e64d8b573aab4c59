"""twin.py FLAGS... SOURCES... -o OUT: builds OUT.base, OUT and OUT.plain. See lit.cfg.py."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

SUFFIXES = (".c", ".cpp")
VERIFY_IR = ["-fverify-intermediate-code", "-Xclang", "-llvm-verify-each"]


def config(question):
    return shlex.split(subprocess.check_output(["twincall", "config", question], text=True))


def run(argv, **variables):
    status = subprocess.run(argv, env={**os.environ, **variables}).returncode
    if status != 0:
        settings = [f"{name}={value}" for name, value in variables.items()]
        sys.exit(f"twin.py: status {status} from: {shlex.join([*settings, *argv])}")


def lay_out(project, revision):
    """Adds the project's common files to one revision's folder, and returns its sources."""
    folder = project / revision
    folder.mkdir(exist_ok=True)
    for file in filter(Path.is_file, project.iterdir()):
        shutil.copy(file, folder)
    return sorted(str(file) for file in folder.rglob("*") if file.suffix in SUFFIXES)


def main(arguments):
    if "-o" not in arguments[:-1]:
        sys.exit(__doc__)
    at = arguments.index("-o")
    output, inputs = arguments[at + 1], arguments[:at] + arguments[at + 2:]
    if "--project" in inputs:
        at = inputs.index("--project")
        project = Path(inputs.pop(at + 1))
        old_sources, sources = lay_out(project, "old"), lay_out(project, "new")
        inputs[at:at + 1] = sources
    else:
        old_sources = sources = [word for word in inputs if word.endswith(SUFFIXES)]
    inputs.append(f"-I{Path(__file__).parent}")
    flags = [word for word in inputs if word not in sources]
    compiler = config("--cxx" if any(source.endswith(".cpp") for source in sources) else "--cc")
    cflags = config("--cflags")

    base = os.path.abspath(f"{output}.base")
    shutil.rmtree(base, ignore_errors=True)
    for source in old_sources:
        run([*compiler, *cflags, *flags, "-Qunused-arguments", "-DOLD", "-c", source,
             "-o", f"{output}.old.o"], TWINCALL_RECORD=base)
    run([*compiler, *cflags, *VERIFY_IR, *inputs, *config("--ldflags"), "-o", output],
        TWINCALL_BASE=base)
    includes = [flag for flag in cflags if flag.startswith("-I")]
    run([*compiler, *includes, *inputs, "-w", "-lm", "-o", f"{output}.plain"])


main(sys.argv[1:])
