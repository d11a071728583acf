// ---- Tests --------------------------------------------------------------------------------------

// IJON_TEST(name) or IJON_TEST(name, parameters...), and then the body. Each test gets a last
// parameter of ours, because a variadic macro must have an argument before C++20.
#define IJON_TEST(...) IJON_DEFINE_TEST_(#__VA_ARGS__, __VA_ARGS__, ::ijon::testing::Last)
#define IJON_DEFINE_TEST_(text, name, ...)                                                  \
  static_assert(::ijon::testing::frameworks_seen == IJON_FRAMEWORKS_,                       \
                "include the test framework's header before ijon/test.h");                  \
  static void ijon_test_##name(__VA_ARGS__);                                                \
  static ::ijon::testing::Test ijon_entry_##name(#name, text,                               \
                                                 ::ijon::testing::call<ijon_test_##name>,   \
                                                 ::ijon::testing::provide_entries<void>()); \
  static void ijon_test_##name(__VA_ARGS__)

namespace ijon::testing {

struct Test;
struct Last {};

// In the order of their names.
__attribute__((visibility("default"))) inline Test* first_test = nullptr;

// UBSan goes on after a report unless it was built not to.
__attribute__((visibility("default"))) inline bool has_undefined_behaviour = false;

struct Test {
  static constexpr size_t most_parameters = 32;

  // `declaration` is the test's name and its parameters, as the source has them.
  IJON_COLD_ Test(const char* own_name, const char* declaration, void (*own_body)(const Test&), int)
      : name(own_name), body(own_body), words_(declaration) {
    Test** place = &first_test;
    while (*place != nullptr && std::string_view((*place)->name) < name) place = &(*place)->next;
    if (*place != nullptr && std::string_view((*place)->name) == name)
      refuse_use(name, "is the name of two tests");
    next = std::exchange(*place, this);
    name_parameters();
  }

  Test(const Test&) = delete;

  // Returns false if the input is an example that does not fit. An exception is a fault, even if a
  // test framework would catch it.
  IJON_UNCOVERED_ bool run(const uint8_t* input, size_t size) const noexcept {
    source.start(name, input, size);
    has_undefined_behaviour = false;
    if (divert_assertions != nullptr) divert_assertions(true);
    body(*this);
    if (divert_assertions != nullptr) divert_assertions(false);
    if (has_undefined_behaviour) refuse_use(name, "has undefined behaviour");
    return source.finish();
  }

  const char* name;
  void (*body)(const Test&);
  Test* next = nullptr;
  const char* parameters[most_parameters] = {};
  bool is_chosen = false;

 private:
  // A parameter's name is its last word.
  IJON_COLD_ void name_parameters() {
    size_t count = 0;
    int depth = 0;
    words_ += ',';
    for (size_t at = std::strlen(name) + 1; at < words_.size() && count < most_parameters; at++) {
      const char letter = words_[at];
      if (letter == words_[at + 1] && letter == '<')
        at++;
      else
        depth += (letter == '<' || letter == '(') - (letter == '>' || letter == ')');
      if (letter != ',' || depth > 0) continue;
      size_t end = at;
      while (words_[end - 1] == ' ') end--;
      size_t start = end;
      while (is_name_letter(words_[start - 1])) start--;
      words_[end] = 0;
      parameters[count++] = &words_[start];
      depth = 0;
    }
    while (count < most_parameters) parameters[count++] = "argument";
  }

  std::string words_;
};

template <class Type>
Type parameter_of(const char* name) {
  const Named named(name, false);
  return testing::value_of(Tag<Type>());
}

template <>
__attribute__((always_inline)) inline Last parameter_of<Last>(const char*) {
  return {};
}

template <auto function, class... Types>
__attribute__((always_inline)) inline void call_with(const Test& test, TypeList<Types...>) {
  static_assert(sizeof...(Types) <= Test::most_parameters, "a test has at most 31 parameters");
  [[maybe_unused]] const char* const* name = test.parameters;
  Arguments<Types...>{{parameter_of<Held<Types>>(*name++)}...}.pass_to(function);
}

template <auto function>
void call(const Test& test) {
  call_with<function>(test, typename Signature<decltype(function)>::Parameters());
}

IJON_COLD_ inline Test* find_test(const std::string& name) {
  Test* test = first_test;
  while (test != nullptr && name != test->name) test = test->next;
  return test;
}

// The tests that a raw input is for. If there are several, its first byte picks one, since an
// engine such as libFuzzer knows of only one target in a program.
struct Choice {
  IJON_COLD_ void gather() {
    for (const Test* test = first_test; test != nullptr; test = test->next) {
      if (test->is_chosen && count < 256) tests[count++] = test;
    }
  }

  IJON_UNCOVERED_ const Test& pick(const uint8_t*& input, size_t& size) const {
    if (count == 1 || size == 0) return *tests[0];
    size--;
    return *tests[*input++ % count];
  }

  size_t count = 0;
  const Test* tests[256] = {};
};

}  // namespace ijon::testing
