/* What `twincall run` and the plugin exchange, in the folder that RUN_VARIABLE names. The driver
 * includes this too. docs/design/run-protocol.md describes the contents. */
#ifndef TWINCALL_RUN_FILES_H
#define TWINCALL_RUN_FILES_H

#define RUN_VARIABLE "TWINCALL_RUN"
#define RUN_VARIANT_VARIABLE "TWINCALL_RUN_VARIANT" /* tells apart two builds of one source */

#define RUN_TREE "tree" /* both revisions are built there, one after the other */
#define RUN_PLAN "plan.json"
#define RUN_OPTIONS "options"
#define RUN_EVENTS "events"

#endif
