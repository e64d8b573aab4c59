/* An exported target has no driver, so a finding must be a crash. Fuzzing clusters tell crashes
 * apart by the names in their top three frames, so each frame's name encodes four bits of the
 * id. */
#include "findings.h"

#include "report/difference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 3, BITS = 4, ID_TEXT = 9, VARIANT_TEXT = 2 * ID_TEXT, VALUES_TEXT = 4096 };

typedef void frame(uint32_t id, int left);
static frame *const frames[1 << BITS];

#define EACH_NAME(X)                                                                               \
  X(ash)                                                                                           \
  X(bay)                                                                                           \
  X(birch)                                                                                         \
  X(cork)                                                                                          \
  X(elm) X(fir) X(holly) X(larch) X(lime) X(maple) X(oak) X(pine) X(plum) X(teak) X(willow) X(yew)
/* The store after the call prevents a tail call, and keeps the linker from merging the
 * functions. */
#define DEFINE(name)                                                                               \
  __attribute__((noinline)) static void twincall_finding_##name(uint32_t id, int left) {           \
    static const char *volatile last;                                                              \
    if (left == 1)                                                                                 \
      abort();                                                                                     \
    frames[id % (1 << BITS)](id >> BITS, left - 1);                                                \
    last = #name;                                                                                  \
    (void)last;                                                                                    \
  }
#define ROW(name) twincall_finding_##name,

EACH_NAME(DEFINE)
static frame *const frames[1 << BITS] = {EACH_NAME(ROW)};

void tc_crash_over(const struct tc_examiner *examiner, const struct tc_difference *difference,
                   const char *witness) {
  struct tc_judge *judge = examiner->judge;
  char id[ID_TEXT];
  (void)snprintf(id, sizeof id, "%08x", tc_id_of(judge, difference));
  char variant[VARIANT_TEXT];
  (void)snprintf(variant, sizeof variant, "%s/%08x", id, tc_variant_in(judge, difference).way);
  if (tc_is_note(judge, difference->is_private) || strstr(examiner->known_ids, variant))
    return;
  char buffer[VALUES_TEXT];
  struct tc_text values = tc_text_in(buffer, sizeof buffer);
  tc_print_both_values(&values, difference);
  (void)fprintf(stderr, "==twincall== finding %s [%s] in %s\n%s\n  %s\n%s", id,
                tc_kind_name(difference->kind), examiner->sides->callable->name, witness,
                difference->path, buffer);
  frames[tc_id_of(judge, difference) % (1 << BITS)](tc_id_of(judge, difference) >> BITS, FRAMES);
}
