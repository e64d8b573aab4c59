/* Adds a finding for what the patch removes from the public interface. */
#ifndef TWINCALL_SEARCH_BREAKS_H
#define TWINCALL_SEARCH_BREAKS_H

#include "search/search.h"

/* Looks in every configuration. Unless `stored` is NULL, only breaks among those findings count. */
void search_enter_breaks(const Search *search, const GPtrArray *stored);

#endif
