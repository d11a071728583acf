#include "search/running/campaign_judge.h"

#include "replay/choices.h"
#include "typed/shrink.h"

namespace ijon {

void CampaignJudge::save(Fault fault) {
  const Blame blame = blame_for(fault);
  const bool has_choices = fault.diagnosis && !choices_of(*fault.find.bytes).empty();
  if (!(has_choices || typed::can_shrink(fault, campaign_.settings())) ||
      campaign_.lock()->faults().knows(*fault.diagnosis, blame)) {
    campaign_.lock()->save_fault(std::move(fault.find), fault.diagnosis, blame);
    return;
  }
  const Campaign::Shrinking shrinking{campaign_};
  fault.find.is_unshrunk = true;
  const bool is_saved = campaign_.lock()->save_fault(fault.find, fault.diagnosis, blame);
  if (is_saved) shrink(shrinking, fault, blame);
}

void CampaignJudge::recheck(const SavedFault& saved, const std::optional<Diagnosis>& now) {
  const Blame blame = now ? blame_for(saved.earlier, *saved.bytes, *now) : Blame::not_asked;
  std::optional<Campaign::Shrinking> shrinking;
  if (now && saved.is_unshrunk) shrinking.emplace(campaign_);
  campaign_.lock()->faults().recheck(saved, now, blame);
  if (now && shrinking)
    shrink(*shrinking, {{.kind = now->outcome, .bytes = saved.bytes}, now}, blame);
}

void CampaignJudge::shrink(const Campaign::Shrinking& shrinking, const Fault& saved, Blame blame) {
  typed::Shrunk shrunk;
  try {
    shrunk = {.fault = with_fewest_choices(judge_, saved), .is_finished = true};
    if (typed::can_shrink(saved, campaign_.settings())) {
      shrunk = typed::shrink(judge_, shrunk.fault,
                             {.must_repeat = campaign_.settings().deterministic,
                              .must_end = [&] { return shrinking.must_end(); }});
    }
    // Shrinking may slide from a new bug to an old one that trips the same check.
    if (shrunk.fault.find.bytes != saved.find.bytes && blame_for(shrunk.fault) != blame)
      shrunk.fault = saved;
  } catch (const Failure& failure) {
    shrunk = {.fault = saved};
    campaign_.lock()->warn_once("shrink",
                                std::string("a fault could not be shrunk: ") + failure.what());
  }
  const Campaign::Access state = campaign_.lock();
  const Diagnosis diagnosis = shrunk.fault.best_diagnosis();
  state->faults().replace(saved.find.kind,
                          {saved.find.bytes, shrunk.fault.find.bytes, diagnosis.example,
                           diagnosis.choices, shrunk.is_finished});
  for (Bytes& input : shrunk.others)
    state->add_import({share(std::move(input)), Origin::mutation, ""});
}

}  // namespace ijon
