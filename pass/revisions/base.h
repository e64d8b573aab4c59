/* The recorded old revision: a folder with the bitcode of each file and one index.
 * docs/design/pass.md gives the format. */
#ifndef TWINCALL_BASE_H
#define TWINCALL_BASE_H

#include "unit.h"

struct base_file {
  char *id;           /* names its bitcode */
  char *path;         /* absolute */
  char *settings;     /* compiler and flags that must be the same in both revisions */
  char *macros;       /* a hash that tells apart builds of one file with different flags */
  uint64_t contents;  /* a hash of its bitcode */
  GPtrArray *symbols; /* "E" or "S", for extern or static, then the name */
  struct unit *unit;  /* once it is loaded; the caller of base_load frees it */
};

struct base;

/* Each reports its own errors, as diagnostics on the module. */
void base_record(LLVMModuleRef module, unsigned level, const char *folder);
struct base *base_open(LLVMModuleRef module, unsigned level, const char *folder);
struct unit *base_load(struct base *base, struct base_file *file);
void base_close(struct base *base);

/* The old revision of the file that is being compiled, or NULL. */
struct base_file *base_match(struct base *base, const struct unit *new_unit);

/* The file that defines an extern symbol; with `or_static`, else the only one with such a static.
 */
struct base_file *base_definer(const struct base *base, const char *name, bool or_static);

/* Hashes. Bases of one project nearly always share the first, which may be 0 for unknown. */
uint64_t base_project(const struct base *base);
uint64_t base_contents(const struct base *base);

/* Does the new revision still have a file in this one's place? */
bool base_file_survives(const struct base *base, const struct base_file *file);

/* The files that define a symbol, the likeliest first. The caller frees the array. */
GPtrArray *base_definers(const struct base *base, const struct symbol *symbol);

char *source_path_of(LLVMModuleRef module);

/* In one write, so that parallel compilers do not mix their lines. On false, errno says why. */
bool append_at_once(const char *path, const GString *text);

#endif
