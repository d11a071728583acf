/* Waits for descriptors, such as `poll`. A server tells the supervisor how long each may last,
 * which can then let that time pass at once. One that times out brings its clock to that end. */
#ifndef IJON_SHIM_WORLD_WAITS_H
#define IJON_SHIM_WORLD_WAITS_H

#pragma GCC visibility push(hidden)

void ijon_connect_waits(void);

#pragma GCC visibility pop

#endif
