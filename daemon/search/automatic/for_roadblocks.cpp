// Proposals that aim at one branch that has never turned: the distance to each part of its
// condition, and the state that it depends on. The factors are
// guesses at odds, and only decide the order of the trials.
#include <algorithm>
#include <cmath>

#include "protocol/variable_names.h"
#include "search/automatic/proposal_list.h"
#include "search/automatic/tuning.h"
#include "support/hash.h"
#include "support/text.h"

namespace ijon {
namespace {

using Call = ProposalList::Call;
using Form = Proposal::Form;
using Variables = std::vector<const ObservedVariable*>;

std::string opposite_of(const std::string& relation) {
  if (relation == "==" || relation == "!=") return relation == "==" ? "!=" : "==";
  return std::string(relation[0] == '<' ? ">" : "<") + (relation.size() == 1 ? "=" : "");
}

// The same for a variable wherever it is seen from.
std::string_view ending_of(std::string_view name) {
  return name.substr(stem_of(name).data() - name.data());
}

// So that of the places that see the same variables, only the best gets a proposal.
std::uint64_t identity_of(const ObservedVariable& observed) {
  const std::string& name = observed.variable.name;
  return name.starts_with('$') ? observed.profile.fingerprint()
                               : content_hash(as_bytes(ending_of(name)));
}

// The best place is one that sees the state after every step of every input.
double view_from(const SurveyedPlace& place, std::span<const ObservedVariable* const> variables) {
  double values = 1;
  for (const ObservedVariable* each : variables)
    values += static_cast<double>(each->profile.distinct());
  const Probe::Kind kind = place.probe().kind;
  return (kind == Probe::Kind::loop     ? 0.8
          : kind == Probe::Kind::branch ? 0.65
                                        : 0.7) +
         0.03 * std::log2(values) + 0.01 * std::log2(place.inputs.size());
}

// A branch that few runs reach sees too few of a size's values for its steps to show.
bool counts(const ObservedVariable& observed) {
  return observed.profile.is_count() || observed.variable.name.ends_with(".size()");
}

// A comparison that is to come true.
struct Aim {
  [[nodiscard]] std::string right_text() const {
    return right == nullptr ? bound : value_text(*right);
  }
  [[nodiscard]] std::string text() const {
    return "(" + value_text(*left) + " " + relation + " " + right_text() + ")";
  }
  [[nodiscard]] std::string gap() const {
    return "IJON_GAP(" + value_text(*left) + ", " + relation + ", " + right_text() + ")";
  }
  [[nodiscard]] bool moves() const {
    return left->profile.distinct() > 1 || (right != nullptr && right->profile.distinct() > 1);
  }
  [[nodiscard]] std::uint64_t identity() const {
    return content_hash(
        as_bytes(relation + (right == nullptr ? bound : std::to_string(identity_of(*right)))),
        identity_of(*left));
  }

  const ObservedVariable* left = nullptr;
  std::string relation;
  const ObservedVariable* right = nullptr;  // or else the bound
  std::string bound;
};

// A value with no name may have gone just as a variable did.
const ObservedVariable* best_named(const SurveyedPlace& place, const std::string& name) {
  const ObservedVariable* operand = place.find(name);
  if (operand == nullptr || !name.starts_with('$') || operand->profile.distinct() < 3)
    return operand;
  const auto twin = std::ranges::find_if(place.variables, [&](const ObservedVariable& each) {
    return !each.variable.name.starts_with('$') && each.profile.hits() == operand->profile.hits() &&
           each.profile.fingerprint() == operand->profile.fingerprint();
  });
  return twin == place.variables.end() ? operand : &*twin;
}

// The variable of another place that is the same as far as names tell, if there is just one.
const ObservedVariable* counterpart(const ObservedVariable& observed, const SurveyedPlace& place) {
  const std::string& name = observed.variable.name;
  const ObservedVariable* found = nullptr;
  for (const ObservedVariable& each : place.variables) {
    if (name.starts_with('$') || ending_of(each.variable.name) != ending_of(name) ||
        !each.is_stable)
      continue;
    if (each.variable.name == name) return &each;
    if (std::exchange(found, &each) != nullptr) return nullptr;
  }
  return found;
}

class RoadblockProposer {
 public:
  RoadblockProposer(const SurveyedPlace& roadblock, ProposalList& list)
      : roadblock_(roadblock), list_(list), weights_(roadblock.dependences) {
    const auto is_usable = [](const ObservedVariable* side) {
      return side != nullptr && side->is_stable && !side->profile.is_like_an_address();
    };
    for (const Probe::Part& part : roadblock.probe().parts) {
      const Aim aim{best_named(roadblock, part.left),
                    *roadblock.has_held ? opposite_of(part.relation) : part.relation,
                    best_named(roadblock, part.right), part.right};
      if (!is_usable(aim.left) || (aim.right != nullptr && !is_usable(aim.right))) continue;
      aims_.push_back(aim);
      for (const ObservedVariable* side : {aim.left, aim.right}) {
        if (side != nullptr && !side->variable.name.starts_with('$'))
          weights_[stem_of(side->variable.name)] = 1;
      }
    }
  }

  void propose_at_branch() {
    if (*roadblock_.has_held || aims_.size() == 1) {
      for (const Aim& aim : aims_) propose_distance(aim);
    } else {
      propose_all_of(aims_, roadblock_);
    }
    Variables state;
    for (const Aim& aim : aims_) {
      for (const ObservedVariable* side : {aim.left, aim.right}) {
        if (side != nullptr && may_be_state(*side) && !side->profile.is_copy_of_input())
          state.push_back(side);
      }
    }
    propose_state(roadblock_, state);
  }

  // There the state is seen after every step, and not only when the input gets to the branch.
  void propose_at(const SurveyedPlace& place) {
    propose_state(place, {});
    std::vector<Aim> aims = aims_;
    for (Aim& aim : aims) {
      aim.left = counterpart(*aim.left, place);
      if (aim.left == nullptr ||
          (aim.right != nullptr && (aim.right = counterpart(*aim.right, place)) == nullptr))
        return;
    }
    if (aims.size() > 1 && !*roadblock_.has_held) propose_all_of(aims, place);
  }

 private:
  void add(const SurveyedPlace& place, Form form, const Call& call, double merit) {
    // Such a way is mostly a check that ends the input.
    if (!roadblock_.probe().leads_to_code.at(*roadblock_.has_held ? 0 : 1)) merit *= 0.25;
    list_.add(place, form, call, merit);
  }

  // What the roadblock depends on at least that much, the most first. A variable that has not moved
  // yet counts only if it is tested.
  [[nodiscard]] Variables dependences_at(const SurveyedPlace& place, double least_weight) const {
    const auto weight_of = [&](const ObservedVariable* each) {
      const auto found = weights_.find(stem_of(each->variable.name));
      return found == weights_.end() ? 0 : found->second;
    };
    Variables found;
    for (const ObservedVariable& each : place.variables) {
      const bool moves = each.profile.distinct() > 1;
      const bool is_element = each.variable.name.find('[') != std::string::npos;
      if (weight_of(&each) < (moves ? least_weight : 1) || !may_be_state(each) ||
          each.profile.is_copy_of_input() || (!moves && is_element) ||
          each.variable.role == Role::counter || 2 * each.profile.hits() < most_hits(place)) {
        continue;
      }
      found.push_back(&each);
    }
    std::ranges::stable_sort(found, std::greater{}, weight_of);
    return found;
  }

  static std::uint64_t most_hits(const SurveyedPlace& place) {
    return place.variables.empty() ? 0 : place.variables.front().profile.hits();
  }

  // First what it tests, and then also what that depends on.
  void propose_state(const SurveyedPlace& place, Variables parts) {
    double merit = 1;
    std::size_t proposed = 0;
    for (const double least_weight : {1.0, tuning::weight_of_a_source, tuning::least_dependence}) {
      for (const ObservedVariable* each : dependences_at(place, least_weight)) {
        const bool is_known = std::ranges::any_of(parts, [&](const ObservedVariable* other) {
          return other == each || (each->profile.distinct() > 1 &&
                                   other->profile.fingerprint() == each->profile.fingerprint());
        });
        if (!is_known && parts.size() < tuning::most_parts_of_a_tuple) parts.push_back(each);
      }
      const auto moving = std::ranges::count_if(
          parts, [](const ObservedVariable* each) { return each->profile.distinct() > 1; });
      if (moving == 0 || std::exchange(proposed, parts.size()) == parts.size()) continue;
      Call call = coarse_tuple(parts);
      call.identity = 0;
      for (const ObservedVariable* part : parts) call.identity += identity_of(*part);
      add(place, Form::dependences, call,
          merit * view_from(place, parts) * (moving == 1 ? 0.5 : 1));
      merit *= 0.8;
    }
  }

  // The same for each value of a variable that it depends on, so that a way round is not given up.
  void propose_by_key(const SurveyedPlace& place, std::span<const Aim> aims, const Call& goal,
                      double merit) {
    std::size_t keys = 0;
    for (const ObservedVariable* key : dependences_at(place, tuning::least_dependence)) {
      if (key->profile.distinct() < 2 ||
          (aims.size() == 1 && key->profile.fingerprint() == aims[0].left->profile.fingerprint()))
        continue;
      if (keys++ == tuning::keys_of_a_distance) return;
      const Call slot = coarse_tuple({&key, 1});
      add(place, Form::distance_by_key,
          {goal.macro,
           {slot.arguments[0], goal.arguments.back()},
           goal.identity + ijon_simple_hash(identity_of(*key))},
          merit);
    }
  }

  void propose_distance(const Aim& aim) {
    // Two sides that move together are an invariant, and no values lie on the way to a difference.
    if (aim.relation == "!=" || (aim.right != nullptr && aim.right->profile.fingerprint() ==
                                                             aim.left->profile.fingerprint()))
      return;
    const Profile& profile = aim.left->profile;
    const bool is_equality = aim.relation == "==";
    const bool is_real = aim.left->variable.type == IJON_TYPE_REAL;
    const bool is_count = counts(*aim.left) || (aim.right != nullptr && counts(*aim.right));
    // With one input that gets here, nothing is known of what moves.
    const auto inputs = static_cast<double>(roadblock_.inputs.size());
    double merit = aim.moves() ? 1 : 0.3 / (inputs * inputs);
    if (aim.left->variable.is_enumeration ||
        (profile.is_copy_of_input() && profile.range() <= UINT8_MAX))
      merit *= 0.1;
    const std::string left = value_text(*aim.left);
    if (is_equality && !is_real && !is_count)
      add(roadblock_, Form::distance, {"IJON_CMP", {left, aim.right_text()}, aim.identity()},
          0.8 * merit);
    merit *= is_count ? 1.1 : is_equality ? 0.55 : 0.75;
    const bool is_bounded = !is_equality && aim.right == nullptr;
    const Call extreme{
        aim.relation[0] == '>' ? "IJON_MAX" : "IJON_MIN", {left}, profile.fingerprint()};
    add(roadblock_, Form::distance,
        is_bounded ? extreme : Call{"IJON_DIST", {left, aim.right_text()}, aim.identity()}, merit);
    propose_by_key(roadblock_, {&aim, 1},
                   is_bounded ? extreme : Call{"IJON_MIN", {aim.gap()}, aim.identity()},
                   0.6 * merit);
  }

  // One part may have to be given up on the way to another, so each set of parts that hold has a
  // slot.
  void propose_all_of(std::span<const Aim> aims, const SurveyedPlace& place) {
    std::vector<std::string> bits;
    std::vector<std::string> gaps;
    Variables sides;
    // At the branch itself, the branches before it must be passed too.
    std::uint64_t identity = &place == &roadblock_ ? 1 : 0;
    for (const Aim& aim : aims) {
      sides.push_back(aim.left);
      bits.push_back(bits.empty() ? aim.text()
                                  : std::to_string(1U << bits.size()) + " * " + aim.text());
      gaps.push_back(aim.gap());
      identity += aim.identity();
    }
    if (std::ranges::none_of(aims, &Aim::moves)) return;
    const double merit = 1.5 * view_from(place, sides);
    const Call goal{"IJON_MIN", {join(bits, " + "), join(gaps, " + ")}, identity};
    add(place, Form::distance, goal, merit);
    propose_by_key(place, aims, goal, 0.6 * merit);
  }

  const SurveyedPlace& roadblock_;
  ProposalList& list_;
  std::map<std::string_view, double> weights_;
  std::vector<Aim> aims_;
};

}  // namespace

void propose_for_roadblock(const SurveyedPlace& roadblock, std::span<const SurveyedPlace> places,
                           ProposalList& list) {
  RoadblockProposer proposer(roadblock, list);
  proposer.propose_at_branch();
  for (const SurveyedPlace& place : places) {
    if (!place.has_held) proposer.propose_at(place);
  }
}

}  // namespace ijon
