#ifndef TWINCALL_SEARCH_SANITIZER_H
#define TWINCALL_SEARCH_SANITIZER_H

/* The sanitizer's report in a worker's output, as a plain build would print it; or NULL. */
char *sanitizer_report_in(const char *output);

#endif
