// Finds annotations by itself. The campaign's Selection makes the decisions; this stage keeps it up
// to date, and makes the surveys that it asks for.
#include "search/automatic/selection.h"
#include "search/automatic/tuning.h"
#include "search/stages/stage.h"

namespace ijon {
namespace {

class AutomaticStage final : public Stage {
 public:
  explicit AutomaticStage(Worker& worker) : worker_(worker) {}
  AutomaticStage(const AutomaticStage&) = delete;
  AutomaticStage& operator=(const AutomaticStage&) = delete;

  // Another worker is to make the survey that this one leaves unfinished.
  ~AutomaticStage() override {
    if (is_surveying_) worker_.campaign.lock()->selection()->abandon_survey();
  }

  bool step() override {
    if (task_.done() && !begin_survey()) return false;
    task_.step();
    return true;
  }

  void wind_up() override {
    const Campaign::Access state = worker_.campaign.lock();
    if (state->selection() != nullptr) state->selection()->wind_up();
  }

 private:
  bool begin_survey() {
    const SearchSettings& settings = worker_.settings;
    if (!settings.annotations || !settings.automatic_annotations || worker_.spent() < next_look_) {
      return false;
    }
    next_look_ = worker_.spent() + tuning::selection_gap;
    const Campaign::Access state = worker_.campaign.lock();
    if (!state->placements().tables) {
      if (state->coverage().queue().size() == 0 || worker_.spent() < tuning::least_dry_spell)
        return false;
      state->warn_once(
          "probes",
          "automatic annotations and `ijonctl annotate` are off, as the program has no probes; " +
              std::string(no_probes_advice));
      return false;
    }
    if (state->selection() == nullptr) state->set_selection(std::make_shared<Selection>(*state));
    Selection& selection = *state->selection();
    is_surveying_ = selection.advance();
    if (!is_surveying_) return false;
    task_ = survey(selection.inputs_to_survey(worker_.random), selection.history());
    return true;
  }

  Task survey(SurveyInputs inputs, BranchHistory& history) {
    Survey survey(read_probe_table(worker_.campaign), std::move(inputs), history);
    const Cost before = worker_.runner.spent();
    co_await survey.run(worker_.runner, worker_.random);
    std::vector<Proposal> proposals = propose(survey.places());
    const Cost cost = (worker_.runner.spent() - before) * tuning::survey_cost_factor;
    worker_.campaign.lock()->selection()->end_survey(std::move(proposals), cost);
    is_surveying_ = false;
  }

  Worker& worker_;
  Cost next_look_;  // by what the worker has spent
  bool is_surveying_ = false;
  Task task_;
};

}  // namespace

std::unique_ptr<Stage> make_automatic_stage(Worker& worker) {
  return std::make_unique<AutomaticStage>(worker);
}

}  // namespace ijon
