/* The plugin puts the code of both sides in this section, which tells it from the runtime's. */
#ifndef TWINCALL_WORKER_LIBRARIES_SECTION_H
#define TWINCALL_WORKER_LIBRARIES_SECTION_H

#define TC_SECTION_OF_SIDES "twincall_sides"

#endif
