/* ---- Values ------------------------------------------------------------------------------------
 * IJON_VALUE_ turns an argument of any type into 64 bits, and an ijon_type that says how to read
 * them. */

struct ijon_value {
  uint64_t word;
  uint64_t type;
};

#ifdef __cplusplus
extern "C" {
#endif

IJON_INLINE_ uint64_t ijon_word_of_real(double real) {
  uint64_t word;
  real += 0.0; /* minus zero equals zero */
  __builtin_memcpy(&word, &real, sizeof word);
  return word;
}

#ifdef __cplusplus
}

extern "C++" {
#define IJON_VALUE_(v) ijon_value_of(v)
#define IJON_IF_WIDE_(from, type) (sizeof(from) > 4 ? type : IJON_TYPE_NARROW)
#define IJON_OVERLOAD_(from, word, type) \
  IJON_CONSTANT_ ijon_value ijon_value_of(from v) { return ijon_value{word, type}; }
IJON_OVERLOAD_(int, static_cast<uint64_t>(v), IJON_TYPE_NARROW)
IJON_OVERLOAD_(unsigned, v, IJON_TYPE_NARROW)
IJON_OVERLOAD_(long, static_cast<uint64_t>(v), IJON_IF_WIDE_(long, IJON_TYPE_SIGNED))
IJON_OVERLOAD_(long long, static_cast<uint64_t>(v), IJON_TYPE_SIGNED)
IJON_OVERLOAD_(unsigned long, v, IJON_IF_WIDE_(long, IJON_TYPE_UNSIGNED))
IJON_OVERLOAD_(unsigned long long, v, IJON_TYPE_UNSIGNED)
IJON_OVERLOAD_(double, IJON_AT_RUN_TIME_(ijon_word_of_real(v)), IJON_TYPE_REAL)
IJON_OVERLOAD_(long double, IJON_AT_RUN_TIME_(ijon_word_of_real(static_cast<double>(v))),
               IJON_TYPE_REAL)
template <class Type>
IJON_OVERLOAD_(Type*, IJON_AT_RUN_TIME_(reinterpret_cast<uintptr_t>(v)),
               IJON_IF_WIDE_(void*, IJON_TYPE_UNSIGNED))
IJON_CONSTANT_ ijon_value ijon_value_of(decltype(nullptr)) {
  return ijon_value{0, IJON_IF_WIDE_(void*, IJON_TYPE_UNSIGNED)};
}

template <class Type, bool = __is_enum(Type)>
struct ijon_enumeration {};
template <class Type>
struct ijon_enumeration<Type, true> {
  using integer = __underlying_type(Type);
};
template <class Type, class Integer = typename ijon_enumeration<Type>::integer>
IJON_CONSTANT_ ijon_value ijon_value_of(Type v) {
  return ijon_value_of(static_cast<Integer>(v));
}
}
#else
/* C has no overloading, so these macros inspect the type. The argument appears many times in them,
 * but is evaluated only once. */
#define IJON_IS_REAL_(v) (__builtin_classify_type(v) == 8)
#define IJON_IS_POINTER_(v) (__builtin_classify_type(v) == 5)
#define IJON_INTEGER_TYPE_(v)                                                         \
  (__extension__ _Generic(__builtin_choose_expr(IJON_IS_POINTER_(v), 0UL, (v)) + 0LL, \
       unsigned long long: IJON_TYPE_UNSIGNED,                                        \
       default: sizeof(__builtin_choose_expr(IJON_IS_POINTER_(v), 0UL, (v)) + 0) > 4  \
           ? IJON_TYPE_SIGNED                                                         \
           : IJON_TYPE_NARROW))
/* gcc would fill the high half of a 32-bit pointer with its top bit. */
#define IJON_INTEGER_(v) __builtin_choose_expr(IJON_IS_POINTER_(v), (uintptr_t)(v), (v))
#define IJON_VALUE_(v)                                                                            \
  __builtin_choose_expr(                                                                          \
      IJON_IS_REAL_(v),                                                                           \
      ijon_value_of(ijon_word_of_real((double)__builtin_choose_expr(IJON_IS_REAL_(v), (v), 0.0)), \
                    IJON_TYPE_REAL),                                                              \
      ijon_value_of((uint64_t)IJON_INTEGER_(v), IJON_INTEGER_TYPE_(v)))

IJON_INLINE_ struct ijon_value ijon_value_of(uint64_t word, uint64_t type) {
  struct ijon_value value;
  value.word = word;
  value.type = type;
  return value;
}
#endif
