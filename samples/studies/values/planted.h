/* Included before each source of a library. */
#pragma once

/* Stands just before the place where a bad value would do the harm of this bug. */
void planted(int bug, long a, long b, long c);
