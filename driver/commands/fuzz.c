/* `twincall fuzz`: one revision alone, in which any fault is a finding. */
#include "commands/gate.h"

const Syntax fuzz_syntax = {
    .name = "fuzz",
    .use = FOR_FUZZ,
    .parameters = "FILE|DIR... [-- CFLAGS...]",
    .summary =
        "Call the public functions of one revision in generated sequences, and report each crash,\n"
        "hang, leak and broken invariant.",
    .examples = "Exit status: 0 plausible, 1 a finding, 2 error, 3 inconclusive.\n"
                "\n"
                "Examples:\n"
                "  twincall fuzz src\n"
                "  twincall fuzz ring.c --time 60 -- -DRING_SIZE=4\n"
                "  twincall fuzz . --harness fuzz/parse.c --corpus fuzz/corpus\n"};

ExitStatus fuzz_command(int argc G_GNUC_UNUSED, char **argv) {
  return gate_command(&fuzz_syntax, argv);
}
