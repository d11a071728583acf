#include "typed/shrink.h"

#include <cstring>
#include <set>

#include "parts/typed/shrinking.h"
#include "replay/choices.h"
#include "typed/listing.h"

namespace ijon::typed {
namespace {

// An attempt that passes costs 1. One that fails ends its process, and a timeout takes far longer
// yet.
constexpr std::uint64_t budget = 120'000;
constexpr std::uint64_t cost_of_a_process = 20;
constexpr std::uint64_t cost_of_a_leak_check = 400;
constexpr std::uint64_t cost_of_a_millisecond = 4;  // of a run that hangs
constexpr std::chrono::seconds most_time{20};
constexpr double search_seconds = 0.3;  // for each pass that relies on chance
// An attempt that takes so many times as long as the fault's own run is taken to hang.
constexpr int slowdown_of_a_hang = 10;
constexpr std::chrono::milliseconds least_timeout{50};
constexpr std::size_t most_other_faults = 16;
// A step that goes takes its calls with it. So the last choice is also tried at so many of the
// first calls from its place.
constexpr std::uint32_t most_earlier_hits = 16;

// The result replaces a saved input, and so must have every leak that this has.
class FaultShrinker final : public testing::Shrinker {
 public:
  FaultShrinker(Judge& judge, const Diagnosis& fault, const ShrinkLimits& limits)
      : judge_(judge),
        fault_(fault),
        limits_(limits),
        deadline_(limits.must_repeat ? Clock::time_point::max() : Clock::now() + most_time) {}

  [[nodiscard]] bool must_end() const { return limits_.must_end && limits_.must_end(); }

  // Unset unless the input has the fault, and a transcript.
  std::optional<std::string> shrink_input(const std::string& input) {
    choices_ = read_choices(as_bytes(input));
    const ijon_transcript* const first = run_thoroughly(input);
    if (first == nullptr) return std::nullopt;
    const testing::Case failing(*first);
    check_ = check_in(*first);
    if (!failing.is_whole) return std::nullopt;
    if (!limits_.must_repeat && !is_hang(fault_.outcome)) {
      const std::chrono::duration<float, std::nano> took{run_quickly(input).nanoseconds};
      timeout_ = std::min(timeout_, least_timeout + std::chrono::ceil<std::chrono::milliseconds>(
                                                        took * slowdown_of_a_hang));
    }
    std::string plain = shrink(failing, limits_.must_repeat ? 0 : search_seconds).bytes;
    if (choices_.empty()) return plain;
    return run(plain) == nullptr ? std::nullopt : std::optional(latest_);
  }

  std::vector<Bytes> take_others() { return std::move(others_); }

 private:
  static std::string check_in(const ijon_transcript& transcript) {
    return {transcript.check, ::strnlen(transcript.check, sizeof transcript.check)};
  }

  const ijon_transcript* transcript() {
    const ijon_tests* const tests = judge_.executor(build_).typed_tests();
    return tests == nullptr ? nullptr : &tests->transcript;
  }

  const ijon_transcript* run_thoroughly(const std::string& input) {
    spent_ += is_hang(fault_.outcome)           ? cost_of_a_millisecond * timeout_.count()
              : fault_.outcome == Outcome::leak ? cost_of_a_leak_check
                                                : cost_of_a_process;
    const std::optional<Diagnosis> found =
        judge_.diagnose({}, as_bytes(input), is_hang(fault_.outcome));
    if (found && found->identities() == fault_.identities()) return transcript();
    if (found) note_other(found->identity(), input);
    return nullptr;
  }

  void note_other(const std::string& mark, const std::string& input) {
    if (others_.size() < most_other_faults && marks_.insert(mark).second)
      others_.push_back(to_bytes(input));
  }

  Run run_quickly(const std::string& input) {
    batch_.clear();
    batch_.add(as_bytes(input));
    return judge_.executor(build_).run(batch_, 0, {.timeout = timeout_}).front();
  }

  const ijon_transcript* run(const std::string& plain) override {
    if (choices_.empty()) return attempt(plain);
    std::vector<ijon_choice> choices = choices_;
    const std::uint32_t last_hit = choices_.back().hit;
    for (std::uint32_t hit = 1; hit <= last_hit;
         hit = hit == most_earlier_hits && hit < last_hit ? last_hit : hit + 1) {
      choices.back().hit = hit;
      latest_ = as_text(with_choices(as_bytes(plain), choices));
      if (const ijon_transcript* const failing = attempt(latest_)) return failing;
    }
    return nullptr;
  }

  // Most attempts pass, or fail in a check that names itself. Neither needs a diagnosis.
  const ijon_transcript* attempt(const std::string& input) {
    const Run quick = run_quickly(input);
    spent_ += is_hang(quick.outcome)   ? cost_of_a_millisecond * timeout_.count()
              : quick.first_in_process ? cost_of_a_process
                                       : 1;
    if (fault_.outcome == Outcome::leak && quick.outcome == Outcome::ok)
      return quick.surplus == 0 ? nullptr : run_thoroughly(input);
    if (!is_fault(quick.outcome) || transcript() == nullptr) return nullptr;
    const std::string check = check_in(*transcript());
    if (quick.outcome != fault_.outcome || check != check_) {
      note_other(check + std::to_string(quick.fault), input);
      return nullptr;
    }
    return check.empty() && !is_hang(quick.outcome) ? run_thoroughly(input) : transcript();
  }

  [[nodiscard]] bool is_spent() const override {
    return spent_ > budget || Clock::now() > deadline_ || must_end();
  }

  Judge& judge_;
  const Diagnosis& fault_;
  const ShrinkLimits& limits_;
  std::size_t build_ = judge_.build_with(fault_);
  std::chrono::milliseconds timeout_ = timeout_for(build_, judge_.timeout());
  Clock::time_point deadline_;
  std::string check_;  // that fails, if the fault is one
  std::vector<ijon_choice> choices_;
  std::string latest_;  // the last attempt with choices
  std::uint64_t spent_ = 0;
  Batch batch_;
  std::set<std::string> marks_;
  std::vector<Bytes> others_;
};

}  // namespace

bool can_shrink(const Fault& fault, const SearchSettings& settings) {
  return fault.diagnosis && fault.find.alone &&
         (!fault.diagnosis->example.empty() || test_of(settings.command));
}

Shrunk shrink(Judge& judge, const Fault& fault, const ShrinkLimits& limits) {
  Shrunk result{.fault = fault};
  FaultShrinker shrinker(judge, *fault.diagnosis, limits);
  if (shrinker.must_end()) return result;
  std::optional<std::string> input;
  if (runs_one_test(judge.executor(judge.build_with(*fault.diagnosis))))
    input = shrinker.shrink_input(std::string(as_text(*fault.find.bytes)));
  result.is_finished = !shrinker.must_end();
  result.others = shrinker.take_others();
  if (!input) return result;
  // The attempts shared a process, and the result must also fail in one of its own.
  std::optional<Diagnosis> found = judge.diagnose({}, as_bytes(*input), is_hang(fault.find.kind));
  if (found && found->identities() == fault.diagnosis->identities()) {
    result.fault.find.bytes = share(to_bytes(*input));
    result.fault.diagnosis = std::move(found);
    result.fault = with_fewest_choices(judge, std::move(result.fault));
  }
  return result;
}

}  // namespace ijon::typed
