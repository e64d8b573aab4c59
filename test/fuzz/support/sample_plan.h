/* Stands in for the plugin and the rest of the worker: a plan whose functions take every kind of
 * parameter, for the real decoder and encoder to work on. */
#ifndef TWINCALL_SAMPLE_PLAN_H
#define TWINCALL_SAMPLE_PLAN_H

#include "worker/calls/input.h"

/* `lines` are proposed calls, as docs/check-protocol.md spells them. Returns why they were refused,
 * or NULL. */
const char *sample_encode(const char *lines, struct tc_sequence *encoded);

#endif
