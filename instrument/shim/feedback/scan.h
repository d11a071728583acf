/* Lists the counters in a range that are not zero, and clears them. This is the shim's inner loop.
 */
#ifndef IJON_SHIM_FEEDBACK_SCAN_H
#define IJON_SHIM_FEEDBACK_SCAN_H

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) || defined(__i386__)
#define IJON_HAS_WIDE_SCAN
#include <immintrin.h>
#endif

enum { IJON_SCAN_BLOCK = 64 };

/* Appends the counters of one block that `bits` marks, each as its index times 256 plus its count.
 */
static inline __attribute__((always_inline)) uint32_t* ijon_list_block(uint8_t* counters,
                                                                       uint32_t index,
                                                                       uint64_t bits,
                                                                       uint32_t* list) {
  for (; bits; bits &= bits - 1) {
    const uint32_t edge = index + (uint32_t)__builtin_ctzll(bits);
    *list++ = edge << 8 | counters[edge];
  }
  memset(&counters[index], 0, IJON_SCAN_BLOCK);
  return list;
}

static inline uint32_t* ijon_scan_plain(uint8_t* counters, uint32_t index, uint32_t end,
                                        uint32_t* list) {
  for (; index < end; index += IJON_SCAN_BLOCK) {
    uint64_t words[IJON_SCAN_BLOCK / 8];
    uint64_t bits = 0;
    memcpy(words, &counters[index], sizeof words);
    for (unsigned word = 0; word < IJON_SCAN_BLOCK / 8; word++)
      for (unsigned byte = word * 8; words[word] && byte < word * 8 + 8; byte++)
        bits |= (uint64_t)(counters[index + byte] != 0) << byte;
    if (bits) list = ijon_list_block(counters, index, bits, list);
  }
  return list;
}

#ifdef IJON_HAS_WIDE_SCAN
__attribute__((target("avx2,bmi"))) static inline uint32_t* ijon_scan_wide(uint8_t* counters,
                                                                           uint32_t index,
                                                                           uint32_t end,
                                                                           uint32_t* list) {
  const __m256i zero = _mm256_setzero_si256();
  for (; index < end; index += IJON_SCAN_BLOCK) {
    const __m256i low = _mm256_load_si256((const __m256i*)&counters[index]);
    const __m256i high = _mm256_load_si256((const __m256i*)&counters[index + 32]);
    const __m256i both = _mm256_or_si256(low, high);
    if (__builtin_expect(_mm256_testz_si256(both, both), 1)) continue;
    const uint64_t low_zeros = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, zero));
    const uint64_t high_zeros = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, zero));
    list = ijon_list_block(counters, index, ~(high_zeros << 32 | low_zeros), list);
  }
  return list;
}
#endif

/* Scans whole blocks from `index` until `end` is covered, and returns the new end of `list`. Both
 * `index` and the address of `counters` must be multiples of IJON_SCAN_BLOCK, and `list` must have
 * room for every counter in those blocks. */
static inline uint32_t* ijon_scan(uint8_t* counters, uint32_t index, uint32_t end, uint32_t* list) {
#ifdef IJON_HAS_WIDE_SCAN
  if (__builtin_cpu_supports("avx2")) return ijon_scan_wide(counters, index, end, list);
#endif
  return ijon_scan_plain(counters, index, end, list);
}

#endif
