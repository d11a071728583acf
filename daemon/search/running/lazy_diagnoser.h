#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "search/state/campaign.h"
#include "triage/diagnoser.h"

namespace ijon {

// A worker's Diagnoser. It is one more process of the target, so it is started only when needed.
class LazyDiagnoser {
 public:
  using Start = std::function<std::unique_ptr<Executor>()>;

  LazyDiagnoser(Campaign& campaign, Start start) : campaign_(campaign), start_(std::move(start)) {}

  // As Diagnoser::diagnose, with the patient timeout. It is never interrupted, so that no fault is
  // lost when the daemon stops. If the target cannot be started, this warns and returns nothing.
  std::optional<Diagnosis> diagnose(std::span<const Bytes> earlier, ByteView input,
                                    Outcome expected);

  // The last call returned nothing because the input could not be run at all.
  [[nodiscard]] bool has_failed() const { return !diagnoser_; }

 private:
  Campaign& campaign_;
  Start start_;
  std::optional<Diagnoser> diagnoser_;
};

}  // namespace ijon
