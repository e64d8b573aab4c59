// DEFINE: %{flags} = -w -fno-builtin -I%t -I%S
// RUN: rm -rf %t && mkdir -p %t/run %t/old %t/new && cd %t/run
// RUN: %cc %{flags} -DREAL -DSHADOW %plain_cflags %s -o ../real && ../real > ../expected.h
// RUN: %twin %{flags} -DSHADOW %s -o ../shadow && %verdicts %t/shadow | %expect

// RUN: %cc %{flags} -DREAL %plain_cflags %s -o ../real && ../real > ../expected.h
// RUN: ../real proposals > proposals.json
// RUN: cp %s ../new/a.c && sed 's/^enum { IS_NEW = 1/enum { IS_NEW = 0/' %s > ../old/a.c
// RUN: twincall try proposals.json --old ../old --new ../new -- %{flags} \
// RUN:   | FileCheck %s --check-prefix=WORKER
// WORKER: plausible: no difference in 160 inputs

// A seeded property test of the models against libc: each call's result and errno, the memory that
// it writes, and the files that it leaves. It covers both sides of a shadow build, and a worker.
// A mismatch reads "seed.step: result/errno, not result/errno: call", and expected.h has the steps
// before it. Raise SEEDS for a longer search.
#include "Inputs/script.h"

#include "Inputs/file_scripts.h"
#include "Inputs/memory_scripts.h"

enum { SEEDS = 40 };
enum { IS_NEW = 1 };

#define EACH_FAMILY(X) X(streams) X(descriptors) X(strings) X(allocator)

#ifdef REAL
#define PRINT(family)                                                                              \
  puts("static const long *const " #family "_results[] = {");                                      \
  for (unsigned seed = 0; seed < SEEDS; seed++) {                                                  \
    puts("(const long[]){");                                                                       \
    family(&(struct script){seed, seed});                                                          \
    puts("},");                                                                                    \
  }                                                                                                \
  puts("};");

#define PROPOSE(family)                                                                            \
  for (unsigned seed = 0; seed < SEEDS; seed++)                                                    \
    printf("%c{\"calls\": [{\"function\": \"agree_on_" #family "\", \"arguments\": [%u]}]}",       \
           count++ ? ',' : '[', seed);

int main(int argc, char **argv) {
  if (argc == 1) {
    EACH_FAMILY(PRINT)
    return 0;
  }
  int count = 0;
  EACH_FAMILY(PROPOSE)
  puts("]");
}
#else
#include "expected.h"

static char *mismatch(void (*family)(struct script *), const long *const *results, unsigned seed) {
  struct script script = {seed, seed, .expected = results[seed]};
  family(&script);
  return *script.mismatch ? strdup(script.mismatch) : NULL;
}

// CHECK-DAG: agree_on_streams: plausible
// CHECK-DAG: agree_on_descriptors: plausible
// CHECK-DAG: agree_on_strings: plausible
// CHECK-DAG: agree_on_allocator: plausible
#ifdef SHADOW
#define DEFINE(family)                                                                             \
  TWINCALL_DIFF static char *agree_on_##family(unsigned seed) {                                    \
    EDITED;                                                                                        \
    return mismatch(family, family##_results, seed);                                               \
  }
#define RUN(family)                                                                                \
  for (unsigned seed = 0; seed < SEEDS; seed++) {                                                  \
    const char *text = agree_on_##family(seed);                                                    \
    if (text)                                                                                      \
      puts(text);                                                                                  \
  }

EACH_FAMILY(DEFINE)
int main(void){EACH_FAMILY(RUN)}
#else
#define DEFINE(family)                                                                             \
  char *agree_on_##family(unsigned seed) {                                                         \
    char *text = mismatch(family, family##_results, seed % SEEDS);                                 \
    return IS_NEW ? text : NULL;                                                                   \
  }

EACH_FAMILY(DEFINE)
#endif
#endif
