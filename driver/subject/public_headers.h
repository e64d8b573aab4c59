/* Tells the headers that callers include from those that only the project's own files share. */
#ifndef TWINCALL_SUBJECT_PUBLIC_HEADERS_H
#define TWINCALL_SUBJECT_PUBLIC_HEADERS_H

#include "revisions/revision.h"

typedef struct {
  GPtrArray *paths;    /* the public headers, and all that they include */
  bool is_guess;       /* the build installs none, and no folder is called include */
  bool has_no_headers; /* it is a library whose callers must declare its functions themselves */
} PublicHeaders;

PublicHeaders *public_headers_find(Revision *revision);
void public_headers_free(PublicHeaders *headers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PublicHeaders, public_headers_free)

/* The first that has this word outside directives, or NULL. */
const char *public_header_naming(const PublicHeaders *headers, Revision *revision,
                                 const char *name);

#endif
