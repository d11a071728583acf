/* ijon.h: annotations that steer a fuzzer.
 *
 * Include it in the program under test and mark the values in which progress shows:
 *
 *     IJON_MAX(player.y, player.x);
 *
 * It works copied alone, as C99 or C++11 and later, with gcc or clang, and has nothing to link.
 * Without ijond an annotation costs one call and changes nothing. -DIJON_OFF removes even that, as
 * does any platform but Linux (64-bit or i386). Arguments are evaluated exactly once in every case,
 * and helpers that return a value still return it.
 *
 * With -DIJON_LIBFUZZER the annotations guide libFuzzer instead of ijond, and under afl-clang-fast
 * they guide AFL++. Both get a map of 2 to the power of IJON_MAP_BITS cells.
 *
 * The annotations are those of Aschermann, Schumilo, Abbasi and Holz, "IJON: Exploring Deep State
 * Spaces via Fuzzing" (IEEE S&P 2020).
 *
 * A program needs only the first section, "Annotations". The rest implements it.
 *
 * In ijon's repository, `./dev header` assembles this file from include/parts/. Edit it there.
 *
 * Copyright (c) The ijon authors. SPDX-License-Identifier: MIT
 */
#if !defined(IJON_H) && !defined(__ASSEMBLER__)
#define IJON_H

/* Treat this file as a system header, so that the warnings that a program turns on for its own code
 * are not reported here. */
#if defined(__GNUC__) && __INCLUDE_LEVEL__ > 0 && !defined(IJON_SHOW_WARNINGS)
#pragma GCC system_header
#endif

#include <stddef.h>
#ifdef IJON_BEFORE_SOURCE_
/* ijon-cc has put this file before the first line of a source. A header of libc would settle which
 * of libc's features are visible, before the source could define _GNU_SOURCE or the like. */
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;
#else
#include <stdint.h>
#endif
#ifdef __linux__
#include <sys/syscall.h>
#endif

/* The version of the layout below. ijond refuses a program that was built with another version. */
#define IJON_LAYOUT_VERSION 2

#include "annotations.h"

#include "layout.h"

#include "call_sites.h"

#include "values.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "helpers.h"

#ifdef IJON_OFF

#define IJON_NOTE_(function, kind, a, b, c) ((void)(a), (void)(b), (void)(c))
#define IJON_MEASURE_(kind, measure) (measure)
#define IJON_HISTORY_(word, length) ((void)(word), (void)(length), 0U)
#define IJON_CONTEXT_(scope, ...) (__VA_ARGS__)

#else

#include "recording.h"

#if defined(IJON_FOR_AFL_) || defined(IJON_FOR_LIBFUZZER_)

#include "recording_for_other_engines.h"

#else

#include "recording_for_ijond.h"

#endif /* the engine */

#include "compare_and_context.h"

#endif /* IJON_OFF */

#ifdef __cplusplus
}
#endif

#endif /* IJON_H */
