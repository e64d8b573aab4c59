# The lit suite. To run a part of it: LIT_FILTER=driver/ ctest --test-dir build -R lit -V
# With TWINCALL_SANITIZE_DRIVER=1 it tests the command as built with ASan and UBSan.
#
# Most tests are one file that holds both revisions, in `#ifdef OLD` and `#else` parts:
#
#   // RUN: %twin %opt %s -o %t
#   // RUN: %same_as_plain %t 2>&1 | FileCheck %s
#
# %opt            A test that uses it runs twice: with -O0, then with -O2.
# %twin           `%twin FLAGS... SOURCES... -o OUT` records the sources, with -DOLD, into a fresh
#                 OUT.base. Then it builds the shadow program OUT, verifying the IR after every
#                 pass, and the plain program OUT.plain. A .cpp source selects the C++ compiler.
#                 `--project DIR` stands for the sources in DIR/old and DIR/new, to both of which
#                 the files in DIR itself are added. <story.h> is in support/.
# %same_as_plain  `%same_as_plain OUT ARGUMENTS...` runs OUT and OUT.plain, each in an empty folder,
#                 and fails unless status, stdout and the files left there are equal. It prints
#                 OUT's stdout, then its stderr. Findings do not fail it (it adds exitcode=0 to
#                 TWINCALL_OPTIONS), so check for them, or for their absence. The old side runs
#                 even where no code changed, unless the test sets skip_unchanged=1.
# %verdicts       As %same_as_plain, but prints one line for each target, made from the log:
#                   NAME: plausible                 only if it was called, and always compared
#                   NAME: 1 of 3 compared, 2 fixed: plausible
#                   NAME: inconclusive: REASON
#                   NAME: diverged: KIND PATH: OLD => NEW
#                   NAME: diverged 2 times: KIND PATH: OLD => NEW; KIND PATH: OLD => NEW
# %capped         `%capped MIB COMMAND...` holds a command to a cap on memory and time.
# %twincall       The command.
# %cc, %cxx, %cflags, %ldflags
#                 What `twincall config` prints.
# %plain_cflags   Finds twincall.h, and no more.
# %llvm_major     From 19 to 22. For REQUIRES lines there are features such as llvm-19.
# %other_cc       A clang of another major version. REQUIRES: other-clang
# %python, %project, %build
#                 The Python that runs lit, and the roots of the source tree and the build tree.
#
# FileCheck, not, count, split-file, opt and LLVM's other tools are in PATH. Folders named Inputs
# hold no tests.

import os
import shlex
import shutil
import site
import subprocess
import sys

config.name = "twincall"
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = os.path.dirname(__file__)

support = os.path.join(config.test_source_root, "support")
site.addsitedir(support)
from level_test import LevelTest

# The usual folder stays in PATH, where CMake looks for the package beside each bin/.
folders = [config.twincall_bindir]
if os.environ.get("TWINCALL_SANITIZE_DRIVER") == "1":
    config.twincall_bindir += "-sanitized"
    folders.insert(0, config.twincall_bindir)

config.test_format = LevelTest()
config.environment["PATH"] = os.pathsep.join(
    [*folders, config.llvm_bindir, config.environment["PATH"]])
if "CCC_OVERRIDE_OPTIONS" in os.environ:  # from scripts/test-glibc
    config.environment["CCC_OVERRIDE_OPTIONS"] = os.environ["CCC_OVERRIDE_OPTIONS"]
    # The system's sanitizers ask for a stack's size as only glibc 2.34 understands. ASan reads this too.
    config.environment["UBSAN_OPTIONS"] = "use_sigaltstack=0"
config.environment["CCACHE_DISABLE"] = "1"
# Most tests use a small refactor to exercise the search. Those in proof/ take this back.
config.environment["TWINCALL_NO_PROOF"] = "1"
# Otherwise a build tree inside the checkout would make all tests share its .twincall folder.
config.environment["GIT_CEILING_DIRECTORIES"] = config.test_exec_root
config.available_features.add(f"llvm-{config.llvm_major}")
if shutil.which("ld.lld", path=config.llvm_bindir):
    config.available_features.add("lld")
if subprocess.run("unshare --map-root-user --mount mount -t tmpfs tmpfs /mnt", shell=True,
                  capture_output=True).returncode == 0:
    config.available_features.add("private-mounts")
with open("/proc/cpuinfo") as processors:
    if "avx2" in processors.read().split():
        config.available_features.add("avx2")

twincall = os.path.join(config.twincall_bindir, "twincall")


def substitute(name, text):
    config.substitutions.append((f"%{name}\\b", text))


for question in ("cc", "cxx", "cflags", "plain-cflags", "ldflags"):
    answer = subprocess.run([twincall, "config", f"--{question}"], capture_output=True, text=True)
    if answer.returncode != 0:
        lit_config.fatal(answer.stderr)
    substitute(question.replace("-", "_"), answer.stdout.strip())

for tool in ("twin", "same_as_plain", "verdicts", "capped"):
    substitute(tool, shlex.join([sys.executable, os.path.join(support, f"{tool}.py")]))

substitute("twincall", shlex.quote(twincall))
substitute("build", shlex.quote(os.path.dirname(config.twincall_bindir)))
substitute("llvm_major", str(config.llvm_major))
substitute("python", shlex.quote(sys.executable))
substitute("project", shlex.quote(config.project_source))

other_majors = [major for major in range(22, 13, -1) if major != config.llvm_major]
other_cc = next(filter(None, (shutil.which(f"clang-{major}") for major in other_majors)), None)
if other_cc:
    config.available_features.add("other-clang")
    substitute("other_cc", shlex.quote(other_cc))
