#include "trace.h"

#include <errno.h>
#include <execinfo.h>

void tc_trace_capture(struct tc_trace *trace) {
  int error = errno;
  trace->depth = backtrace(trace->frames, TC_TRACE_DEPTH);
  errno = error;
}
