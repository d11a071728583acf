/* Modules are the program and its shared libraries. The table of the instrumented ones lives in the
 * segment, so a library that each child loads anew keeps its edge numbers. */
#ifndef IJON_SHIM_BASE_MODULES_H
#define IJON_SHIM_BASE_MODULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol.h"

#pragma GCC visibility push(hidden)

/* Where one module is loaded: its base address, and the range of its executable code. */
struct ijon_code {
  uintptr_t base, start, end;
  const char* name; /* empty for the program */
};

/* Finds the module whose code or data holds `address`. If none does, it returns false and leaves
 * `code` as it was. */
bool ijon_find_code(uintptr_t address, struct ijon_code* code);

/* Returns the segment's entry for the module that holds `address`. A module that is new to the
 * table is added, with `edges` edge numbers of its own. Ends the process if there is no room. */
struct ijon_module* ijon_enter_module(uintptr_t address, enum ijon_module_kind kind, size_t edges);

/* The same for libFuzzer's extra counters at `address`. They are a module of their own, beside the
 * one for the edges of their file. */
struct ijon_module* ijon_enter_extra_counters(uintptr_t address, size_t count);

#pragma GCC visibility pop

#endif
