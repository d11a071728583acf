// A worker's Judge. It has the campaign's patient timeout, and is interrupted only where
// a question allows that, so that no fault is lost when the daemon stops.
#pragma once

#include <string>

#include "execute/errors.h"
#include "replay/base_build.h"
#include "replay/judge.h"
#include "search/state/campaign.h"
#include "search/state/shared_state.h"

namespace ijon {

class CampaignJudge {
 public:
  CampaignJudge(Campaign& campaign, const Judge::Start& start)
      : campaign_(campaign),
        judge_(
            campaign.settings(),
            [&campaign](const std::string& text) { campaign.lock()->warn_once(text, text); },
            nullptr,
            [&campaign, start](std::size_t build) {
              std::unique_ptr<Executor> executor = start(build);
              if (build == 0 && !campaign.lock()->accepts_build(executor->facts().program_stamp))
                throw TargetChanged{"the target was rebuilt"};
              return executor;
            }) {}

  // Calls `question(judge)`, and returns false if the judge could not answer. Unless the fault is
  // saved all the same, the campaign then has an input that is not judged. Throws TargetChanged,
  // after which everything runs again.
  template <class Question>
  bool ask(bool is_saved_anyway, Question question, const std::atomic<bool>* interrupt = nullptr) {
    judge_.set_run_interrupt(interrupt);
    judge_.set_timeout(campaign_.lock()->timeouts().patient());
    try {
      question(judge_);
      judge_.set_run_interrupt(nullptr);
      return true;
    } catch (const TargetChanged&) {
      throw;
    } catch (const Failure& failure) {
      const std::string text = std::string(is_saved_anyway ? "a fault could not be diagnosed: "
                                                           : "an input could not be judged: ") +
                               failure.what();
      const Campaign::Access state = campaign_.lock();
      is_saved_anyway ? state->warn_once(text, text) : state->note_unjudged(text);
      return false;
    }
  }

  // Saves a fault, as the change's or the base's if there is a base build. A new one is then
  // shrunk, if it is a typed test's or has choices.
  void save(Fault fault);
  // Takes in what a saved fault does in this build, and goes on with shrinking it if need be.
  void recheck(const SavedFault& saved, const std::optional<Diagnosis>& now);

  Blame blame_for(const Fault& fault) {
    return blame_for(fault.find.earlier, *fault.find.bytes, fault.best_diagnosis());
  }

  // A base that cannot run fails the target, since no verdict could be trusted.
  Blame blame_for(std::span<const Bytes> earlier, ByteView input, const Diagnosis& diagnosis) {
    if (base() == nullptr) return Blame::not_asked;
    const auto timeout = campaign_.lock()->timeouts().patient();
    return base()->fails_alike(earlier, input, diagnosis, timeout) ? Blame::base : Blame::change;
  }

  [[nodiscard]] bool has_base() const { return !base_programs_.empty(); }
  // Null if there is none. It starts when it is first needed.
  BaseBuild* base() {
    if (has_base() && !base_)
      base_ = std::make_unique<BaseBuild>(campaign_.settings(), base_programs_);
    return base_.get();
  }

 private:
  void shrink(const Campaign::Shrinking& shrinking, const Fault& saved, Blame blame);
  Campaign& campaign_;
  Judge judge_;
  std::vector<std::filesystem::path> base_programs_ = campaign_.lock()->faults().base();
  std::unique_ptr<BaseBuild> base_;
};

}  // namespace ijon
