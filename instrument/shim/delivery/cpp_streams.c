#include "shim/delivery/cpp_streams.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define WEAK(name) __asm__(name) __attribute__((weak))

/* The mangled type of std::streamoff: long or long long. */
#ifdef __LP64__
#define OFFSET "l"
#else
#define OFFSET "x"
#endif

/* A stream starts with the address of its virtual table, which is null until it is constructed. */
struct stream {
  const ptrdiff_t* table;
};

/* The entry of that table which says where in the stream its base class basic_ios lies. */
enum { BASE_OFFSET_ENTRY = -3 };

typedef void clear_function(void* base, int state);
typedef void* seek_function(struct stream* stream, int64_t offset, int origin);

extern struct stream gnu_cin WEAK("_ZSt3cin");
extern struct stream gnu_wcin WEAK("_ZSt4wcin");
clear_function gnu_clear WEAK("_ZNSt9basic_iosIcSt11char_traitsIcEE5clearESt12_Ios_Iostate");
clear_function gnu_wide_clear WEAK("_ZNSt9basic_iosIwSt11char_traitsIwEE5clearESt12_Ios_Iostate");
seek_function gnu_seek WEAK("_ZNSi5seekgE" OFFSET "St12_Ios_Seekdir");
seek_function gnu_wide_seek WEAK("_ZNSt13basic_istreamIwSt11char_traitsIwEE5seekgE" OFFSET
                                 "St12_Ios_Seekdir");

extern struct stream llvm_cin WEAK("_ZNSt3__13cinE");
extern struct stream llvm_wcin WEAK("_ZNSt3__14wcinE");
clear_function llvm_clear WEAK("_ZNSt3__18ios_base5clearEj");

static void rewind_stream(struct stream* stream, clear_function* clear, seek_function* seek) {
  if (!stream || !stream->table || !clear) return;
  clear((char*)stream + stream->table[BASE_OFFSET_ENTRY], 0);
  if (seek) seek(stream, 0, SEEK_SET);
}

void ijon_rewind_cpp_streams(void) {
  /* After sync_with_stdio(false), libstdc++'s streams have buffers of their own, which a seek
   * empties. Those of libc++ always read through stdio. */
  rewind_stream(&gnu_cin, gnu_clear, gnu_seek);
  rewind_stream(&gnu_wcin, gnu_wide_clear, gnu_wide_seek);
  rewind_stream(&llvm_cin, llvm_clear, NULL);
  rewind_stream(&llvm_wcin, llvm_clear, NULL);
}
