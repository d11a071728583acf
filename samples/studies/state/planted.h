/* Included before each source of a library. planted[N] is 1 if bug N is selected, and else 0. */
#pragma once

extern int planted[];
