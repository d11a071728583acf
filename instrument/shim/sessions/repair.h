/* Gives each copy the descriptors and timers of the frozen process, as they were then. */
#ifndef IJON_SHIM_SESSIONS_REPAIR_H
#define IJON_SHIM_SESSIONS_REPAIR_H

#pragma GCC visibility push(hidden)

/* In the frozen process: takes the supervisor's list of repairs, and reads the timers. */
void ijon_take_repairs(void);

/* In a copy: the first before its threads are revived, and the second after. */
void ijon_repair_descriptors(void);
void ijon_repair_timers(void);

#pragma GCC visibility pop

#endif
