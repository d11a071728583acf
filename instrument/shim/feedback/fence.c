/* The fence, as the wrappers link it: before the objects of a module. */
#include "shim/feedback/fence.h"

IJON_FENCE();
