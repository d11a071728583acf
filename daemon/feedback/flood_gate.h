#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "feedback/tuning.h"

namespace ijon {

// Notices a site that makes almost every input new, as `IJON_SET(checksum)` would, and tells it
// from one that honestly has many values. It looks at a sample of the runs that reach the site, and
// grows stricter with the number of entries that the site has brought.
class FloodGate {
 public:
  void note_input() { inputs_++; }

  // A sampled run had `features` of this site, and `new_features` of them were new. Returns true
  // when that changes `is_flooding`.
  bool note_sample(std::size_t features, std::size_t new_features) {
    window_.with_any_new += new_features > 0 ? 1 : 0;
    window_.with_most_new += 2 * new_features > features ? 1 : 0;
    if (++window_.samples < tuning::flood_window) return false;
    const double any = static_cast<double>(window_.with_any_new) / tuning::flood_window;
    const double most = static_cast<double>(window_.with_most_new) / tuning::flood_window;
    window_ = {};
    const bool was_flooding = is_flooding_;
    is_flooding_ = (was_flooding && any > tuning::flood_recovery_part) ||
                   meets(tuning::flood_of_mostly_new, most) ||
                   std::ranges::any_of(tuning::floods_of_any_new,
                                       [&](tuning::FloodRule rule) { return meets(rule, any); }) ||
                   inputs_ >= tuning::most_inputs_of_a_site;
    return is_flooding_ != was_flooding;
  }

  [[nodiscard]] bool is_flooding() const { return is_flooding_; }

  // Whether a flooding site may bring one more entry. Each must wait longer than the one before.
  bool lets_one_through() {
    if (let_through_ == tuning::most_let_through ||
        ++held_ < tuning::flood_window * (let_through_ + 1)) {
      return false;
    }
    held_ = 0;
    let_through_++;
    return true;
  }

 private:
  struct Window {
    std::uint32_t samples = 0;
    std::uint32_t with_any_new = 0;
    std::uint32_t with_most_new = 0;
  };

  [[nodiscard]] bool meets(tuning::FloodRule rule, double part) const {
    return inputs_ >= rule.inputs && part > rule.part;
  }

  std::uint32_t inputs_ = 0;
  Window window_;
  std::uint32_t held_ = 0;
  std::uint32_t let_through_ = 0;
  bool is_flooding_ = false;
};

}  // namespace ijon
