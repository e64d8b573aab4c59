#include "plan.h"

bool tc_skips_old_side;
