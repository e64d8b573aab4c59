#include "hooks.h"

struct tc_hooks tc_hooks;
