/* A patch changes one byte, which turns `call hook` into `mov $number, %eax`. That is harmless,
 * since the call could have changed %eax too, and no thread can see a one-byte write half done. */
#include "shim/feedback/patches.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "shim/base/guarded.h"
#include "shim/base/modules.h"
#include "shim/base/process.h"
#include "shim/base/segment.h"

#if defined(__x86_64__) || defined(__i386__)

/* The two opcodes, and the length in bytes of either instruction. */
enum { CALL = 0xe8, MOVE = 0xb8, CALL_SIZE = 5 };

enum {
  MOST_CALLS = 1 << 20,
  /* Less than CALL_SIZE, so that neighbouring calls never share a mark. */
  CODE_BYTES_PER_MARK = 4,
  /* Enough for 64 MiB of code. Calls that are a multiple of that apart share a mark. */
  MARK_BYTES = 1 << 21
};

/* The calls to remove. A child's patches are lost when it exits, so this list is in memory that it
 * shares with the fork server. The server patches its own code too, and later children inherit
 * that. */
static struct retired_calls {
  uint32_t count;
  uint8_t* calls[MOST_CALLS];
  uint8_t marks[MARK_BYTES]; /* a bit that is set for each call that has been listed */
}* retired;

/* How many of the listed calls this process has dealt with. */
static uint32_t applied;

void ijon_prepare_patches(void) { retired = ijon_map_guarded(sizeof *retired, MAP_SHARED); }

static uint8_t* marks_of(const uint8_t* call) {
  return &retired->marks[(uintptr_t)call / CODE_BYTES_PER_MARK / 8 % MARK_BYTES];
}

static uint8_t bit_of(const uint8_t* call) {
  return (uint8_t)(1U << (uintptr_t)call / CODE_BYTES_PER_MARK % 8);
}

void ijon_retire_call(const void* place, const void* hook) {
  uint8_t* call = (uint8_t*)place - CALL_SIZE;
  int32_t distance;
  if (!retired || (*marks_of(call) & bit_of(call)) || *call != CALL) return;
  memcpy(&distance, call + 1, sizeof distance);
  const uint32_t count = retired->count;
  if ((const uint8_t*)place + distance != hook || count >= MOST_CALLS) return;
  *marks_of(call) |= bit_of(call);
  retired->calls[count] = call;
  retired->count = count + 1;
}

static bool holds(const struct ijon_code* code, const uint8_t* call) {
  return (uintptr_t)call >= code->start && (uintptr_t)call < code->end;
}

static bool protect(const struct ijon_code* code, int writing) {
  const uintptr_t start = code->start / IJON_PAGE * IJON_PAGE;
  return mprotect((void*)start, code->end - start, PROT_READ | PROT_EXEC | writing) == 0;
}

void ijon_apply_patches(void) {
  if (!retired || applied >= retired->count) return;
  const int saved_errno = errno;
  const bool is_server = !ijon_is_persistent;
  struct ijon_code code = {0};
  bool is_writable = false;
  for (; applied < retired->count; applied++) {
    uint8_t* call = retired->calls[applied];
    if (!holds(&code, call)) {
      if (is_writable) protect(&code, 0);
      is_writable = ijon_find_code((uintptr_t)call, &code) && holds(&code, call) &&
                    protect(&code, PROT_WRITE);
    }
    if (is_writable) {
      if (*call == CALL) *call = MOVE;
    } else if (is_server && (ijon_segment->control.traits & IJON_TRAIT_PERSISTENT)) {
      /* The call is in a library that only the child had loaded, so the server cannot patch it.
       * Clearing the mark lets the next child list the call again and patch it for itself. That is
       * only worth while if children are persistent. */
      *marks_of(call) &= (uint8_t)~bit_of(call);
    }
    if (!is_writable) code = (struct ijon_code){0};
  }
  if (is_writable) protect(&code, 0);
  if (is_server) applied = retired->count = 0;
  errno = saved_errno;
}

void ijon_restart_patches(void) { applied = 0; }

#else

void ijon_prepare_patches(void) {}
void ijon_retire_call(const void* place, const void* hook) { (void)place, (void)hook; }
void ijon_apply_patches(void) {}
void ijon_restart_patches(void) {}

#endif
