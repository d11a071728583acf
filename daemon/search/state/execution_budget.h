// Counts the executions of one start against --max-execs. A worker sets some aside before it runs
// them, so that several workers together never pass the limit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace ijon {

class ExecutionBudget {
 public:
  explicit ExecutionBudget(std::optional<std::uint64_t> limit)
      : limit_(limit.value_or(UINT64_MAX)) {}

  // Returns how many may run, up to `wanted`.
  std::uint64_t reserve(std::uint64_t wanted) {
    wanted = std::min(wanted, limit_ - used_ - reserved_);
    reserved_ += wanted;
    return wanted;
  }

  void settle(std::uint64_t reserved, std::uint64_t used) {
    reserved_ -= reserved;
    used_ += used;
  }

  [[nodiscard]] std::uint64_t used() const { return used_; }
  [[nodiscard]] bool is_spent() const { return used_ == limit_; }

 private:
  std::uint64_t limit_;
  std::uint64_t used_ = 0;
  std::uint64_t reserved_ = 0;
};

}  // namespace ijon
