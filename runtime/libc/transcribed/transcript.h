/* Calls that act on state which a replay can neither copy nor put back, such as a zlib stream or
 * the signal mask. The live side's requests and answers are written down in order. A replay that
 * makes the same requests would get the same answers, so it is given them. One that makes other
 * requests, or fewer, cannot be compared.
 *
 * Only shadow builds use these models. A worker runs the real code on each side. */
#ifndef TWINCALL_LIBC_TRANSCRIPT_H
#define TWINCALL_LIBC_TRANSCRIPT_H

#include "libc/record.h"

/* The request is all that the answer depends on, apart from earlier requests. Returns zeroed room
 * for the answer on the live side, that answer in a replay, and NULL if there is no comparison. */
void *tc_transcribe(const char *function, const int64_t *request, size_t request_size,
                    size_t answer_size);

/* Ends a replay whose request turns out to differ after all. */
void tc_depart_from_transcript(const char *function);

/* The model of the function at this address, or NULL. */
tc_code *tc_signal_model(tc_code *function);
tc_code *tc_zlib_model(tc_code *function, const char *name);

#endif
