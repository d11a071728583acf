/* ---- IJON_CMP, and IJON_CTX in C++ -------------------------------------------------------------
 * These build on the engine's functions above, and are the same for every engine. */

IJON_NOTE_FUNCTION_(ijon_note_difference) {
  (void)c;
  return (int)ijon_note_measure(file, tag, (uint32_t)__builtin_popcountll(a ^ b));
}

#ifdef __cplusplus
extern "C++" {
/* `(expression, ijon_void())` holds the expression's value or, if it has none, is an ijon_void. */
struct ijon_void {};
template <class Type>
struct ijon_held {
  Type&& value;
};
template <class Type>
IJON_INLINE_ ijon_held<Type> operator,(Type&& value, ijon_void) {
  return ijon_held<Type>{static_cast<Type&&>(value)};
}

/* Holds the context of an IJON_CTX. `close` leaves it as soon as the expression has been evaluated,
 * before the rest of the statement runs. The destructor leaves it if the expression throws. */
struct ijon_scope {
  uint32_t outer;

  IJON_INLINE_ ijon_scope(const char* file, uint64_t tag) : outer(ijon_enter_context(file, tag)) {}
  IJON_INLINE_ ~ijon_scope() { ijon_leave_context(&outer); }

  IJON_INLINE_ void close(ijon_void) {
    ijon_leave_context(&outer);
    outer = 0;
  }
  template <class Type>
  IJON_INLINE_ Type close(ijon_held<Type> held) {
    close(ijon_void());
    return static_cast<Type&&>(held.value);
  }
};
}
#endif
