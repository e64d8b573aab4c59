/* Matches the paths of tests, examples, benchmarks and fuzzers, ignoring case. The driver compiles
 * those files only if it must, and the plugin does not count their changes. */
#ifndef TWINCALL_AUXILIARY_PATHS_H
#define TWINCALL_AUXILIARY_PATHS_H

#define TC_AUXILIARY_PATHS                                                                         \
  "(^|/)((unit_?)?tests?|testing|examples?|samples?|demos?|docs?|bench(marks?)?|"                  \
  "fuzz(ers?|ing)?)/|(^|/)tests?([-_][^/]*)?\\.[^/]*$|[-_](tests?|fuzzer)\\.[^/]*$"

#endif
