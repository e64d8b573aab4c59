/* The plugin puts both sides' code in this section, so that it can be told from the runtime's. */
#ifndef TWINCALL_WORKER_LIBRARIES_SECTION_H
#define TWINCALL_WORKER_LIBRARIES_SECTION_H

#define TC_SECTION_OF_SIDES "twincall_sides"

#endif
