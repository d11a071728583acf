/* Runs a harness's own mutator and crossover for ijond, and gives them LLVMFuzzerMutate. This is
 * linked into harnesses only. */
#ifndef IJON_SHIM_ENTRY_MUTATORS_H
#define IJON_SHIM_ENTRY_MUTATORS_H

#include "shim/base/visibility.h"

#pragma GCC visibility push(hidden)

/* Tells ijond which of the two the harness defines. It is weak because attach.c, which is in every
 * program, refers to it. */
void ijon_announce_mutators(void) IJON_OPTIONAL;

/* Makes the inputs that the segment's ijon_mutation_order asks for. */
void ijon_fill_mutation_order(void);

#pragma GCC visibility pop

#endif
