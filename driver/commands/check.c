/* `twincall check`: from a patch to a verdict. */
#include "commands/gate.h"

const Syntax check_syntax = {
    .name = "check",
    .use = FOR_CHECK,
    .parameters = "[FILE...] [-- CFLAGS...]",
    .summary = "Build two revisions, call what changed with generated inputs, and report how they "
               "differ.\n"
               "Without options, the working tree is compared with HEAD, as the project's build "
               "compiles it.",
    .examples = "Exit status: 0 plausible, 1 diverged, 2 error, 3 inconclusive.\n"
                "\n"
                "Examples:\n"
                "  twincall check\n"
                "  twincall check --base main --time 120 --json report.json\n"
                "  twincall check --function parse_size src/size.c -- -Iinclude -DNDEBUG\n"
                "  twincall check --build 'cmake -B build && cmake --build build'\n"
                "  twincall check --harness fuzz/parse.c --corpus fuzz/corpus --fixes crash-1f3a\n"
                "  twincall check --old v1/crc.c --new v2/crc.c\n"};

ExitStatus check_command(int argc G_GNUC_UNUSED, char **argv) {
  return gate_command(&check_syntax, argv);
}
