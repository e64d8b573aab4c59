#ifndef TWINCALL_STACK_TRACE_H
#define TWINCALL_STACK_TRACE_H

#include "core/trace.h"
#include "support/text.h"

#include <stdbool.h>

enum { TC_NAME_BYTES = 256 };

struct tc_place {
  char function[TC_NAME_BYTES];
  char file[4 * TC_NAME_BYTES];
  unsigned line; /* 0 if it is not known */
};

/* The first two tell the program's frames from the runtime's by their shared object. */
enum tc_frames { TC_FRAMES_IN_CALL, TC_FRAMES_OF_CALLER, TC_ALL_FRAMES };

/* Calls back for each frame, inlined ones too, from the innermost. */
typedef void tc_frame_visitor(const struct tc_place *place, void *context);
void tc_trace_resolve(const struct tc_trace *trace, enum tc_frames frames, tc_frame_visitor *visit,
                      void *context);

#endif
