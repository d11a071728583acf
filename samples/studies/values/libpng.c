/* The harness of the case study, which links to a log that nothing writes here. */
#include "../common/log.c"
#include "../libpng/harness.c"
