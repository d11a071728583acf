/* Records the arguments of calls that the plugin takes for comparisons of text. That is a guess, so
 * an argument may point anywhere. */
#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "protocol/cmplog.h"
#include "shim/base/segment.h"
#include "shim/feedback/comparisons.h"
#include "shim/feedback/exports.h"
#include "shim/feedback/patches.h"

struct text {
  uint8_t bytes[IJON_OPERAND_BYTES + 1];
  size_t size; /* without a final zero */
};

/* This call wakes nobody. It only reads the word, and fails with EFAULT if it cannot. */
static bool is_readable(uintptr_t address) {
  const int saved_errno = errno;
  const uintptr_t word = address / sizeof(uint32_t) * sizeof(uint32_t);
  const bool can_read =
      syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, NULL, &saved_errno, 0) >= 0 ||
      errno == EAGAIN;
  errno = saved_errno;
  return can_read;
}

/* Returns how many bytes it could copy. A sanitizer would check a call of memcpy. */
static size_t copy_readable(void* to, uintptr_t from, size_t size, bool stops_at_zero) {
  size_t copied = 0;
  for (; copied < size && from; copied++) {
    if ((copied == 0 || (from + copied) % IJON_PAGE == 0) && !is_readable(from + copied)) break;
    const uint8_t byte = *(const volatile uint8_t*)(from + copied);
    if (stops_at_zero && byte == 0) break;
    ((uint8_t*)to)[copied] = byte;
  }
  return copied;
}

static struct text read_text(uintptr_t address, size_t size) {
  if (size == (size_t)IJON_TEXT_OF_LIBSTDCXX || size == (size_t)IJON_TEXT_OF_LIBCXX) {
    uintptr_t words[3] = {0};
    copy_readable(words, address, sizeof words, false);
    /* libc++ marks a long string by the lowest bit, and keeps a short one behind its first byte. */
    const bool is_gnu = size == (size_t)IJON_TEXT_OF_LIBSTDCXX;
    const bool is_short = !is_gnu && !(words[0] & 1);
    size = is_short ? (words[0] & UINT8_MAX) / 2 : words[1];
    address = is_gnu ? words[0] : is_short ? address + 1 : words[2];
  }
  struct text text = {0};
  text.size =
      copy_readable(text.bytes, address, size < IJON_OPERAND_BYTES ? size : IJON_OPERAND_BYTES,
                    size == (size_t)IJON_TEXT_TERMINATED);
  return text;
}

static bool is_printable(const struct text* text) {
  for (size_t at = 0; at < text->size; at++)
    if (text->bytes[at] > '~' ||
        (text->bytes[at] < ' ' && text->bytes[at] != '\n' && text->bytes[at] != '\r'))
      return false;
  return text->size > 0;
}

void ijon_shim_compare_texts(const void* a, size_t a_size, const void* b, size_t b_size,
                             const void* place, const void* hook) {
  if (!(ijon_modes & IJON_MODE_COMPARE)) {
    ijon_retire_call(place, hook);
    return;
  }
  if (!ijon_wants_comparison(place)) return;
  const struct text first = read_text((uintptr_t)a, a_size);
  const struct text second = read_text((uintptr_t)b, b_size);
  const bool has_one_size =
      a_size == b_size && a_size <= IJON_OPERAND_BYTES && first.size == second.size;
  if (has_one_size)
    ijon_compare_bytes(place, IJON_COMPARISON_MEMORY, first.bytes, first.size, second.bytes,
                       second.size);
  else if (is_printable(&first) || is_printable(&second))
    ijon_compare_bytes(place, IJON_COMPARISON_STRINGS, first.bytes, SIZE_MAX, second.bytes,
                       SIZE_MAX);
}
