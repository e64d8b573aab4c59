#include "duration.h"

#include <stdio.h>
#include <twincall.h>

int duration_format(char *text, size_t size, int seconds) {
  twincall_assume(seconds >= 0);
  return snprintf(text, size, "%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

int duration_parse(const char *text) {
  int hours;
  int minutes;
  int seconds;
  if (sscanf(text, "%5d:%2d:%2d", &hours, &minutes, &seconds) != 3)
    return -1;
  return (hours * 3600) + (minutes * 60) + seconds;
}
