// Programs that take a sequence of records, and abort in a state that only a long one reaches. The
// variable DIALOGUE chooses one. None has an annotation.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

namespace {

bool same(const char* a, const char* b) {
  if (std::strlen(a) != std::strlen(b)) return false;
  while (*a != 0 && *a == *b) a++, b++;
  return *a == 0;
}

// Its own comparison looks each line up in a table, so every spell takes the same edges.
void spells(std::string_view input) {
  static const char* const table[] = {"light lamp", "lift latch", "ring twice", "whistle", "wait"};
  std::istringstream lines{std::string(input)};
  std::uint32_t history = 0;
  for (std::string line; std::getline(lines, line, ';');) {
    std::uint32_t index = 0;
    while (index < 5 && !same(line.c_str(), table[index])) index++;
    history = (history << 4 | index) & 0xffff;
    if (history * 40503U == 0x2130 * 40503U) std::abort();
  }
}

// A lock is left on a name that has been renamed away and made again.
void names(std::string_view input) {
  std::istringstream words{std::string(input)};
  std::set<std::string> files, locked, moved;
  for (std::string verb, name, other; words >> verb >> name;) {
    if (name.size() < 4) continue;
    if (verb == "create") {
      files.insert(name);
    } else if (verb == "protect" && files.count(name) != 0) {
      locked.insert(name);
    } else if (verb == "rename" && words >> other && other != name && locked.count(name) != 0) {
      if (files.erase(name) != 0) moved.insert(name);
    } else if (verb == "truncate" && moved.count(name) != 0 && files.count(name) != 0) {
      std::abort();
    }
  }
}

[[gnu::noinline]] int is_word(const char* text, std::size_t size, const char* word) {
  std::size_t at = 0;
  while (at < size && word[at] != 0 && text[at] == word[at]) at++;
  return at == size && word[at] == 0 ? 1 : 0;
}

// A colon comes before the argument, and the password's test has no branch of its own.
void login(std::string_view input) {
  std::istringstream lines{std::string(input)};
  int rank = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t size = std::min(line.find(':'), line.size());
    const std::string argument = line.substr(std::min(size + 1, line.size()));
    if (is_word(line.data(), size, "login") != 0)
      rank = 3 * is_word(argument.data(), argument.size(), "swordfish");
    if (is_word(line.data(), size, "raise") != 0) rank *= rank;
    if (rank > 100) std::abort();
  }
}

// Each record has a type and a length. Ten names of any size are added, and all are removed.
void lengths(std::string_view input) {
  std::set<std::string_view> names;
  bool has_grown = false;
  while (input.size() >= 2 && input.size() - 2 >= static_cast<std::uint8_t>(input[1])) {
    const std::string_view name = input.substr(2, static_cast<std::uint8_t>(input[1]));
    if (input[0] == 'A' && name.size() > 2) names.insert(name);
    has_grown |= names.size() >= 10;
    if (input[0] == 'R' && names.erase(name) != 0 && names.empty() && has_grown) std::abort();
    input.remove_prefix(2 + name.size());
  }
}

// A choice and its answers are lines of their own. Forty accounts are opened, and all closed.
void menu(std::string_view input) {
  std::istringstream lines{std::string(input)};
  const auto number = [&] {
    std::string line;
    return std::getline(lines, line) ? std::atoi(line.c_str()) : -1;
  };
  std::map<int, int> accounts;
  bool has_grown = false;
  for (int choice = 0; (choice = number()) >= 0;) {
    if (choice == 1) {
      const int account = number();
      accounts[account] = number();
      if (accounts.size() >= 40) has_grown = true;
    } else if (choice == 2) {
      accounts.erase(number());
    } else if (choice == 3 && has_grown && accounts.empty()) {
      std::abort();
    }
  }
}

// The same with operations of three lengths, which `next` takes a byte at a time.
template <class Next>
void operations(Next next, const std::size_t& left) {
  std::set<unsigned> keys;
  bool has_grown = false;
  while (left > 0) {
    switch (next() % 5) {
      case 0: {
        const unsigned key = next();
        if (next() != 0 && keys.insert(key << 8 | next()).second && keys.size() >= 40)
          has_grown = true;
        break;
      }
      case 1: {
        const unsigned key = next();
        keys.erase(keys.lower_bound(key << 8), keys.lower_bound((key + 1) << 8));
        break;
      }
      case 2:
        if (has_grown && keys.empty()) std::abort();
        break;
      default: next();
    }
  }
}

void stream(std::string_view input) {
  std::size_t left = input.size();
  operations(
      [&]() -> unsigned {
        return left == 0 ? 0 : static_cast<std::uint8_t>(input[input.size() - left--]);
      },
      left);
}

// The same with keys that are strings from the input's start, and operations from its end.
void provider(std::string_view input) {
  FuzzedDataProvider data(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  std::map<std::string, int> values;
  bool has_grown = false;
  while (data.remaining_bytes() > 0) {
    switch (data.ConsumeIntegralInRange(0, 2)) {
      case 0: {
        const std::string key = data.ConsumeRandomLengthString(8);
        values[key] = data.ConsumeIntegral<std::uint16_t>();
        if (values.size() >= 40) has_grown = true;
        break;
      }
      case 1: values.erase(data.ConsumeRandomLengthString(8)); break;
      default:
        if (has_grown && values.empty()) std::abort();
    }
  }
}

// Neither comparison has a branch of its own.
void settings(std::string_view input) {
  bool is_secure = false, is_keyed = false;
  for (; input.size() >= 7; input.remove_prefix(7)) {
    std::uint32_t key = 0;
    std::memcpy(&key, &input[1], sizeof key);
    if (input[0] == 'M') is_secure = std::memcmp(&input[1], "strict", 6) == 0;
    if (input[0] == 'K') is_keyed = key == 0x7e57ab1e;
    if (input[0] == 'G' && static_cast<int>(is_secure) + static_cast<int>(is_keyed) == 2)
      std::abort();
  }
}

void (*dialogue)(std::string_view);

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const std::map<std::string, void (*)(std::string_view)> dialogues = {
      {"spells", spells},     {"names", names},       {"menu", menu},   {"stream", stream},
      {"provider", provider}, {"settings", settings}, {"login", login}, {"lengths", lengths}};
  dialogue = dialogues.at(std::getenv("DIALOGUE"));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  dialogue({reinterpret_cast<const char*>(data), size});
  return 0;
}
