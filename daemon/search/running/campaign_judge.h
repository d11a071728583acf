// A worker's Judge. It has the campaign's patient timeout, and is never interrupted, so that no
// fault is lost when the daemon stops.
#pragma once

#include <string>

#include "execute/errors.h"
#include "replay/judge.h"
#include "search/state/campaign.h"
#include "search/state/shared_state.h"
#include "typed/shrink.h"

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
              if (build == 0 && executor->facts().program_stamp != campaign.lock()->program_stamp)
                throw TargetChanged{"the target was rebuilt"};
              return executor;
            }) {}

  // Calls `question(judge)`, and returns false if the judge could not answer. Unless the fault is
  // saved all the same, the campaign then has an input that is not judged. Throws TargetChanged,
  // after which everything runs again.
  template <class Question>
  bool ask(bool is_saved_anyway, Question question) {
    judge_.set_timeout(campaign_.lock()->timeouts.patient());
    try {
      question(judge_);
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

  // Saves a fault. A new one of a typed test is shrunk first.
  void save(Fault fault) {
    std::vector<Bytes> others;
    if (fault.diagnosis && !campaign_.lock()->faults.knows(*fault.diagnosis)) {
      try {
        others = typed::shrink(judge_, fault, campaign_.settings().deterministic);
      } catch (const Failure& failure) {
        campaign_.lock()->warn_once("shrink",
                                    std::string("a fault could not be shrunk: ") + failure.what());
      }
    }
    const Campaign::Access state = campaign_.lock();
    state->save_fault(std::move(fault.find), fault.diagnosis);
    for (Bytes& input : others) state->imports.add({share(std::move(input)), Origin::mutation, ""});
  }

 private:
  Campaign& campaign_;
  Judge judge_;
};

}  // namespace ijon
