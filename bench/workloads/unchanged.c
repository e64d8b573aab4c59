/* The workload that WORKLOAD names, once more under other names and without its edit. */
#include "workload.h"

#ifdef WORKLOAD
#undef OLD
#define workload_prepare unchanged_prepare
#define workload_run unchanged_run
#define workload_marked unchanged_marked
#include WORKLOAD // NOLINT(bugprone-suspicious-include)
#endif
