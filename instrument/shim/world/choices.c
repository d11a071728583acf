#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_touch. */

#include "shim/world/choices.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "shim/base/modules.h"
#include "shim/base/segment.h"
#include "shim/faults/msan.h"
#include "shim/faults/report.h"
#include "shim/feedback/counters.h"

enum {
  /* The calls of a variation that are listed. After those, only the first from each place is. */
  MOST_LISTED_CALLS = 1024,
  HIT_COUNT_SITE = IJON_CALL_SITE + 1,
  MINUTE = 60,
  HOUR = 60 * MINUTE,
  DAY = 24 * HOUR,
  MOST_SAID_CALLERS = 16,
  WORDS_BYTES = 1024
};

/* Each is a little past the limits that programs commonly set. */
static const struct {
  uint32_t seconds;
  const char* words;
} time_steps[] = {{2, "2 seconds"},        {70, "70 seconds"},      {11 * MINUTE, "11 minutes"},
                  {2 * HOUR, "2 hours"},   {2 * DAY, "2 days"},     {40 * DAY, "40 days"},
                  {400 * DAY, "400 days"}, {3660 * DAY, "10 years"}};

uint8_t ijon_shim_varied;

/* An ijon_caller. The plugin has a harness set it. */
IJON_EXPORT _Thread_local uint8_t ijon_shim_caller __attribute__((tls_model("initial-exec")));
/* The plugin defines it wherever there is code from a file other than the harness's. */
extern IJON_OPTIONAL const uint8_t ijon_has_program_file;

IJON_EXPORT uint32_t ijon_shim_place;
extern IJON_OPTIONAL const uint32_t __start_ijon_places[], __stop_ijon_places[];

/* A hash of the sizes and the build ids of all the code that was loaded at the start. */
static uint16_t build;

static struct {
  struct ijon_choice choices[IJON_MOST_CHOICES];
  uint32_t hits[IJON_MOST_CHOICES]; /* of each choice's place */
  bool has_place[IJON_MOST_CHOICES];
  uint32_t count;
  uint32_t met;
  uint32_t calls[IJON_VARIATION_COUNT];
  uint8_t listed; /* a bit for each variation */
} run;

struct call {
  enum ijon_variation variation;
  const char* function;
  uintptr_t address; /* 0 for the clock, whose caller a sanitizer would hide */
  uint8_t ways;      /* a bit for each that the real call could go */
  uint32_t name;     /* of its place, or 0 */
};

static int add_to_build(struct dl_phdr_info* object, size_t size, void* unused) {
  (void)size, (void)unused;
  for (int index = 0; index < object->dlpi_phnum; index++) {
    const ElfW(Phdr)* part = &object->dlpi_phdr[index];
    if (part->p_flags & PF_X) build = (uint16_t)ijon_simple_hash(part->p_memsz << 16 | build);
    const uint8_t* notes = (const uint8_t*)(object->dlpi_addr + part->p_vaddr);
    for (size_t at = 0; part->p_type == PT_NOTE && at < part->p_memsz; at++)
      build = (uint16_t)ijon_simple_hash((uint32_t)notes[at] << 16 | build);
  }
  return 0;
}

void ijon_prepare_choices(void) { dl_iterate_phdr(add_to_build, NULL); }

/* Only the program's own list of names is at hand, so a library is taken to have any other. */
static bool has_place(const struct ijon_choice* choice) {
  if (choice->build == build) return true;
  if (!(choice->place & IJON_NAMED_PLACE)) return false;
  for (const uint32_t* name = __start_ijon_places; name < __stop_ijon_places; name++)
    if (*name == choice->place) return true;
  return ijon_has_instrumented_library();
}

void ijon_load_choices(const uint8_t* bytes, size_t size) {
  ijon_shim_varied = 0;
  if (size == 0) return;
  ijon_shim_caller = IJON_CALLER_PROGRAM;
  ijon_shim_place = 0;
  memset(&run, 0, sizeof run);
  for (size_t at = 0; at < size; at += sizeof *run.choices) {
    struct ijon_choice* choice = &run.choices[run.count];
    memcpy(choice, bytes + at, sizeof *choice);
    if (choice->variation == IJON_LIST_CALLS && ijon_segment) run.listed = choice->way;
    if (choice->variation >= IJON_VARIATION_COUNT || choice->way >= 8) continue;
    ijon_shim_varied |= (uint8_t)(1U << choice->variation);
    run.has_place[run.count++] = has_place(choice);
  }
  ijon_shim_varied |= run.listed;
}

static void list(struct ijon_choice choice, uint8_t ways) {
  struct ijon_log* log = &ijon_segment->log;
  struct ijon_record* hits =
      ijon_touch(log, HIT_COUNT_SITE, (uint64_t)choice.variation << 32 | choice.place, 0);
  if (!hits) return;
  choice.hit = (uint32_t)++hits->value;
  if (run.met < run.count || (choice.number > MOST_LISTED_CALLS && choice.hit > 1)) return;
  uint64_t words[2];
  memcpy(words, &choice, sizeof words);
  struct ijon_record* record = ijon_touch(log, IJON_CALL_SITE, words[0], words[1]);
  if (record) record->count = ways;
}

/* The call may lie in a template of the C++ library, so its callers are named too. */
static void write_offsets(char* text, size_t room, uintptr_t address,
                          const struct ijon_code* code) {
  uintptr_t callers[MOST_SAID_CALLERS];
  const int count = ijon_segment ? ijon_read_callers(address, callers, MOST_SAID_CALLERS) : 0;
  size_t used = (size_t)snprintf(text, room, "0x%zx", (size_t)(address - 1 - code->base));
  for (int index = 0; index < count && used < room; index++) {
    if (callers[index] <= code->start || callers[index] > code->end) break;
    used += (size_t)snprintf(text + used, room - used, " 0x%zx",
                             (size_t)(callers[index] - 1 - code->base));
  }
}

static unsigned count_example_lines(void) {
  if (!ijon_segment || !ijon_segment->tests.is_present) return 0;
  const struct ijon_transcript* transcript = &ijon_segment->tests.transcript;
  unsigned lines = 0;
  for (uint32_t at = 0; at < transcript->text_size && at < IJON_TRANSCRIPT_BYTES; at++)
    lines += transcript->text[at] == '\n';
  return lines;
}

static void say(const struct call* call, const struct ijon_code* code, uint32_t hit, int way) {
  static const char* const small[] = {"first", "second",  "third",  "fourth", "fifth",
                                      "sixth", "seventh", "eighth", "ninth"};
  static const char* const endings[] = {"th", "st", "nd", "rd"};
  static const char* const effects[] = {"failed", "came up short", "was interrupted"};
  char number[sizeof "4294967295th"];
  char offsets[WORDS_BYTES / 4];
  char ending[sizeof IJON_EXAMPLE_LINES_MARK "4294967295"] = "";
  char text[WORDS_BYTES];
  const unsigned lines = count_example_lines();
  if (lines > 0) snprintf(ending, sizeof ending, IJON_EXAMPLE_LINES_MARK "%u", lines);
  if (hit <= sizeof small / sizeof *small)
    snprintf(number, sizeof number, "%s", small[hit - 1]);
  else
    snprintf(number, sizeof number, "%u%s", hit,
             endings[hit % 10 < 4 && hit / 10 % 10 != 1 ? hit % 10 : 0]);
  if (call->variation == IJON_VARY_CLOCK) {
    snprintf(text, sizeof text,
             IJON_CHOICE_PREFIX "%s passed before the %s reading of the clock%s\n",
             time_steps[way].words, number, ending);
  } else {
    write_offsets(offsets, sizeof offsets, call->address, code);
    snprintf(text, sizeof text, IJON_CHOICE_PREFIX "the %s %s at (%s+%s) %s%s\n", number,
             call->function, *code->name ? code->name : (const char*)getauxval(AT_EXECFN), offsets,
             effects[way], ending);
  }
  if (write(STDERR_FILENO, text, strlen(text)) < 0) return;
}

static bool is_harness_calling(void) {
  return ijon_shim_caller == IJON_CALLER_HARNESS ||
         (ijon_shim_caller == IJON_CALLER_HARNESS_FILE &&
          (&ijon_has_program_file || ijon_has_instrumented_library()));
}

static int choose(const struct call* call) {
  const int saved_errno = errno;
  struct ijon_code code = {.name = ""};
  ijon_enter_shim();
  if (call->address) ijon_find_code(call->address, &code);
  const uint64_t offset = (uint64_t)(code.end - code.start) << 32 | (call->address - code.base);
  const struct ijon_choice present = {
      .place = call->name ? call->name : (uint32_t)ijon_simple_hash(offset) & ~IJON_NAMED_PLACE,
      .number = __atomic_add_fetch(&run.calls[call->variation], 1, __ATOMIC_RELAXED),
      .build = build,
      .variation = (uint8_t)call->variation};
  if (run.listed >> call->variation & 1) list(present, call->ways);

  int way = IJON_UNVARIED;
  for (uint32_t index = 0; index < run.count; index++) {
    const struct ijon_choice* choice = &run.choices[index];
    if (choice->variation != call->variation) continue;
    const bool is_meant = run.has_place[index]
                              ? choice->place == present.place && ++run.hits[index] == choice->hit
                              : choice->number == present.number;
    if (!is_meant || !(call->ways >> choice->way & 1)) continue;
    way = choice->way;
    run.met++;
    if (!ijon_segment || (ijon_modes & IJON_MODE_DIAGNOSE))
      say(call, &code, choice->hit ? choice->hit : 1, way);
  }
  ijon_leave_shim();
  errno = saved_errno;
  return way;
}

int ijon_choose(enum ijon_variation variation, const char* function, const void* place,
                uint8_t ways) {
  const uint32_t name = ijon_shim_place;
  ijon_shim_place = 0;
  if (is_harness_calling()) return IJON_UNVARIED;
  return choose(&(struct call){variation, function, (uintptr_t)place, ways, name});
}

bool ijon_shim_fails(enum ijon_variation variation, const char* function, const void* place) {
  return ijon_choose(variation, function, place, 1 << IJON_FAILS) == IJON_FAILS;
}

uint32_t ijon_choose_time_step(void) {
  const int way = choose(&(struct call){.variation = IJON_VARY_CLOCK, .ways = UINT8_MAX});
  return way == IJON_UNVARIED ? 0 : time_steps[way].seconds;
}

/* A harness that ends while it is running would count as one that has called exit. */
_Noreturn void ijon_shim_pass_run(void) {
  if (ijon_segment && ijon_segment->control.server == getppid())
    ijon_segment->control.phase = IJON_PHASE_STARTING;
  _exit(0);
}
