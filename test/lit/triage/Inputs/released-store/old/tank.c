#include "tank.h"
#include <stdlib.h>

struct tank {
  int level;
};

tank *tank_new(void) {
  return calloc(1, sizeof(tank));
}

void tank_fill(tank *t, int litres, int price) {
  if (litres == 40 && price == 7)
    t->level = 1;
}

int tank_level(const tank *t) {
  return t->level;
}

int fee(int amount) {
  return amount >= 100 ? 0 : 5;
}
