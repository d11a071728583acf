// The factors in this file are guesses at odds: how much likelier or less likely a trait makes it
// that an annotation helps. They only decide the order of the trials.
#include "search/automatic/proposals.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "search/automatic/tuning.h"
#include "support/text.h"

namespace ijon {
namespace {

using Form = Proposal::Form;
using Sighted = SurveyedPlace::Sighted;

// A variable that may be state.
struct Subject {
  const Sighted* sighted = nullptr;
  double merit = 0;

  [[nodiscard]] const std::string& name() const { return sighted->variable.name; }
  [[nodiscard]] const Profile& profile() const { return sighted->profile; }
  [[nodiscard]] bool is_real() const { return sighted->variable.type() == IJON_TYPE_REAL; }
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

double merit_of(const Sighted& sighted) {
  const Profile& profile = sighted.profile;
  if (!sighted.is_stable || profile.distinct() < 2 || profile.is_like_a_hash() ||
      profile.is_like_an_address() || profile.is_length_of_input()) {
    return 0;
  }
  const Variable& variable = sighted.variable;
  return merit_of(variable.role) * (0.15 + 0.85 * std::sqrt(profile.changing())) *
         (variable.is_enumeration ? 1.3 : 1) * (variable.name[0] == '$' ? 0.6 : 1) *
         (profile.distinct() == 2 ? 0.6 : 1);
}

std::string power_of_two(int exponent) { return std::to_string(std::uint64_t{1} << exponent); }

// An integer expression that has about `count` values over the range that the variable was seen in.
std::string in_buckets(const Subject& subject, double count) {
  const int exponent = std::clamp(
      static_cast<int>(std::ceil(std::log2(std::max(subject.profile().range(), 1e-9L) / count))),
      -30, 62);
  const std::string& name = subject.name();
  if (!subject.is_real()) return exponent <= 0 ? name : name + " / " + power_of_two(exponent);
  if (exponent == 0) return "(long)" + name;
  return "(long)(" + name + (exponent > 0 ? " / " : " * ") + power_of_two(std::abs(exponent)) + ")";
}

// As a part of a tuple, or the key of a goal.
std::string as_key(const Subject& subject) {
  const bool is_fine =
      !subject.is_real() && (subject.profile().distinct() <= tuning::buckets_in_seen_range ||
                             subject.profile().range() <= tuning::most_values_of_a_state);
  return is_fine ? subject.name() : in_buckets(subject, tuning::buckets_in_seen_range);
}

// Makes the proposals for one place.
class Proposer {
 public:
  Proposer(const SurveyedPlace& place, std::map<std::uint64_t, Proposal>& proposals)
      : place_(place), proposals_(proposals) {
    // A probe in an inner loop is slow when awake, and seldom shows more than one outside it does.
    const double hits = static_cast<double>(place.hits) / static_cast<double>(place.inputs.size());
    merit_ = 1 / (1 + hits / 1000);
    for (const Sighted& sighted : place.variables) {
      const bool is_twin = std::ranges::any_of(subjects_, [&](const Subject& other) {
        return other.profile().fingerprint() == sighted.profile.fingerprint();
      });
      if (merit_of(sighted) > 0 && !is_twin) subjects_.push_back({&sighted, merit_of(sighted)});
    }
    std::ranges::stable_sort(subjects_, std::greater{}, &Subject::merit_as_state);
  }

  void propose_all() {
    propose_distance();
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
  // `identity` is the same for proposals of one macro and form that would see the same values.
  void add(Form form, const std::string& macro, const std::vector<std::string>& arguments,
           double merit, std::uint64_t identity) {
    Proposal& known =
        proposals_[ijon_hash_bytes(identity + static_cast<int>(form), macro.data(), macro.size())];
    if (known.merit >= merit * merit_) return;
    const Probe& probe = place_.probe();
    const std::size_t examples = std::min(place_.inputs.size(), tuning::examples_of_a_proposal);
    known = {{.file = probe.file->name,
              .line = probe.line,
              .text = macro + "(" + join(arguments, ", ") + ")",
              .is_automatic = true,
              .column = probe.column,
              .function = std::string(probe.function),
              .function_line = probe.function_line},
             form,
             merit * merit_,
             {place_.inputs.begin(), std::next(place_.inputs.begin(), examples)}};
  }

  void propose_value(const Subject& subject) {
    const double fit = subject.is_quantity() ? 0.3 : 1;
    const std::string value =
        subject.is_real() ? in_buckets(subject, tuning::most_values_of_a_state) : subject.name();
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
      // IJON_SET takes three arguments at most.
      if (arguments.size() < 3) {
        arguments.push_back(as_key(part));
      } else {
        arguments.back() = "IJON_HASH_INT(" + arguments.back() + ", " + as_key(part) + ")";
      }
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
        {"recent(" + subject.name() + ", " + std::to_string(length) + ")"}, subject.merit * fit,
        profile.fingerprint());
  }

  void propose_extremes(const Subject& subject, const Subject* key) {
    const Profile& profile = subject.profile();
    double merit = subject.merit * (profile.is_copy_of_input() ? 0.03 : 1) *
                   (profile.is_progression() ? 0.3 : 1) * (subject.is_quantity() ? 1 : 0.4) *
                   (subject.sighted->variable.is_enumeration ? 0.2 : 1);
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

  const Sighted* with_role(Role role) const {
    const auto found = std::ranges::find(place_.variables, role,
                                         [](const Sighted& it) { return it.variable.role; });
    return found == place_.variables.end() ? nullptr : &*found;
  }

  // For a comparison that always went one way, although its operands move.
  void propose_distance() {
    const Sighted* outcome = with_role(Role::outcome);
    const Sighted* left = with_role(Role::left);
    const Sighted* right = with_role(Role::right);
    const std::string other(place_.probe().subject(Role::right));
    if (outcome == nullptr || left == nullptr || other.empty() ||
        outcome->profile.distinct() != 1 || !left->is_stable ||
        left->profile.is_like_an_address() || (right != nullptr && !right->is_stable)) {
      return;
    }
    const bool is_equality = place_.probe().kind == Probe::Kind::equality;
    const bool moves =
        left->profile.distinct() > 1 || (right != nullptr && right->profile.distinct() > 1);
    // Two sides that move together are an invariant.
    if (right != nullptr && right->profile.fingerprint() == left->profile.fingerprint()) return;
    // With one input that gets here, nothing is known of what moves.
    const double merit =
        moves ? 0.8 : 0.3 / static_cast<double>(place_.inputs.size() * place_.inputs.size());
    const std::uint64_t identity =
        ijon_hash_bytes(left->profile.fingerprint(), other.data(), other.size());
    const std::vector<std::string> arguments{left->variable.name, other};
    const bool has_bits = is_equality && left->variable.type() != IJON_TYPE_REAL;
    if (has_bits) add(Form::distance, "IJON_CMP", arguments, merit, identity);
    add(Form::distance, "IJON_DIST", arguments, merit * (has_bits ? 0.7 : 0.9), identity);
  }

  const SurveyedPlace& place_;
  std::map<std::uint64_t, Proposal>& proposals_;
  double merit_ = 1;  // of the place
  std::vector<Subject> subjects_;
};

}  // namespace

std::vector<Proposal> propose(std::span<const SurveyedPlace> places) {
  std::map<std::uint64_t, Proposal> by_identity;
  for (const SurveyedPlace& place : places) Proposer(place, by_identity).propose_all();
  std::vector<Proposal> proposals;
  for (auto& [identity, proposal] : by_identity) {
    if (proposal.merit > 0) proposals.push_back(std::move(proposal));
  }
  std::ranges::stable_sort(proposals, std::greater{}, &Proposal::merit);
  proposals.resize(std::min(proposals.size(), tuning::most_proposals));
  return proposals;
}

}  // namespace ijon
