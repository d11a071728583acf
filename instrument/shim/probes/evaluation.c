/* Carries out the orders of a probe that is awake. An order is data, which a target with a memory
 * bug may have changed, so every index in it is checked. */
#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_touch. */

#include <stdarg.h>

#include "shim/probes/floating_point.h"
#include "shim/probes/reads.h"
#include "shim/probes/units.h"

enum {
  /* An address below this is a null pointer, or a small number that stands in for one. */
  LEAST_ADDRESS = 1 << 16,
  /* Annotations that are awake together have their own history, unless their sites are a multiple
   * of this apart. */
  HISTORIES = 256
};

/* While variables are watched, this is in each word of an object until the program writes there. */
static const uint64_t unwritten = 0xcbcbcbcbcbcbcbcb;

/* A history belongs to an annotation and not to an order, since the optimiser may have made several
 * probes of one place. */
static struct history {
  uint32_t run;
  uint64_t bytes;
} histories[HISTORIES];

struct machine {
  const struct ijon_unit* unit;
  const uint64_t* operands;
  bool is_watch;
  bool is_unreadable; /* some word of the present expression could not be read */
  uint32_t depth;
  uint64_t stack[IJON_STACK_DEPTH];
};

static void push(struct machine* machine, uint64_t word) {
  machine->stack[machine->depth++ % IJON_STACK_DEPTH] = word;
}

static uint64_t pop(struct machine* machine) {
  return machine->stack[--machine->depth % IJON_STACK_DEPTH];
}

static double real_of(uint64_t word) { return ijon_as_real(word, IJON_TYPE_REAL); }

static uint64_t extract(uint64_t word, const struct ijon_step* step) {
  const unsigned spare = (64U - step->bits) % 64;
  word = word >> step->shift % 64 << spare;
  if (step->type != IJON_TYPE_REAL)
    return step->type == IJON_TYPE_UNSIGNED ? word >> spare : (uint64_t)((int64_t)word >> spare);
  const union {
    uint32_t word;
    float real;
  } single = {(uint32_t)(word >> 32)};
  return ijon_word_of_real(spare ? single.real : real_of(word));
}

static uint64_t load(struct machine* machine, uint64_t base, const struct ijon_step* step) {
  const size_t size = (step->shift + step->bits + 7U) / 8;
  const bool is_global = step->operation == IJON_PUSH_GLOBAL;
  uint64_t word = unwritten; /* the bytes that are not read stay so, and `extract` drops them */
  if (base < LEAST_ADDRESS ||
      !ijon_read_memory(&word, (uintptr_t)base, (uint32_t)step->number,
                        size < sizeof word ? size : sizeof word, is_global) ||
      (word == unwritten && machine->is_watch && !is_global)) {
    machine->is_unreadable = true;
    return 0;
  }
  return extract(word, step);
}

static uint64_t address_of_global(const struct ijon_unit* unit, const struct ijon_step* step) {
  const uint32_t tag = (uint32_t)(step->number >> 32);
  if (!unit || (uint32_t)unit->id != tag) unit = ijon_find_unit(tag);
  return unit && step->source < unit->global_count ? (uintptr_t)unit->globals[step->source] : 0;
}

static uint64_t integer_of(double real) {
  return real > -9e18 && real < 9e18 ? (uint64_t)(int64_t)real : 0;
}

static uint64_t remember(uint64_t word, const struct ijon_step* step) {
  struct history* history = &histories[step->source % HISTORIES];
  if (history->run != ijon_probe_run) *history = (struct history){.run = ijon_probe_run};
  return ijon_add_to_history(&history->bytes, word, step->bits);
}

static uint64_t combine_reals(uint8_t operation, double a, double b) {
  switch (operation) {
    case IJON_ADD: return ijon_word_of_real(a + b);
    case IJON_SUBTRACT: return ijon_word_of_real(a - b);
    case IJON_MULTIPLY: return ijon_word_of_real(a * b);
    case IJON_DIVIDE: return b == 0 ? 0 : ijon_word_of_real(a / b);
    case IJON_LESS: return a < b;
    default: return a == b;
  }
}

/* The processor would trap on a division by zero, and on that of the least number by -1. */
static uint64_t divide(uint64_t a, uint64_t b, bool is_signed) {
  if (b == 0) return 0;
  if (!is_signed) return a / b;
  return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t combine(const struct ijon_step* step, uint64_t a, uint64_t b) {
  const bool is_signed = step->type != IJON_TYPE_UNSIGNED;
  if (step->type == IJON_TYPE_REAL) return combine_reals(step->operation, real_of(a), real_of(b));
  switch (step->operation) {
    case IJON_ADD: return a + b;
    case IJON_SUBTRACT: return a - b;
    case IJON_MULTIPLY: return a * b;
    case IJON_DIVIDE: return divide(a, b, is_signed);
    case IJON_REMAINDER: return b == 0 ? 0 : a - divide(a, b, is_signed) * b;
    case IJON_LESS: return is_signed ? (int64_t)a < (int64_t)b : a < b;
    case IJON_EQUAL: return a == b;
    case IJON_AND: return a & b;
    case IJON_OR: return a | b;
    case IJON_XOR: return a ^ b;
    case IJON_SHIFT_LEFT: return a << b % 64;
    case IJON_SHIFT_RIGHT: return is_signed ? (uint64_t)((int64_t)a >> b % 64) : a >> b % 64;
    default: return ijon_hashint(a, b);
  }
}

static void count(uint32_t site, uint64_t key, uint64_t value) {
  struct ijon_record* record = ijon_touch(&ijon_segment->log, site, key, value);
  if (record) record->count++;
}

/* As the ijon_note_* functions of ijon.h, which would look for a site in its table. */
static void note(const struct ijon_step* step, uint64_t a, uint64_t b, uint64_t c) {
  struct ijon_log* log = &ijon_segment->log;
  struct ijon_score score;
  if (step->bits < IJON_KIND_MAX) {
    const uint64_t word = step->bits == IJON_KIND_CMP ? (uint64_t)__builtin_popcountll(a ^ b)
                                                      : ijon_word_of_tuple(a, b, c);
    const uint64_t salt = step->number + ijon_current_state(log)->salt;
    if (!log->disabled) count(step->source, ijon_simple_hash(word ^ salt), word);
  } else if (step->bits <= IJON_KIND_DIST &&
             ijon_score_goal(ijon_tag(0, step->bits, step->shift), a, b, c, &score)) {
    struct ijon_record* record = ijon_touch(log, step->source, score.slot, score.value);
    if (record && score.value > record->value) record->value = score.value;
  }
}

static void take_step(struct machine* machine, const struct ijon_step* step) {
  const uint64_t operand = machine->operands[step->source % IJON_MOST_OPERANDS];
  switch (step->operation) {
    case IJON_PUSH_NUMBER: push(machine, step->number); return;
    case IJON_PUSH_OPERAND: push(machine, extract(operand, step)); return;
    case IJON_PUSH_MEMORY: push(machine, load(machine, operand, step)); return;
    case IJON_PUSH_GLOBAL:
      push(machine, load(machine, address_of_global(machine->unit, step), step));
      return;
    default: break;
  }
  const uint64_t top = pop(machine);
  switch (step->operation) {
    case IJON_TO_REAL: push(machine, ijon_word_of_real(ijon_as_real(top, step->type))); break;
    case IJON_TO_INTEGER: push(machine, integer_of(real_of(top))); break;
    case IJON_NARROW: push(machine, extract(top, step)); break;
    case IJON_LOAD: push(machine, machine->is_unreadable ? 0 : load(machine, top, step)); break;
    case IJON_REQUIRE:
      machine->is_unreadable |= top == 0;
      push(machine, 0);
      break;
    case IJON_COARSEN: push(machine, (uint64_t)ijon_coarse((int64_t)top, step->bits)); break;
    case IJON_MEASURE_GAP:
      push(machine, ijon_gap(ijon_value_of(pop(machine), step->type), step->bits,
                             ijon_value_of(top, step->shift)));
      break;
    case IJON_REMEMBER: push(machine, machine->is_unreadable ? 0 : remember(top, step)); break;
    case IJON_NOTE: {
      const uint64_t b = pop(machine);
      if (!machine->is_unreadable) note(step, pop(machine), b, top);
      break;
    }
    case IJON_WATCH:
      if (!machine->is_unreadable) count(step->source, ijon_simple_hash(top), top);
      machine->is_unreadable = false;
      break;
    default: push(machine, combine(step, pop(machine), top));
  }
}

static bool is_due(uint32_t index) {
  const struct ijon_order* order = &ijon_segment->probes.orders[index];
  struct ijon_order_memory* memory = &ijon_order_memories[index];
  if (memory->run != ijon_probe_run) {
    memory->run = ijon_probe_run;
    memory->hits = 0;
  }
  if (memory->hits >= order->most_hits) return false;
  memory->hits++;
  return true;
}

/* Not memset, which a sanitizer would take for the program's own write. */
static void fill(uintptr_t start, size_t size) {
  typedef volatile uint64_t __attribute__((aligned(1), may_alias)) any_word;
  if (start < LEAST_ADDRESS) return;
  for (; size >= sizeof unwritten; size -= sizeof unwritten)
    *(any_word*)(start + size - sizeof unwritten) = unwritten;
  while (size > 0) ((volatile uint8_t*)start)[--size] = (uint8_t)unwritten;
}

__attribute__((noinline)) static void carry_out(uint32_t index, const uint64_t* operands) {
  const struct ijon_probes* probes = &ijon_segment->probes;
  const uint32_t first = probes->orders[index].first_step;
  const uint32_t count = probes->orders[index].step_count;
  struct machine machine;
  machine.is_watch = probes->steps[(first + count - 1) % IJON_MOST_STEPS].operation == IJON_WATCH;
  machine.unit = ijon_order_memories[index].unit;
  machine.operands = operands;
  machine.is_unreadable = false;
  machine.depth = 0;
  for (uint32_t step = 0; step < count; step++)
    take_step(&machine, &probes->steps[(first + step) % IJON_MOST_STEPS]);
}

/* What is filled comes from the program's code alone, so that no order can misdirect it. */
void ijon_shim_fill_object(uint32_t setting, ...) {
  if (ijon_segment->probes.serial != ijon_probe_serial || setting - 1 >= IJON_MOST_ORDERS ||
      !is_due(setting - 1))
    return;
  va_list arguments;
  va_start(arguments, setting);
  const uint64_t start = va_arg(arguments, uint64_t);
  fill((uintptr_t)start, (size_t)va_arg(arguments, uint64_t));
  va_end(arguments);
}

void ijon_shim_hit_probe(uint32_t setting, ...) {
  const struct ijon_probes* probes = &ijon_segment->probes;
  /* A thread that outlives a run may come here while ijond changes the orders. */
  if (probes->serial != ijon_probe_serial || setting - 1 >= IJON_MOST_ORDERS) return;
  const struct ijon_order* first = &probes->orders[setting - 1];
  uint64_t operands[IJON_MOST_OPERANDS];
  va_list arguments;
  va_start(arguments, setting);
  for (unsigned index = 0; index < first->operand_count && index < IJON_MOST_OPERANDS; index++)
    operands[index] = va_arg(arguments, uint64_t);
  va_end(arguments);
  for (uint32_t index = setting - 1;
       index < probes->order_count && index < IJON_MOST_ORDERS &&
       probes->orders[index].unit == first->unit && probes->orders[index].probe == first->probe;
       index++) {
    if (!is_due(index)) continue;
    struct ijon_floating_point environment;
    ijon_hold_floating_point(&environment);
    carry_out(index, operands);
    ijon_restore_floating_point(&environment);
  }
}
