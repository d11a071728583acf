// ---- Checks -------------------------------------------------------------------------------------
// IJON_CHECK takes the left operand with an operator that binds more tightly than == and no less
// tightly than <, and so gets to see both sides of a comparison.

// clang-format off
#define IJON_CHECK(...)                                                                        \
  (__extension__({                                                                             \
    _Pragma("GCC diagnostic push")                                                             \
    _Pragma("GCC diagnostic ignored \"-Wparentheses\"")                                        \
    ::ijon::testing::check([] {}, __FILE__, __LINE__, #__VA_ARGS__,                            \
                           ::ijon::testing::Capture() <= __VA_ARGS__);                         \
    _Pragma("GCC diagnostic pop")                                                              \
  }))
// clang-format on

namespace ijon::testing {

// These name the stream's classes through `Letter`, so that only a program that has an operator<<,
// and so has included <ostream>, pays for that header.
template <class Type, class Letter = std::conditional_t<true, char, Type>>
auto stream_of(int)
    -> decltype(std::declval<std::basic_ostream<Letter>&>() << std::declval<const Type&>(),
                sizeof(std::basic_ostream<Letter>));
template <class Type>
using Streamed = decltype(stream_of<Type>(0));

template <class Type, class Letter = char>
IJON_COLD_ std::string streamed(const Type& value) {
  struct Buffer : std::basic_streambuf<Letter> {
    int overflow(int letter) override {
      text += static_cast<char>(letter);
      return 0;
    }
    std::string text;
  } buffer;
  std::basic_ostream<Letter> stream(&buffer);
  stream << value;
  for (const char letter : buffer.text) {
    if (letter < ' ' || letter > '~') return spell_text(buffer.text.data(), buffer.text.size());
  }
  return buffer.text;
}

IJON_COLD_ inline void add_item(std::string& list, const std::string& item) {
  if (list.size() > 1) list += ", ";
  list += item.empty() ? "?" : item.c_str();
}

template <class Type>
constexpr bool has_visible_members() {
  if constexpr (is_plain_struct<Type>())
    return has<Members<count_members<Type>()>::template Braced, Type>;
  return false;
}

// The value as an example would have it. Empty if there is no way to show it.
template <class Type>
IJON_COLD_ std::string show(const Type& value);

struct ShowAll {
  template <class... Types>
  IJON_COLD_ std::string operator()(const Types&... values) const {
    std::string list = "{";
    (add_item(list, testing::show(values)), ...);
    return list += '}';
  }
};

struct ShowOne {
  template <class Type>
  IJON_COLD_ std::string operator()(const Type& value) const {
    return testing::show(value);
  }
};

template <class Type>
IJON_COLD_ std::string show(const Type& value) {
  if constexpr (std::is_same_v<Type, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_same_v<Type, char>) {
    return spell_text(&value, 1, '\'');
  } else if constexpr (std::is_integral_v<Type> && sizeof(Type) <= 8) {
    return spell_number(static_cast<uint64_t>(value), std::is_signed_v<Type>);
  } else if constexpr (std::is_floating_point_v<Type>) {
    return spell_real(static_cast<double>(value), sizeof value == sizeof(float));
  } else if constexpr (std::is_enum_v<Type>) {
    const auto* known = enumerators_of<Type>().find(static_cast<uint64_t>(value) & mask_of<Type>);
    return known != nullptr ? std::string(known->name, known->size)
                            : testing::show(static_cast<std::underlying_type_t<Type>>(value) + 0);
  } else if constexpr (std::is_null_pointer_v<Type>) {
    return "nullptr";
  } else if constexpr (std::is_same_v<Type, std::nullopt_t>) {
    return "nullopt";
  } else if constexpr (std::is_array_v<Type> &&
                       std::is_same_v<Plain<std::remove_extent_t<Type>>, char>) {
    return spell_text(value, strnlen(value, sizeof value));
  } else if constexpr (std::is_pointer_v<std::decay_t<Type>>) {
    char text[24];
    std::snprintf(text, sizeof text, "%p",
                  reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(value)));
    return reinterpret_cast<uintptr_t>(value) == 0 ? "nullptr" : text;
  } else if constexpr (has<Bytes, Type>) {
    return spell_text(reinterpret_cast<const char*>(value.data()),
                      static_cast<size_t>(value.size()));
  } else if constexpr (is_a<std::optional, Type>) {
    return value ? testing::show(*value) : "nullopt";
  } else if constexpr (is_a<std::variant, Type>) {
    return "<" + spell_number(value.index(), false) + ">" + std::visit(ShowOne(), value);
  } else if constexpr (has<Streamed, Type>) {
    return streamed(value);
  } else if constexpr (has<Elements, Type>) {
    std::string list = "{";
    for (const auto& element : value) {
      add_item(list, testing::show(static_cast<const typename Type::value_type&>(element)));
    }
    return list += '}';
  } else if constexpr (is_a<std::pair, Type> || is_a<std::tuple, Type>) {
    return std::apply(ShowAll(), value);
  } else if constexpr (has_visible_members<Type>()) {
    return Members<count_members<Type>()>::visit(value, ShowAll());
  } else {
    return "";
  }
}

IJON_COLD_ inline void print_example(const std::string& text) {
  for (size_t at = 0; at < text.size();) {
    const size_t size = std::strcspn(text.c_str() + at, "\n");
    std::fprintf(stderr, "    %.*s\n", static_cast<int>(size), text.c_str() + at);
    at += size + 1;
  }
}

// Tells whoever runs the test which check has failed.
IJON_COLD_ inline void note_check(const char* file, int line, const char* condition) {
  if (source.shared == nullptr) return;
  ijon_transcript& transcript = source.shared->transcript;
  std::snprintf(transcript.check, sizeof transcript.check, "%d:%s:%s", line, file, condition);
  if (source.shows_example) print_example(Case(transcript).text);
}

IJON_COLD_ inline void report_check(const char* file, int line, const char* condition,
                                    const std::string& left, const char* relation,
                                    const std::string& right) {
  constexpr size_t most_shown = 2000;
  std::fprintf(stderr, "%s:%d: IJON_CHECK(%s) failed\n", file, line, condition);
  if (relation != nullptr) {
    std::fprintf(stderr, "  with %.*s%s %s %.*s%s\n", int{most_shown},
                 left.empty() ? "?" : left.c_str(), left.size() > most_shown ? "..." : "", relation,
                 int{most_shown}, right.empty() ? "?" : right.c_str(),
                 right.size() > most_shown ? "..." : "");
  }
  note_check(file, line, condition);
}

template <class Left, class Right>
struct Comparison {
  bool holds;
  const Left& left;
  const char* relation;
  const Right& right;

  __attribute__((always_inline)) explicit operator bool() const { return holds; }
};

template <class Left>
struct Operand {
  const Left& left;

  __attribute__((always_inline)) explicit operator bool() const { return static_cast<bool>(left); }

// NULL and 0 are no longer null pointers once they have been passed as arguments.
#define IJON_RELATION_(relation)                                                                \
  template <class Right>                                                                        \
  __attribute__((always_inline)) Comparison<Left, Right> operator relation(const Right & right) \
      const {                                                                                   \
    if constexpr (std::is_pointer_v<Left> && std::is_integral_v<Right>) {                       \
      return {reinterpret_cast<uintptr_t>(left) relation static_cast<uintptr_t>(right), left,   \
              #relation, right};                                                                \
    } else if constexpr (std::is_integral_v<Left> && std::is_pointer_v<Right>) {                \
      return {static_cast<uintptr_t>(left) relation reinterpret_cast<uintptr_t>(right), left,   \
              #relation, right};                                                                \
    } else {                                                                                    \
      return {static_cast<bool>(left relation right), left, #relation, right};                  \
    }                                                                                           \
  }
  IJON_RELATION_(==)
  IJON_RELATION_(!=)
  IJON_RELATION_(<)
  IJON_RELATION_(<=)
  IJON_RELATION_(>)
  IJON_RELATION_(>=)

#define IJON_BITWISE_(operation)                                                     \
  template <class Right>                                                             \
  __attribute__((always_inline)) auto operator operation(const Right& right) const { \
    return left operation right;                                                     \
  }
  IJON_BITWISE_(&)
  IJON_BITWISE_(|)
  IJON_BITWISE_(^)
};

struct Capture {
  template <class Left>
  __attribute__((always_inline)) Operand<Left> operator<=(const Left& left) const {
    return {left};
  }
};

template <class Left, class Right>
IJON_COLD_ void report_check(const char* file, int line, const char* condition,
                             const Comparison<Left, Right>& failed) {
  report_check(file, line, condition, testing::show(failed.left), failed.relation,
               testing::show(failed.right));
}

// `Site` is a type of this check's own. So each check fails in a function of its own, which the
// compiler cannot merge with another's, and is a fault of its own.
template <class Site, class Condition>
[[noreturn]] IJON_COLD_ __attribute__((noinline)) void fail_check(const char* file, int line,
                                                                  const char* condition,
                                                                  const Condition& failed) {
  if constexpr (is_a<Comparison, Condition>) {
    report_check(file, line, condition, failed);
  } else {
    report_check(file, line, condition, "", nullptr, "");
  }
  std::abort();
}

template <class Site, class Condition>
__attribute__((always_inline)) inline void check(Site, const char* file, int line, const char* text,
                                                 const Condition& condition) {
  if (__builtin_expect(!static_cast<bool>(condition), 0))
    fail_check<Site>(file, line, text, condition);
}

}  // namespace ijon::testing
