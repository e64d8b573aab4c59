#include "duration.h"

#include <stdio.h>

int main(void) {
  for (int seconds = 0; seconds < 100000; seconds += 997) {
    char text[32];
    duration_format(text, sizeof text, seconds);
    if (duration_parse(text) != seconds) {
      printf("%d came back as %d\n", seconds, duration_parse(text));
      return 1;
    }
  }
  return 0;
}
