// Conditions that plain coverage and clang's own hooks do not show. OBSTACLE names one, and the
// harness aborts once it holds.
#include <fuzzer/FuzzedDataProvider.h>
#include <ijon.h>

#include <array>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace {

using Input = std::string_view;
__extension__ using Wide = unsigned __int128;
volatile unsigned sink;

template <class Number>
Number field(Input input, std::size_t at) {
  Number number{};
  if (input.size() >= at + sizeof number) std::memcpy(&number, &input[at], sizeof number);
  return number;
}

template <class Real>
bool is_in_window(Real value) {
  return value > Real(-8112.53) && value < Real(-8112.51);
}

bool window(Input input) {
  return is_in_window(field<float>(input, 1)) && is_in_window(field<double>(input, 5)) &&
         is_in_window(field<long double>(input, 13));
}

bool scaled_real(Input input) { return is_in_window(field<double>(input, 2) * 3.7 + 11); }

bool real_as_text(Input input) {
  return is_in_window(std::strtod(std::string(input).c_str(), nullptr));
}

bool widths(Input input) {
  __extension__ using Odd = unsigned _BitInt(56);
  const Wide least = Wide{0x1f2e3d4c5b6a7988} << 64 | 0x8899aabbccddeeff;
  const auto wide = field<Wide>(input, 0);
  return wide > least && wide < least + 3 && field<Odd>(input, 16) == 0xc0ffee15600d77;
}

[[clang::no_sanitize("coverage"), gnu::noinline]] std::string from_digits(Input text, Input digits,
                                                                          int width) {
  std::string bytes;
  unsigned bits = 0;
  int count = 0;
  for (const char digit : text) {
    std::size_t value = 0;
    while (value < digits.size() && digits.data()[value] != digit) value++;
    bits = bits << width | value % digits.size();
    count += width;
    if (count >= 8) bytes.push_back(static_cast<char>(bits >> (count -= 8)));
  }
  bytes.resize(32);
  return bytes;
}

bool starts_with(Input text, Input start) { return text.substr(0, start.size()) == start; }

bool base64(Input input) {
  constexpr Input digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  return starts_with(from_digits(input, digits, 6), "open sesame");
}

bool own_encoding(Input input) {
  std::string plain = from_digits(input, "qwertyuiopasdfgh", 4);
  for (char& byte : plain) byte = static_cast<char>(byte * 5 + 77);
  return starts_with(plain, "marzipan");
}

bool other_case(Input input) {
  std::string text(input);
  for (char& byte : text) byte = static_cast<char>(std::toupper(static_cast<unsigned char>(byte)));
  return starts_with(text, "CONTENT-LENGTH");
}

bool two_constraints(Input input) {
  const auto a = field<std::uint32_t>(input, 0);
  const auto b = field<std::uint32_t>(input, 4);
  return a + b == 0x7d3391a6 && a - b == 0x1357acea;
}

// Each record's length must fit its count before the count is looked at.
bool tied_fields(Input input) {
  std::size_t at = 0;
#pragma unroll
  for (const unsigned wanted : {9001U, 517U, 20202U}) {
    const unsigned length = field<std::uint16_t>(input, at);
    const unsigned count = field<std::uint16_t>(input, at + 3);
    if (count == 0 || length - 7 != 3 * count) return false;
    sink = count;
    if (count != wanted) return false;
    at += 5;
  }
  return true;
}

[[clang::no_sanitize("coverage"), gnu::noinline]] bool is_two(unsigned count) { return count == 2; }

// No comparison in sight asks for a small count.
bool small_count(Input input) {
  const unsigned length = field<std::uint16_t>(input, 0);
  const unsigned count = field<std::uint8_t>(input, 6);
  return length == 131 * count + 0x2b7 && is_two(count);
}

bool provider(Input input) {
  FuzzedDataProvider data(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  const std::string name = data.ConsumeRandomLengthString(64);
  const auto key = data.ConsumeIntegral<std::uint64_t>();
  const int port = data.ConsumeIntegralInRange(1024, 9'000'000);
  return name == "gateway" && key == 0x0123456789abcdef && port == 8'675'309;
}

template <unsigned number>
[[clang::no_sanitize("coverage")]] void callee() {
  sink = number;
}

bool calls(Input input) {
  static constexpr std::array<void (*)(), 4> table = {callee<0>, callee<1>, callee<2>, callee<3>};
  table.data()[field<std::uint8_t>(input, 0) % table.size()]();
  return false;
}

// Its counters are full long before the stack is deep enough.
[[gnu::noinline]] unsigned descend(Input input) {  // NOLINT(misc-no-recursion)
  if (input.empty() || input[0] != '(') return 0;
  const unsigned depth = descend(input.substr(1)) + 1;
  sink = depth;
  return depth;
}

bool recursion(Input input) { return descend(input) >= 3900; }

// A language whose only feedback is whether a script is valid, and how deeply it nests.
[[clang::no_sanitize("coverage"), clang::optnone]] int nesting(
    const char*& at) {  // NOLINT(misc-no-recursion)
  if (*at == 'x') return ++at, 0;
  for (const char* letter = "quote["; *letter != 0; letter++) {
    if (*at++ != *letter) return -1;
  }
  const int inner = nesting(at);
  if (inner < 0) return -1;
  for (const char* letter = "]end"; *letter != 0; letter++) {
    if (*at++ != *letter) return -1;
  }
  return inner + 1;
}

bool language(Input input) {
  const std::string text(input);
  const char* start = text.c_str();
  return nesting(start) >= 6;
}

bool slow_walk(Input input) {
  for (unsigned wait = 0; wait < 200; wait++) {
    // A seeded campaign counts work by hits, of which one edge shows at most 254.
#pragma unroll
    for (unsigned edge = 0; edge < 64; edge++) {
      if (sink == edge) sink = 64;
    }
  }
  int row = 0;
  int column = 0;
  for (const char step : input) {
    row += static_cast<int>(step == 'v' && row < 23) - static_cast<int>(step == '^' && row > 0);
    column +=
        static_cast<int>(step == '>' && column < 23) - static_cast<int>(step == '<' && column > 0);
    IJON_SET(row, column);
  }
  return false;
}

struct Obstacle {
  Input name;
  bool (*holds)(Input);
};

constexpr std::array<Obstacle, 15> obstacles = {{
    {"window", window},
    {"scaled_real", scaled_real},
    {"real_as_text", real_as_text},
    {"widths", widths},
    {"base64", base64},
    {"own_encoding", own_encoding},
    {"other_case", other_case},
    {"two_constraints", two_constraints},
    {"tied_fields", tied_fields},
    {"small_count", small_count},
    {"provider", provider},
    {"calls", calls},
    {"recursion", recursion},
    {"language", language},
    {"slow_walk", slow_walk},
}};

bool (*chosen)(Input);

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* name = std::getenv("OBSTACLE");
  for (const Obstacle& obstacle : obstacles) {
    if (name != nullptr && obstacle.name == name) chosen = obstacle.holds;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (chosen({reinterpret_cast<const char*>(data), size})) std::abort();
  return 0;
}
