/* The confirmed differences of a run. It joins those that have one cause, sets the accepted apart,
 * and drops those that say nothing new. */
#ifndef TWINCALL_SEARCH_CASEBOOK_H
#define TWINCALL_SEARCH_CASEBOOK_H

#include "model/evidence.h"
#include "store/database.h"
#include "subject/subject.h"

typedef struct Casebook Casebook;

/* Shows the user a finding as soon as it is confirmed.  */
typedef void Announce(const Finding *finding, bool is_single);

/* `earlier` is that of the configuration before this one. It and `database` may be NULL. */
Casebook *casebook_new(const Subject *subject, Database *database, const Casebook *earlier,
                       Announce *announce);
void casebook_free(Casebook *casebook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Casebook, casebook_free)

/* Stores it and then, if it is a new finding, prints it: what the user has seen survives a kill.
 * One that cannot be stored still counts. */
void casebook_enter(Casebook *casebook, const Finding *sighting);

/* The number of findings that count against the patch, with those of the earlier configurations. */
size_t casebook_count(const Casebook *casebook);

/* Whether confirming this event would be likely to raise that number. */
bool casebook_would_grow(const Casebook *casebook, const Candidate *event);

/* Whether the event would add nothing to what is confirmed, here or in an earlier configuration. */
bool casebook_covers(const Casebook *casebook, const Candidate *event);

/* The id of the finding that shows what this event is about, or NULL. */
const char *casebook_id_of(const Casebook *casebook, const Candidate *event);

void casebook_conclude(Casebook *casebook, Evidence *evidence);

#endif
