// ---- Steps --------------------------------------------------------------------------------------
namespace ijon {

// As a step's parameter: a value that an earlier step returned, alone or in a std::optional. The
// step is refused while there is none. The values last until ijon::steps returns.
template <class Type>
struct earlier {
  __attribute__((always_inline)) operator Type&() const { return *value; }
  __attribute__((always_inline)) Type& operator*() const { return *value; }
  __attribute__((always_inline)) Type* operator->() const { return value; }

  Type* value;
};

// The same, but the value is destroyed after the step. No later step gets it, and nor does another
// parameter of this one.
template <class Type>
struct taken : earlier<Type> {};

namespace testing {

// The values that steps have returned, the newest first.
class Results {
 public:
  Results() = default;
  Results(const Results&) = delete;
  IJON_ENTRY_ ~Results() {
    while (first_ != nullptr) remove(&first_);
  }

  template <class Type, class Value>
  void add(Value&& value) {
    auto* result = new Of<Type>{{}, std::forward<Value>(value)};
    link(result, &result->value, &identity<Type>,
         [](Result* old) { delete static_cast<Of<Type>*>(old); });
  }

  template <class Type>
  __attribute__((always_inline)) Type* pick(bool takes) {
    return static_cast<Type*>(pick(&identity<Type>, takes));
  }

  // Values that were picked to be taken are destroyed if the step has run, and otherwise stay.
  IJON_ENTRY_ void settle(bool has_run) {
    step_++;
    for (Result** place = &first_; taken_count_ > 0;) {
      if (std::exchange((*place)->is_taken, false) && (taken_count_--, has_run)) {
        remove(place);
      } else {
        place = &(*place)->next;
      }
    }
  }

 private:
  struct Result {
    Result* next;
    void* address;
    const char* type;
    void (*destroy)(Result*);
    uint32_t label, serial;
    uint32_t last_step;  // that has picked it
    bool is_taken;
  };

  template <class Type>
  struct Of : Result {
    Type value;
  };

  template <class Type>
  static inline char identity = 0;

  IJON_ENTRY_ void link(Result* result, void* address, const char* type, void (*destroy)(Result*)) {
    *result = {first_, address, type, destroy, source.label(), source.serial(), 0, false};
    first_ = result;
  }

  IJON_UNCOVERED_ static void remove(Result** place) {
    Result* const old = *place;
    *place = old->next;
    old->destroy(old);
  }

  IJON_UNCOVERED_ bool is_free(const Result& result, const char* type, bool takes) const {
    return result.type == type && !result.is_taken && !(takes && result.last_step == step_);
  }

  IJON_ENTRY_ void* pick(const char* type, bool takes) {
    uint32_t count = 0, fallback = 0;
    for (Result* result = first_; result != nullptr; result = result->next) {
      count += is_free(*result, type, takes) ? 1 : 0;
    }
    const uint32_t label = source.wanted_label(count, fallback);
    Result* picked = nullptr;
    for (Result* result = first_; result != nullptr; result = result->next) {
      if (!is_free(*result, type, takes)) continue;
      if (fallback-- == 0 || result->label == label) picked = result;
      if (result->label == label) break;
    }
    source.settle_label(picked == nullptr ? 0 : picked->serial);
    if (picked == nullptr) return nullptr;
    picked->is_taken = takes;
    picked->last_step = step_;
    taken_count_ += takes ? 1 : 0;
    return picked->address;
  }

  Result* first_ = nullptr;
  unsigned taken_count_ = 0;
  uint32_t step_ = 1;
};

template <class Type>
Type argument_of(Tag<Type> tag, Results&) {
  return testing::value_of(tag);
}

template <class Type>
earlier<Type> argument_of(Tag<earlier<Type>>, Results& results) {
  return {results.pick<Type>(false)};
}

template <class Type>
taken<Type> argument_of(Tag<taken<Type>>, Results& results) {
  return {{results.pick<Type>(true)}};
}

template <class Type, class... Types>
constexpr bool is_among(TypeList<Types...>) {
  return (
      (std::is_same_v<Plain<Types>, earlier<Type>> || std::is_same_v<Plain<Types>, taken<Type>>) ||
      ...);
}

template <class Type>
struct Unwrapped {
  using type = Type;
};

template <class Type>
struct Unwrapped<std::optional<Type>> {
  using type = Type;
};

struct Always {
  __attribute__((always_inline)) bool operator()() const { return true; }
};

template <class Function, class Precondition = Always>
struct Step {
  using Parameters = typename Signature<Function>::Parameters;
  using Returned = Plain<typename Signature<Function>::Result>;
  using Result = typename Unwrapped<Returned>::type;
  static constexpr bool is_step = true;

  // The step is refused unless this holds. It takes no arguments, or the same ones as the step.
  template <class Condition>
  Step<Function, Condition> when(Condition condition) const {
    static_assert(std::is_same_v<Precondition, Always>,
                  "a step has one precondition; join them with &&");
    return {name, function, condition};
  }

  // Returns whether the step ran.
  template <bool is_kept, class... Types>
  bool run(const StepName& step, Results& results, TypeList<Types...>) {
    Arguments<Types...> arguments{{testing::argument_of(Tag<Held<Types>>(), results)}...};
    if (!source.has_arguments()) return false;
    if constexpr (std::is_invocable_v<Precondition&>) {
      if (!precondition()) return false;
    } else {
      if (!arguments.lend_to(precondition)) return false;
    }
    source.admit_step(step);
    if constexpr (!is_kept) {
      static_cast<void>(arguments.pass_to(function));
    } else if constexpr (std::is_same_v<Result, Returned>) {
      results.add<Result>(arguments.pass_to(function));
    } else if (Returned returned = arguments.pass_to(function)) {
      results.add<Result>(std::move(*returned));
    }
    return true;
  }

  const char* name;
  Function function;
  Precondition precondition;
};

template <class Function>
struct Invariant {
  static_assert(std::is_void_v<std::invoke_result_t<Function&>>,
                "an invariant returns nothing; state it with IJON_CHECK");
  using Parameters = TypeList<>;
  using Result = void;
  static constexpr bool is_step = false;

  Function function;
};

template <class... Parts>
struct Machine {
  template <class Type>
  static constexpr bool is_wanted = (is_among<Type>(typename Parts::Parameters()) || ...);

  template <class... Types>
  static constexpr bool are_returned(TypeList<Types...>) {
    return (is_returned(Tag<Plain<Types>>()) && ...);
  }

  template <class Type>
  static constexpr bool is_returned(Tag<Type>) {
    if constexpr (is_a<earlier, Type> || is_a<taken, Type>) {
      return (std::is_same_v<typename Parts::Result*, decltype(Type::value)> || ...);
    }
    return true;
  }

  template <class Part>
  __attribute__((always_inline)) static void list(Part& part, StepName*& next) {
    if constexpr (Part::is_step) *next++ = {part.name, is_wanted<typename Part::Result>, nullptr};
  }

  template <class Part>
  __attribute__((always_inline)) static void verify(Part& part) {
    if constexpr (!Part::is_step) part.function();
  }

  // Runs the part if it is the step that `left` counts down to.
  template <class Part>
  __attribute__((always_inline)) static bool offer(Part& part, unsigned& left, const StepName& step,
                                                   Results& results) {
    if constexpr (Part::is_step) {
      if (left-- == 0) {
        return part.template run<is_wanted<typename Part::Result>>(step, results,
                                                                   typename Part::Parameters());
      }
    }
    return false;
  }
};

}  // namespace testing

// `name` is a string literal. The function's parameters are drawn each time that it runs.
template <class Function>
testing::Step<Function> step(const char* name, Function function) {
  return {name, std::move(function), {}};
}

// The function runs before the first step, and after each.
template <class Function>
testing::Invariant<Function> invariant(Function function) {
  return {std::move(function)};
}

// Runs any sequence of the steps among `parts`.
template <class... Parts>
void steps(Parts... parts) {
  using Machine = testing::Machine<Parts...>;
  constexpr unsigned count = (0U + ... + unsigned{Parts::is_step});
  static_assert(count > 0 && count <= IJON_MOST_STEP_NAMES, "ijon::steps takes 1 to 255 steps");
  static_assert((Machine::are_returned(typename Parts::Parameters()) && ...),
                "no step returns the type that an ijon::earlier or ijon::taken asks for");
  testing::StepName names[count];
  testing::StepName* next = names;
  (Machine::list(parts, next), ...);
  testing::Results results;
  testing::source.start_steps(names, count);
  for (bool has_run = true;;) {
    if (has_run) (Machine::verify(parts), ...);
    unsigned left = testing::source.open_step(names, count);
    if (left == count) return;
    const testing::StepName& step = names[left];
    has_run = (Machine::offer(parts, left, step, results) || ...);
    testing::source.close_step(step, has_run);
    results.settle(has_run);
  }
}

}  // namespace ijon
