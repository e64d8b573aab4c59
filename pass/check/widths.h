/* With WIDTHS_VARIABLE set, the plugin only prints what each line of the project computes, for any
 * target. The driver includes this too. The JSON has each function by name, and in it each line by
 * "FILE:LINE":
 *
 *   {"scale": {"a.c:3": {"file": "a.c", "line": 3, "types": "sext i32 i64;", "code": "..."}}}
 *
 * `types` is equal on two targets if the line computes with the same widths and signs on both.
 * `code` is equal in two revisions, on one target, if the line does the same. */
#ifndef TWINCALL_CHECK_WIDTHS_H
#define TWINCALL_CHECK_WIDTHS_H

#define WIDTHS_VARIABLE "TWINCALL_WIDTHS"

#endif
