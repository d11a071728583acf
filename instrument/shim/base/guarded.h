/* The shim's own mappings lie between stretches that no access survives. The kernel puts a large
 * block of the heap right beside the latest mapping, so an overflow of that block would otherwise
 * change the shim's data in place of crashing. */
#ifndef IJON_SHIM_BASE_GUARDED_H
#define IJON_SHIM_BASE_GUARDED_H

#include <stddef.h>

#pragma GCC visibility push(hidden)

/* Returns zeroed memory, of which only the touched pages take up room, or null. `sharing` is
 * MAP_PRIVATE or MAP_SHARED. */
void* ijon_map_guarded(size_t size, int sharing);

/* Moves a mapping between guards, and returns its new address. If it cannot, the mapping stays. */
void* ijon_guard(void* mapping, size_t size);

#pragma GCC visibility pop

#endif
