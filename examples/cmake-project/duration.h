#ifndef DURATION_H
#define DURATION_H

#include <stddef.h>

/* Writes seconds as H:MM:SS, in the manner of snprintf. */
int duration_format(char *text, size_t size, int seconds);

/* The seconds in H:MM:SS, or -1. */
int duration_parse(const char *text);

#endif
