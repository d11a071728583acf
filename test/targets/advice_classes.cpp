// Conditions that only C++ has. A comment names each for the test.
#include <cstdint>
#include <cstdio>
#include <string>

#define APART __attribute__((noinline))
#define SAY(text) (std::puts(text), std::puts(""))

namespace {

struct Request {
  APART void check(int limit) const {
    const auto step = [&, limit](int more) APART {
      if (total + more > 900000) SAY("member"); /* captured this */
      if (limit > 800000) SAY("copy");          /* captured copy */
    };
    step(1);
    if (method == "SUBSCRIBE-ALL") SAY("method"); /* string */
    if (method.size() > 700000) SAY("size");      /* method */
  }

  std::string method;
  int total = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 200) return 0;
  Request request;
  int sum = 0;
  for (std::size_t at = 0; at < size; at++) {
    request.method += static_cast<char>(data[at] ^ at ^ 0x80);
    sum += data[at];
  }
  request.total = sum;
  const auto look = [&]() APART {
    if (sum > 600000) SAY("reference"); /* captured reference */
  };
  look();
  request.check(sum);
  if (sum > 500000) [[unlikely]] /* unlikely */
    SAY("unlikely");
  if (__builtin_expect(sum >> 21, 0)) SAY("expected"); /* expected */
  return 0;
}
