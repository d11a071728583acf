/* The fence gives a module's inline counters whole pages of their own, so that the shim can map the
 * segment over them. It is two page-aligned sections. The first is empty and makes the counters
 * start on a page. Linkers put the second right after the counters, most because it follows here
 * and mold because its name sorts next, which pads their last page. It holds a mark, by which
 * counters.c checks that the linker really did so.
 *
 * From libijon-engine.a the fence comes after the program's objects. The empty section then pads
 * the counters themselves to whole pages. */
#ifndef IJON_SHIM_FEEDBACK_FENCE_H
#define IJON_SHIM_FEEDBACK_FENCE_H

#include "protocol.h"

#define IJON_FENCE_MARK "end of counters"

#define IJON_PAGE_SECTION(name) \
  ".pushsection " name ",\"awR\",@progbits\n.balign " IJON_TEXT_(IJON_PAGE) "\n"

/* clang-format off */
#define IJON_FENCE()                                                           \
  __asm__(IJON_PAGE_SECTION("__sancov_cntrs") ".popsection\n"                  \
          IJON_PAGE_SECTION("__sancov_cntrs_end") ".asciz \"" IJON_FENCE_MARK "\"\n.popsection\n")
/* clang-format on */

#endif
