/* ---- Annotations ------------------------------------------------------------------------------
 * A site is one annotation's file, line and kind. Sites share nothing with each other or with
 * edges. A value is any integer, enumeration, pointer or floating-point number. */

/* IJON_SET(v), IJON_SET(x, y), and so on up to eight: each new value or tuple is new coverage. */
#define IJON_SET(...) IJON_TUPLE_(IJON_KIND_SET, __VA_ARGS__)
/* As IJON_SET, and how often the value occurs counts too, in AFL's eight buckets. */
#define IJON_INC(...) IJON_TUPLE_(IJON_KIND_INC, __VA_ARGS__)

/* IJON_MAX(v), IJON_MAX(slot, v): keeps the one input with the best value in each slot. Values
 * order as they do in C, and NaN is ignored. A slot is any 64-bit key. */
#define IJON_MAX(...) IJON_GOAL_(IJON_KIND_MAX, __VA_ARGS__)
#define IJON_MIN(...) IJON_GOAL_(IJON_KIND_MIN, __VA_ARGS__)
#define IJON_MAX_AT(slot, v) IJON_GOAL_2_(IJON_KIND_MAX, slot, v)
#define IJON_MIN_AT(slot, v) IJON_GOAL_2_(IJON_KIND_MIN, slot, v)
/* A slot for each call stack. */
#define IJON_STACK_MAX(v) IJON_GOAL_1_(IJON_KIND_STACK_MAX, v)
#define IJON_STACK_MIN(v) IJON_GOAL_1_(IJON_KIND_STACK_MIN, v)
/* As IJON_MAX, but the goal gets no more effort once v has reached the limit. */
#define IJON_MAX_UNTIL(v, limit) IJON_NOTE_(ijon_note_goal, IJON_KIND_MAX_UNTIL, 0, v, limit)
/* Minimises the absolute difference. */
#define IJON_DIST(a, b) IJON_NOTE_(ijon_note_goal, IJON_KIND_DIST, 0, a, b)

/* Counts the bits in which the two 64-bit values differ. Each new count is new coverage. */
#define IJON_CMP(a, b) IJON_NOTE_(ijon_note_difference, IJON_KIND_CMP, a, b, 0)
/* These record the length of the common prefix, and return it. */
#define IJON_STRDIST(a, b) IJON_MEASURE_(IJON_KIND_STRDIST, ijon_strdist((a), (b)))
#define IJON_MEMDIST(a, b, n) IJON_MEASURE_(IJON_KIND_MEMDIST, ijon_memdist((a), (b), (n)))
/* Records the number of leading zeros, and returns it. It counts 64 bits of a 64-bit value and 32
 * bits of any narrower one. */
#define IJON_BITS(v) IJON_MEASURE_(IJON_KIND_BITS, ijon_leading_zeros(IJON_VALUE_(v)))

/* The virtual state is a number that is mixed into coverage: an edge, or a value of IJON_SET and
 * its relatives, is new again in each state. Goals (IJON_MAX and its relatives) ignore it.
 * IJON_STATE XORs n into the state, so a second call cancels the first. IJON_STATE_SET assigns
 * it. */
#define IJON_STATE(n) IJON_NOTE_(ijon_note_state, IJON_KIND_STATE, n, 0, 0)
#define IJON_STATE_SET(n) IJON_NOTE_(ijon_note_state, IJON_KIND_STATE_SET, n, 0, 0)
/* Evaluates the expression under a state of this site's own, and returns its value. */
#define IJON_CTX(...) IJON_CONTEXT_(IJON_PASTE_(ijon_scope_, __COUNTER__), __VA_ARGS__)

/* Stop and restart the recording of edges and values. Goals are still recorded in between. */
#define IJON_DISABLE() IJON_NOTE_(ijon_note_state, IJON_KIND_DISABLE, 0, 0, 0)
#define IJON_ENABLE() IJON_NOTE_(ijon_note_state, IJON_KIND_ENABLE, 0, 0, 0)

/* The last n values that v had here in this run, a byte for each and at most eight, as in
 * IJON_SET(IJON_RECENT(command, 3)). It is 0 where nothing is recorded. */
#define IJON_RECENT(v, n) IJON_HISTORY_(IJON_VALUE_(v).word, n)
/* The integer v with only its highest `bits` bits. With 2 it counts 0, 1, 2, 3, 4, 6, 8, 12, 16. */
#define IJON_COARSE(v, bits) ijon_coarse((int64_t)(v), bits)
/* How far a comparison is from holding, and 0 if it holds, as in IJON_GAP(size, >=, 128). */
#define IJON_GAP(a, op, b) \
  ijon_gap(IJON_VALUE_(a), (0 op 1) + 2 * (0 op 0) + 4 * (1 op 0), IJON_VALUE_(b))

/* 32-bit hashes. Pass one hash as `old` to the next to combine several values. The stack's hash
 * XORs the hashes of its return addresses, and is the same wherever the program is loaded. */
#define IJON_HASH_INT(old, v) ijon_hashint(IJON_VALUE_(old).word, IJON_VALUE_(v).word)
#define IJON_HASH_STR(old, s) ijon_hashstr(IJON_VALUE_(old).word, (s))
#define IJON_HASH_MEM(old, p, n) ijon_hashmem(IJON_VALUE_(old).word, (p), (n))
#define IJON_HASH_STACK(old) ijon_hashint(IJON_VALUE_(old).word, ijon_hashstack())

/* The names that the original IJON used. They are macros so that each use is a site of its own. Its
 * ijon_hashint, ijon_hashstr, ijon_hashmem, ijon_hashstack, ijon_simple_hash, ijon_strdist and
 * ijon_memdist are functions, defined below, that record nothing. */
#define ijon_max(slot, v) IJON_MAX_AT(slot, v)
#define ijon_min(slot, v) IJON_MIN_AT(slot, v)
#define ijon_map_set(n) IJON_SET(n)
#define ijon_map_inc(n) IJON_INC(n)
#define ijon_set(n) IJON_SET(n)
#define ijon_inc(n) IJON_INC(n)
#define ijon_xor_state(n) IJON_STATE(n)
/* The state becomes the last four bytes pushed. */
#define ijon_push_state(n) IJON_NOTE_(ijon_note_state, IJON_KIND_STATE_PUSH, n, 0, 0)
#define ijon_enable_feedback() IJON_ENABLE()
#define ijon_disable_feedback() IJON_DISABLE()
