/* Gives a module's inline counters whole pages of their own, so that the shim can map the segment
 * over them. This file is linked first, and adds two page-aligned sections. The first is empty and
 * makes the counters start on a page. Linkers put the second right after the counters, which pads
 * their last page. It holds a mark, by which the shim checks that the linker really did so. */
#include "shim/feedback/fence.h"

#include "protocol.h"

#define ALIGN_TO_PAGE ".balign " IJON_TEXT_(IJON_PAGE) "\n"

__asm__(".pushsection __sancov_cntrs,\"awR\",@progbits\n" ALIGN_TO_PAGE
        ".popsection\n"
        ".pushsection ijon_fence,\"awR\",@progbits\n" ALIGN_TO_PAGE ".asciz \"" IJON_FENCE_MARK
        "\"\n"
        ".popsection\n");
