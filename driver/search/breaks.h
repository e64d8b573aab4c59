/* Enters what a patch takes out of the public interface among the findings. */
#ifndef TWINCALL_SEARCH_BREAKS_H
#define TWINCALL_SEARCH_BREAKS_H

#include "search/search.h"

/* In each configuration. With `stored` findings, only what is among those. */
void search_enter_breaks(const Search *search, const GPtrArray *stored);

#endif
