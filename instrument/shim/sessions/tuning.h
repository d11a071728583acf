/* The numbers that steer the running of sessions. Times are in nanoseconds. */
#ifndef IJON_SHIM_SESSIONS_TUNING_H
#define IJON_SHIM_SESSIONS_TUNING_H

#include "shim/supervision/system.h"

/* The looks at a busy and silent server before which the supervisor only yields its core. */
enum { IJON_YIELDS = 4 };
/* Between two looks at a server that is busy and silent. The first is about what a simple message
 * takes, and each is twice the last. */
#define IJON_FIRST_PAUSE (IJON_MILLISECOND / 40)
#define IJON_LONGEST_PAUSE IJON_MILLISECOND
/* For a report that is sure to come. A timer beyond the kernel's next tick is cheap to set. */
#define IJON_REPORT_PAUSE (20 * IJON_MILLISECOND)

/* A server has this long to get ready. It is less than ijond's own limit, so that the message comes
 * from the supervisor, which knows more. */
#define IJON_START_LIMIT (9 * IJON_SECOND)
/* One that listens elsewhere, and rests, has this long to open the right socket too. */
#define IJON_WRONG_SOCKET_LIMIT (2 * IJON_SECOND)
#define IJON_START_PAUSE (10 * IJON_MILLISECOND)

/* A server may remember the time from before it was frozen, and then drop the client as idle. So a
 * template is renewed at this age, which is below any usual idle timeout. */
#define IJON_TEMPLATE_LIFE IJON_SECOND
#define IJON_RENEWAL_LIMIT (IJON_SECOND / 2)

/* How often in a row the sleeping threads are woken while they leave a message unread. */
enum { IJON_MOST_WAKINGS = 8 };

/* Of one run's transcript. A server may reply without end. */
enum { IJON_MOST_TRANSCRIPT_BYTES = 1 << 24 };

#endif
