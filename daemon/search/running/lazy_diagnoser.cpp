#include "search/running/lazy_diagnoser.h"

#include "execute/errors.h"
#include "search/state/shared_state.h"

namespace ijon {

std::optional<Diagnosis> LazyDiagnoser::diagnose(std::span<const Bytes> earlier, ByteView input,
                                                 Outcome expected) {
  const auto warn = [this](const std::string& text) { campaign_.lock()->warn_once(text, text); };
  try {
    if (!diagnoser_) diagnoser_.emplace(start_(), warn);
    if (diagnoser_->executor().program_stamp() != campaign_.lock()->program_stamp) {
      throw TargetChanged{"the target was rebuilt"};
    }
    RunLimits limits{.timeout = campaign_.lock()->timeouts.patient()};
    if (!is_hang(expected)) limits.timeout += time_for_report;
    return diagnoser_->diagnose(earlier, input, limits);
  } catch (const Failure& failure) {
    diagnoser_.reset();
    warn(std::string("a fault or a possible leak could not be diagnosed: ") + failure.what());
    return std::nullopt;
  }
}

}  // namespace ijon
