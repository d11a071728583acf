// What the byte harnesses and the typed tests have in common.
#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

using Model = std::map<std::string, std::string>;
using Entry = std::pair<std::string, std::string>;

inline void require(bool holds) {
  if (!holds) std::abort();
}

inline std::string key_of(int number) {
  return {'k', static_cast<char>('0' + number / 10), static_cast<char>('0' + number % 10)};
}

// Each value has another filling than those before it, so that a stale one shows.
class Values {
 public:
  std::string next(int size) { return std::string(size, static_cast<char>(++count_)); }

 private:
  int count_ = 0;
};

inline std::optional<std::string> value_in(const Model& model, const std::string& key) {
  const auto found = model.find(key);
  if (found == model.end()) return std::nullopt;
  return found->second;
}

// The first entry at or after the key.
inline std::optional<Entry> entry_from(const Model& model, const std::string& key) {
  const auto found = model.lower_bound(key);
  if (found == model.end()) return std::nullopt;
  return *found;
}

// The entry after the key, or the one before it.
inline std::optional<Entry> entry_beside(const Model& model, const std::string& key, bool forward) {
  if (forward) return entry_from(model, key + '\0');
  const auto found = model.lower_bound(key);
  if (found == model.begin()) return std::nullopt;
  return *std::prev(found);
}
