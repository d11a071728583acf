// Proposals from what the variables of one place do, whatever they are needed for.
//
// The factors in this file are guesses at odds: how much likelier or less likely a trait makes it
// that an annotation helps. They only decide the order of the trials.

#include <algorithm>
#include <cmath>

#include "search/automatic/proposal_list.h"
#include "search/automatic/tuning.h"

namespace ijon {
namespace {

using Form = Proposal::Form;

// A variable that may be state.
struct Subject {
  const ObservedVariable* observed = nullptr;
  double merit = 0;

  [[nodiscard]] std::string name() const { return value_text(*observed); }
  // A container may grow for as long as the input goes on, whatever range has been seen so far.
  [[nodiscard]] bool is_size() const { return observed->variable.name.ends_with(".size()"); }
  [[nodiscard]] const Profile& profile() const { return observed->profile; }
  [[nodiscard]] bool is_real() const { return observed->variable.type == IJON_TYPE_REAL; }
  [[nodiscard]] bool is_quantity() const {
    return is_real() || profile().distinct() > tuning::most_values_of_a_state;
  }
  // A copy of the input is no state, and an index says only how far a loop got.
  [[nodiscard]] double merit_as_state() const {
    return merit * (profile().is_copy_of_input() ? 0.03 : 1) *
           (profile().is_progression() ? 0.1 : 1);
  }
};

double merit_of(Role role) {
  switch (role) {
    case Role::carried: return 1;
    case Role::stored: return 0.8;
    case Role::switched: return 0.7;
    case Role::none: return 0.6;
    case Role::counter: return 0.5;
    default: return 0;
  }
}

double merit_of(const ObservedVariable& observed) {
  const Profile& profile = observed.profile;
  if (!may_be_state(observed) || profile.distinct() < 2) return 0;
  const Variable& variable = observed.variable;
  return merit_of(variable.role) * (0.15 + 0.85 * std::sqrt(profile.changing())) *
         (variable.is_enumeration ? 1.3 : 1) * (variable.name[0] == '$' ? 0.6 : 1) *
         (profile.distinct() == 2 ? 0.6 : 1);
}

// As a part of a tuple, or the key of a goal.
std::string as_key(const Subject& subject) {
  if (subject.is_size()) return "IJON_COARSE(" + subject.name() + ", 3)";
  const bool is_fine =
      !subject.is_real() && (subject.profile().distinct() <= tuning::buckets_in_seen_range ||
                             subject.profile().range() <= tuning::most_values_of_a_state);
  return is_fine ? subject.name() : in_buckets(*subject.observed, tuning::buckets_in_seen_range);
}

// Makes the proposals for one place.
class Proposer {
 public:
  Proposer(const SurveyedPlace& place, ProposalList& list) : place_(place), list_(list) {
    for (const ObservedVariable& observed : place.variables) {
      const bool is_twin = std::ranges::any_of(subjects_, [&](const Subject& other) {
        return other.profile().fingerprint() == observed.profile.fingerprint();
      });
      if (merit_of(observed) > 0 && !is_twin) subjects_.push_back({&observed, merit_of(observed)});
    }
    std::ranges::stable_sort(subjects_, std::greater{}, &Subject::merit_as_state);
  }

  void propose_all() {
    for (const Subject& subject : subjects_) {
      propose_value(subject);
      propose_history(subject);
      propose_extremes(subject, nullptr);
    }
    subjects_.resize(std::min(subjects_.size(), tuning::combined_variables));
    for (std::size_t first = 0; first < subjects_.size(); first++) {
      for (std::size_t second = 0; second < subjects_.size(); second++) {
        if (first < second) propose_tuple({subjects_[first], subjects_[second]});
        if (first != second) propose_extremes(subjects_[first], &subjects_[second]);
      }
      if (first >= 2) propose_tuple({subjects_.begin(), std::next(subjects_.begin(), first + 1)});
    }
  }

 private:
  void add(Form form, const std::string& macro, const std::vector<std::string>& arguments,
           double merit, std::uint64_t identity) {
    list_.add(place_, form, {macro, arguments, identity}, merit);
  }

  void propose_value(const Subject& subject) {
    const double fit = subject.is_quantity() ? 0.3 : 1;
    const std::string value = subject.is_real()
                                  ? in_buckets(*subject.observed, tuning::most_values_of_a_state)
                              : subject.is_size() ? as_key(subject)
                                                  : subject.name();
    add(Form::value, "IJON_SET", {value}, subject.merit_as_state() * fit,
        subject.profile().fingerprint());
  }

  void propose_tuple(const std::vector<Subject>& parts) {
    std::vector<std::string> arguments;
    double product = 1;
    double weakest = 1;
    std::uint64_t identity = 0;
    for (const Subject& part : parts) {
      const double merit = part.merit_as_state() * (part.is_quantity() ? 0.4 : 1);
      product *= merit;
      weakest = std::min(weakest, merit);
      identity += part.profile().fingerprint();
      arguments.push_back(as_key(part));
    }
    const double mean = std::pow(product, 1 / static_cast<double>(parts.size()));
    add(Form::tuple, "IJON_SET", arguments, std::sqrt(mean * weakest), identity);
  }

  // A command is often a copy of the input, and the order of those that were accepted still counts.
  void propose_history(const Subject& subject) {
    const Profile& profile = subject.profile();
    if (subject.is_quantity() || profile.is_progression() || profile.changing() == 0) return;
    const auto values = static_cast<double>(profile.distinct());
    const auto length = std::clamp<std::size_t>(
        static_cast<std::size_t>(std::log(tuning::most_histories) / std::log(values)), 2,
        tuning::longest_history);
    const double fit = values < 4 ? 0.3 : (values > 24 ? 0.4 : 0.8);
    add(Form::history, "IJON_SET",
        {"IJON_RECENT(" + subject.name() + ", " + std::to_string(length) + ")"},
        subject.merit * fit, profile.fingerprint());
  }

  void propose_extremes(const Subject& subject, const Subject* key) {
    const Profile& profile = subject.profile();
    double merit = subject.merit * (profile.is_copy_of_input() ? 0.03 : 1) *
                   (profile.is_progression() ? 0.3 : 1) * (subject.is_quantity() ? 1 : 0.4) *
                   (subject.observed->variable.is_enumeration ? 0.2 : 1);
    std::vector<std::string> arguments{subject.name()};
    std::uint64_t identity = profile.fingerprint();
    if (key != nullptr) {
      // A key should be something that comes and goes while the value makes its way.
      merit *= std::sqrt(key->merit_as_state()) *
               (0.4 + 0.6 * std::min(key->profile().rising(), key->profile().falling()) +
                0.4 * key->profile().returning());
      arguments.insert(arguments.begin(), as_key(*key));
      identity += ijon_simple_hash(key->profile().fingerprint());
    }
    const Form form = key == nullptr ? Form::extreme : Form::extreme_by_key;
    const double moves = profile.rising() + profile.falling();
    const double upward = moves == 0 ? 0.7 : profile.rising() / moves;
    add(form, "IJON_MAX", arguments, merit * (0.1 + 0.9 * upward), identity);
    add(form, "IJON_MIN", arguments, merit * 0.8 * (1 - upward), identity);
  }

  const SurveyedPlace& place_;
  ProposalList& list_;
  std::vector<Subject> subjects_;
};

}  // namespace

void propose_for_variables(const SurveyedPlace& place, ProposalList& list) {
  Proposer(place, list).propose_all();
}

}  // namespace ijon
