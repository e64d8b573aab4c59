/* The return addresses on the stack. They get names only if a report prints them. */
#ifndef TWINCALL_TRACE_H
#define TWINCALL_TRACE_H

enum { TC_TRACE_DEPTH = 40 };

struct tc_trace {
  int depth;
  const void *fault; /* the frame that a signal interrupted, if any */
  void *frames[TC_TRACE_DEPTH];
};

void tc_trace_capture(struct tc_trace *trace); /* keeps errno */

#endif
