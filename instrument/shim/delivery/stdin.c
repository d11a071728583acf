/* Delivers each input on stdin, which ijond has connected to a file that can be written too. */
#include <stdio.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/delivery/channel.h"
#include "shim/delivery/cpp_streams.h"
#include "shim/delivery/overwrite.h"

static bool choose(void) { return true; }

static bool deliver(const uint8_t* input, size_t size) {
  const bool is_written =
      ijon_overwrite(STDIN_FILENO, input, size) && lseek(STDIN_FILENO, 0, SEEK_SET) == 0;
  if (ijon_is_persistent && !ijon_is_reused) {
    /* stdio may still hold the rest of the previous input, or remember that it ended. The flush
     * makes it forget its offset, from which a later fseek would find its way into the old buffer.
     */
    __fpurge(stdin);
    fflush(stdin);
    clearerr(stdin);
    ijon_rewind_cpp_streams();
  }
  return is_written;
}

IJON_INTERNAL const struct ijon_channel ijon_stdin_channel = {.choose = choose, .deliver = deliver};
