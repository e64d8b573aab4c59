/* Lets one source hold both revisions of a function. Include it first. */
#ifndef SIDES_H
#define SIDES_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <twincall.h>
#include <unistd.h>

/* EDITED is a harmless patch, for a function whose point is that both sides run the same calls. */
#ifdef OLD
#define OLD_NEW(old, new) old
#define EDITED (void)0
#else
#define OLD_NEW(old, new) new
#define EDITED (void)(volatile int){0}
#endif

#pragma clang diagnostic ignored "-Wunused-result"

__attribute__((unused)) static void make_file(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  fputs(text, file);
  fclose(file);
}

/* Shows a buffer whole, so that a stray or missing write differs from the plain build. */
__attribute__((unused)) static void dump(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    printf("%02x", ((const unsigned char *)bytes)[i]);
  putchar('\n');
}

#endif
