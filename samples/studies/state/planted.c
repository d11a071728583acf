/* Selects the bug whose number is in PLANTED_BUG. This file is built with no coverage. */
#include "planted.h"

#include <stdlib.h>

enum { BUG_COUNT = 4 };

int planted[BUG_COUNT + 1];

/* It runs first, since an engine may start to fuzz from a constructor of its own. */
__attribute__((constructor(101))) static void select_bug(void) {
  const char* text = getenv("PLANTED_BUG");
  const long number = text ? strtol(text, NULL, 10) : 0;
  if (number >= 1 && number <= BUG_COUNT) planted[number] = 1;
}
