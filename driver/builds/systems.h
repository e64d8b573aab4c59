/* The build systems that we can drive, and where a tree has one. */
#ifndef TWINCALL_BUILDS_SYSTEMS_H
#define TWINCALL_BUILDS_SYSTEMS_H

#include "revisions/revision.h"

enum { MOST_SYSTEM_STEPS = 4 };

typedef struct {
  const char *name;
  const char *markers[4];               /* one of these files shows that a folder has it */
  const char *steps[MOST_SYSTEM_STEPS]; /* words with spaces between; the last step compiles */
  /* Its feature tests all run while it configures, and it writes compile_commands.json. */
  bool is_generator;
  bool is_last_resort; /* it is tried only if no other build works */
  bool names_objects;  /* its last step names the object of each source as a target */
} System;

/* A system in a folder, which is named from the root. */
typedef struct {
  const System *system;
  char *folder;
} Site;

/* The builds that may compile these files, in the order in which to try them. */
GPtrArray *sites_find(Revision *revision, const GPtrArray *paths);

bool site_is_in(const Site *site, Revision *revision);

/* "CMake in lib/" */
char *site_label(const Site *site);

/* For a system that `names_objects`; none for the others. */
GPtrArray *site_objects(const Site *site, Revision *revision);

/* What a user would type in the root to run it. */
char *site_command_line(const Site *site);

#endif
