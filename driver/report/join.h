/* One report on a search, from those on its configurations. */
#ifndef TWINCALL_REPORT_JOIN_H
#define TWINCALL_REPORT_JOIN_H

#include "search/search.h"

/* A target has one row, with its gravest verdict in any configuration. */
Report *report_of_search(const Search *search);

#endif
