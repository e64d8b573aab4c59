/* The requests of one call, in order. */
#include "transcript.h"

#include "support/text.h"

struct turn {
  struct turn *next;
  const char *function;
  void *answer;
  int64_t request[];
};

struct transcript {
  struct turn *first, *last;
  const struct turn *awaited; /* from the replay */
  char reason[128];
};

static void rewind_transcript(void *entry) {
  struct transcript *transcript = entry;
  transcript->awaited = transcript->first;
}

static void compare_transcript(void *entry, const struct tc_comparison *comparison) {
  (void)comparison;
  struct transcript *transcript = entry;
  if (!transcript->awaited)
    return;
  struct tc_text reason = tc_text_in(transcript->reason, sizeof transcript->reason);
  tc_print(&reason, "the new side calls %s where the old side does not",
           transcript->awaited->function);
  __twincall_caveat(TC_VOIDS_AGREEMENT, transcript->reason);
}

void tc_depart_from_transcript(const char *function) {
  tc_give_up("makes a call of %s that the new side does not make", function);
}

void *tc_transcribe(const char *function, const int64_t *request, size_t request_size,
                    size_t answer_size) {
  static const struct tc_entry_kind kind = {.size = sizeof(struct transcript),
                                            .rewind = rewind_transcript,
                                            .compare = compare_transcript};
  struct transcript *transcript = tc_entry(&kind, NULL, 0);
  if (!transcript)
    return NULL;
  if (tc_replaying()) {
    const struct turn *turn = transcript->awaited;
    if (turn && strcmp(turn->function, function) == 0 &&
        memcmp(turn->request, request, request_size) == 0) {
      transcript->awaited = turn->next;
      return turn->answer;
    }
    tc_depart_from_transcript(function);
    return NULL;
  }
  struct turn *turn = tc_scratch(sizeof *turn + request_size);
  void *answer = turn ? tc_scratch(answer_size) : NULL;
  if (!answer)
    return NULL;
  *turn = (struct turn){.function = function, .answer = answer};
  memcpy(turn->request, request, request_size);
  *(transcript->last ? &transcript->last->next : &transcript->first) = turn;
  transcript->last = turn;
  return answer;
}

tc_code *tc_transcribed_model(tc_code *function, const char *name) {
  if (!function || !name || tc_runs_apart())
    return NULL;
  tc_code *model = tc_signal_model(function);
  return model ? model : tc_zlib_model(function, name);
}
