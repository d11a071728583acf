#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace ijon {

// A flat table for keys that are already hashes, looked up once for each feature of each run. A key
// that was never stored reads as a default value. Storing may move the values.
template <class Value>
class KeyMap {
 public:
  [[nodiscard]] const Value& get(std::uint64_t key) const { return cells_[index_of(key)].value; }

  Value& operator[](std::uint64_t key) {
    Cell* cell = &cells_[index_of(key)];
    if (cell->key != 0) return cell->value;
    if (++size_ > cells_.size() / 2) {
      for (const Cell& old : std::exchange(cells_, std::vector<Cell>(2 * cells_.size()))) {
        if (old.key != 0) cells_[index_of(old.key)] = old;
      }
      cell = &cells_[index_of(key)];
    }
    cell->key = stored(key);
    return cell->value;
  }

  [[nodiscard]] Value* find(std::uint64_t key) {
    Cell& cell = cells_[index_of(key)];
    return cell.key != 0 ? &cell.value : nullptr;
  }

  // Takes as long as storing all that stays.
  template <class Predicate>
  void erase_if(Predicate is_unwanted) {
    size_ = 0;
    for (const Cell& cell : std::exchange(cells_, std::vector<Cell>(cells_.size()))) {
      if (cell.key != 0 && !is_unwanted(cell.value)) (*this)[cell.key] = cell.value;
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  void clear() { *this = {}; }

 private:
  struct Cell {
    std::uint64_t key = 0;
    Value value{};
  };

  // 0 marks an empty cell.
  static std::uint64_t stored(std::uint64_t key) { return key != 0 ? key : 0x9e3779b97f4a7c15U; }

  [[nodiscard]] std::size_t index_of(std::uint64_t key) const {
    key = stored(key);
    const std::size_t mask = cells_.size() - 1;
    std::size_t index = key & mask;
    while (cells_[index].key != key && cells_[index].key != 0) index = (index + 1) & mask;
    return index;
  }

  std::vector<Cell> cells_ = std::vector<Cell>(64);
  std::size_t size_ = 0;
};

}  // namespace ijon
