// A parser before and after a change, which -DCHANGED makes. A comment names a line for the tests.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstring>

namespace {

enum class Kind : std::uint8_t { plain, rare = 200 };

volatile int sink;

template <class Value>
void note(Value kind) {
  switch (kind) {  // template
    case Value::plain: sink = 1; break;
    case Value::rare: sink = 2; break;
  }
}

void require(bool holds) {
  if (!holds) throw 1;
}

int balance(const std::uint8_t* data, std::size_t size) {
  int left = 0;
  if (size > 1 && data[1] == 'O') left++;
#ifdef CHANGED
  if (size > 1 && data[1] == 'N') left++;  // new bug
#endif
  return left;
}

void parse(const std::uint8_t* data, std::size_t size) {
  require(size > 0);
  note(data[0] * size == 999983 ? Kind::rare : Kind::plain);  // after a throw
  int factor = 3;
  if (size > 100000) {
    factor = 5;  // too long
  }
  sink = factor;
  if (data[0] == '!') assert(balance(data, size) == 0);  // check
}

}  // namespace

void never_called(int level) {
  std::printf("%d\n", level);  // uncalled
}

extern "C" int LLVMFuzzerInitialize(int* count, char*** /*arguments*/) {
  if (*count > 0) {
    sink = 3;  // at the start
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    parse(data, size);
  } catch (int) {
    std::fputs("empty\n", stdout);  // handler
  }
  return 0;
}
