/* Choices: which calls of a run fail, and where time passes.
 *
 * They belong to the input, and follow its last byte wherever it is held in memory. The program is
 * given only the bytes before them. So they need no place of their own in a batch, a corpus or a
 * fleet's stream. */
#ifndef IJON_PROTOCOL_CHOICES_H
#define IJON_PROTOCOL_CHOICES_H

#include <stddef.h>
#include <stdint.h>

enum ijon_variation { IJON_VARY_ALLOCATIONS, IJON_VARY_IO, IJON_VARY_CLOCK, IJON_VARIATION_COUNT };

enum {
  IJON_MOST_CHOICES = 8,
  IJON_CHOICE_MARK = 0x1c4f8ec3,
  /* A choice with this as its variation asks for a list of the calls that could be varied after the
   * other choices have been met. Its `way` has a bit for each variation that is wanted. */
  IJON_LIST_CALLS = 0xff,
  /* The site of that list's records, which no annotation has. `count` has a bit for each way in
   * which the call can go, and `key` and `value` hold the first 16 bytes of a choice. */
  IJON_CALL_SITE = 0xff00
};

/* A bit of a place that the plugin has named. It stores the name in ijon_shim_place before each
 * call, and lists all in the section ijon_places. Any other place is known by its address. */
#define IJON_NAMED_PLACE 0x80000000U

struct ijon_choice {
  /* In a build that has its place, a call is the `hit`-th from there. In any other it is the
   * `number`-th of its variation in the run. Both count from 1. */
  uint32_t place;
  uint32_t hit;
  uint32_t number;
  uint16_t build;
  uint8_t variation;
  uint8_t way;
  uint32_t check;
  uint32_t mark;
};

static inline uint32_t ijon_check_of_choice(const struct ijon_choice* choice) {
  const uint32_t odd = 0x9e3779b1U;
  const uint32_t rest =
      (uint32_t)choice->build << 16 | (uint32_t)choice->variation << 8 | choice->way;
  return (((choice->place * odd + choice->hit) * odd + choice->number) * odd + rest) * odd;
}

/* The size of an input without its choices. */
static inline size_t ijon_plain_size(const uint8_t* input, size_t size) {
  struct ijon_choice last;
  for (int count = 0; count < IJON_MOST_CHOICES && size >= sizeof last;
       count++, size -= sizeof last) {
    __builtin_memcpy(&last, input + size - sizeof last, sizeof last);
    if (last.mark != IJON_CHOICE_MARK || last.check != ijon_check_of_choice(&last)) break;
  }
  return size;
}

/* Starts each line of stderr that puts a choice into words. A place in it is "(MODULE+0xOFFSET)",
 * and the offsets of its callers may follow that one, each after a space. */
#define IJON_CHOICE_PREFIX "ijon: varied: "
/* In a typed test the line ends with this, and the number of lines that its example has so far. */
#define IJON_EXAMPLE_LINES_MARK ", in the example's line "

/* The functions of C that a choice can make fail. */
#define IJON_VARIED_FUNCTIONS                                                                   \
  "malloc calloc realloc reallocarray aligned_alloc posix_memalign strdup strndup open open64 " \
  "openat openat64 fopen fopen64 read pread pread64 fread recv write pwrite pwrite64 fwrite "   \
  "send fsync fdatasync"

/* Whose code makes the present call. The plugin keeps that in the thread's ijon_shim_caller. */
enum ijon_caller {
  IJON_CALLER_PROGRAM,
  /* The harness's file is the program too, unless some other file has code. */
  IJON_CALLER_HARNESS_FILE,
  IJON_CALLER_HARNESS
};

#endif
