// ---- Shapes -------------------------------------------------------------------------------------
// What a type is made of, for drawing it and for showing it.
namespace ijon::testing {

template <class... Types>
struct TypeList {};

template <class Type>
using Plain = std::remove_cv_t<std::remove_reference_t<Type>>;

template <template <class> class Expression, class Type, class = void>
constexpr bool has = false;
template <template <class> class Expression, class Type>
constexpr bool has<Expression, Type, std::void_t<Expression<Type>>> = true;

template <template <class...> class Template, class Type>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template, Template<Arguments...>> = true;

template <class Type>
using TupleSize = decltype(std::tuple_size<Type>::value);
template <class Type>
using Elements = decltype(std::declval<const Type&>().begin() != std::declval<const Type&>().end(),
                          std::declval<typename Type::value_type*>());
template <class Type>
using Pointee = decltype(std::declval<Type&>().reset(
    new typename Type::element_type(std::declval<typename Type::element_type>())));

template <class Type>
constexpr bool is_byte = std::is_same_v<Type, char> || std::is_same_v<Type, unsigned char> ||
                         std::is_same_v<Type, std::byte>;

// A string or a vector of bytes.
template <class Type>
using Bytes = std::enable_if_t<is_byte<typename Type::value_type> && !has<TupleSize, Type>,
                               decltype(std::declval<const Type&>().data())>;

// ---- The parameters of a function or a lambda ----

template <class Function>
struct Signature : Signature<decltype(&Function::operator())> {};

template <class Returned, class... Types>
struct Signature<Returned (*)(Types...)> {
  using Result = Returned;
  using Parameters = TypeList<Types...>;
};

template <class Result, class... Types>
struct Signature<Result (*)(Types...) noexcept> : Signature<Result (*)(Types...)> {};
template <class Result, class Class, class... Types, bool is_noexcept>
struct Signature<Result (Class::*)(Types...) noexcept(is_noexcept)>
    : Signature<Result (*)(Types...)> {};
template <class Result, class Class, class... Types, bool is_noexcept>
struct Signature<Result (Class::*)(Types...) const noexcept(is_noexcept)>
    : Signature<Result (*)(Types...)> {};

// ---- The members of a plain struct ----

constexpr size_t most_members = 24;

template <size_t>
struct AnyMember {
  template <class Type>
  operator Type() const;
};

template <class Struct>
struct AnyBase {
  template <class Type, class = std::enable_if_t<std::is_base_of_v<Type, Struct> &&
                                                 !std::is_same_v<Type, Struct>>>
  operator Type() const;
};

template <class Struct, size_t... index>
constexpr auto takes_members(std::index_sequence<index...>, int)
    -> decltype(Struct{AnyMember<index>()...}, true) {
  return true;
}

template <class Struct>
constexpr bool takes_members(...) {
  return false;
}

template <class Struct, size_t count = most_members + 1>
constexpr size_t count_members() {
  if constexpr (count == 0 || takes_members<Struct>(std::make_index_sequence<count>(), 0)) {
    return count;
  } else {
    return count_members<Struct, count - 1>();
  }
}

// `visit` calls a function with the members of a struct that has `count` of them. `Braced` is valid
// only if none is an array, each of whose elements would have been counted as a member.
template <size_t count>
struct Members;

template <>
struct Members<0> {
  template <class Struct>
  using Braced = std::enable_if_t<std::is_empty_v<Struct>>;
  template <class Struct, class Visit>
  static auto visit(const Struct&, Visit visit) {
    return visit();
  }
};

#define IJON_LIST_(...) __VA_ARGS__
#define IJON_MEMBERS_(count, names, braces)               \
  template <>                                             \
  struct Members<count> {                                 \
    template <class Struct>                               \
    using Braced = decltype(Struct{IJON_LIST_ braces});   \
    template <class Struct, class Visit>                  \
    static auto visit(const Struct& whole, Visit visit) { \
      const auto& [IJON_LIST_ names] = whole;             \
      return visit names;                                 \
    }                                                     \
  };
#define IJON_FOUR_MEMBERS_(before, names, braces, a, b, c, d)                          \
  IJON_MEMBERS_(before + 1, (IJON_LIST_ names a), (IJON_LIST_ braces{}))               \
  IJON_MEMBERS_(before + 2, (IJON_LIST_ names a, b), (IJON_LIST_ braces{}, {}))        \
  IJON_MEMBERS_(before + 3, (IJON_LIST_ names a, b, c), (IJON_LIST_ braces{}, {}, {})) \
  IJON_MEMBERS_(before + 4, (IJON_LIST_ names a, b, c, d), (IJON_LIST_ braces{}, {}, {}, {}))
#define IJON_BRACES_ {}, {}, {}, {},

// clang-format off
IJON_FOUR_MEMBERS_(0, (), (), a, b, c, d)
IJON_FOUR_MEMBERS_(4, (a, b, c, d,), (IJON_BRACES_), e, f, g, h)
IJON_FOUR_MEMBERS_(8, (a, b, c, d, e, f, g, h,), (IJON_BRACES_ IJON_BRACES_), i, j, k, l)
IJON_FOUR_MEMBERS_(12, (a, b, c, d, e, f, g, h, i, j, k, l,),
                   (IJON_BRACES_ IJON_BRACES_ IJON_BRACES_), m, n, o, p)
IJON_FOUR_MEMBERS_(16, (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p,),
                   (IJON_BRACES_ IJON_BRACES_ IJON_BRACES_ IJON_BRACES_), q, r, s, t)
IJON_FOUR_MEMBERS_(20, (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t,),
                   (IJON_BRACES_ IJON_BRACES_ IJON_BRACES_ IJON_BRACES_ IJON_BRACES_), u, v, w, x)
// clang-format on

template <class Struct>
using Base = decltype(Struct{AnyBase<Struct>()});

template <class Type>
constexpr bool is_plain_struct() {
  if constexpr (std::is_aggregate_v<Type> && std::is_class_v<Type>) {
    if constexpr (!has<Base, Type>) return count_members<Type>() <= most_members;
  }
  return false;
}

// ---- The enumerators of an enumeration ----

// The compiler writes a template's arguments into the function's name, and gives those that have
// one by their own names. These are the values that are looked at: 0 to 1023, -1 to -128, and the
// greater powers of two.
constexpr size_t enumerator_candidates = 1024 + 128 + 54;

// `bits` has those that a value of the enumeration may use: its highest for a negative one.
IJON_UNCOVERED_ constexpr uint64_t enumerator_candidate(size_t index, uint64_t bits) {
  const uint64_t value = index < 1024   ? index
                         : index < 1152 ? 1023 - uint64_t{index}
                                        : uint64_t{1} << (index - 1142);
  const bool is_negative = index >= 1024 && index < 1152;
  return ((is_negative ? ~value | uint64_t{1} << 63 : value) & ~bits) == 0 ? value : 0;
}

// An enumeration with no fixed type has only the values that fit its enumerators' bits. From
// version 20 on, clang refuses others; before that it warns of them.
#if defined(__clang__) && __clang_major__ >= 16 && __clang_major__ < 20
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif

template <class Enumeration>
using Underlying = std::underlying_type_t<Enumeration>;
template <class Enumeration>
using Fixed = decltype(Enumeration{Underlying<Enumeration>()});

template <class Enumeration, uint64_t value, class = void>
constexpr bool can_hold = false;
template <class Enumeration, uint64_t value>
constexpr bool can_hold<
    Enumeration, value,
    std::void_t<std::integral_constant<
        Enumeration, static_cast<Enumeration>(static_cast<Underlying<Enumeration>>(value))>>> =
    true;

template <class Enumeration, size_t... bit>
constexpr uint64_t bits_of(std::index_sequence<bit...>) {
  if constexpr (has<Fixed, Enumeration>) {
    return ~uint64_t{0};
  } else {
    return ((uint64_t{can_hold<Enumeration, uint64_t{1} << bit>} << bit) | ...) |
           uint64_t{can_hold<Enumeration, ~uint64_t{0}>} << 63;
  }
}

template <auto... ijon_values>
IJON_UNCOVERED_ const char* name_values() {
  return __PRETTY_FUNCTION__;
}

template <class Enumeration, uint64_t bits, size_t... index>
IJON_UNCOVERED_ const char* name_candidates(std::index_sequence<index...>) {
  using Integer = Underlying<Enumeration>;
  return name_values<static_cast<Enumeration>(
      static_cast<Integer>(enumerator_candidate(index, bits)))...>();
}

#if defined(__clang__) && __clang_major__ >= 16 && __clang_major__ < 20
#pragma clang diagnostic pop
#endif

struct Enumerators {
  struct Enumerator {
    uint64_t value;
    const char* name;
    size_t size;
  };

  // One that has a name ends in "Type::name", and one that has none in "(Type)5" or "5".
  IJON_ENTRY_ Enumerators(const char* text, uint64_t bits, uint64_t mask) {
    while (text[0] != 's' || text[1] != ' ' || text[2] != '=') text++;
    text += 5;
    for (size_t index = 0; index < enumerator_candidates && *text != 0; index++) {
      for (int depth = 0;
           *text != 0 && (depth > 0 || (*text != ',' && *text != '>' && *text != '}')); text++) {
        depth += (*text == '<' || *text == '(' || *text == '{') -
                 (*text == '>' || *text == ')' || *text == '}');
      }
      const char* name = text;
      while (is_name_letter(name[-1])) name--;
      const uint64_t value = enumerator_candidate(index, bits) & mask;
      if (*name > '9' && find(value) == nullptr)
        all[count++] = {value, name, static_cast<size_t>(text - name)};
      if (*text != 0) text++;
    }
  }

  [[nodiscard]] IJON_UNCOVERED_ const Enumerator* find(uint64_t value) const {
    for (size_t index = 0; index < count; index++) {
      if (all[index].value == value) return &all[index];
    }
    return nullptr;
  }

  size_t count = 0;
  Enumerator all[enumerator_candidates];
};

template <class Enumeration>
constexpr uint64_t mask_of = ~uint64_t{0} >> (64 - 8 * sizeof(Enumeration));

template <class Enumeration>
IJON_ENTRY_ const Enumerators& enumerators_of() {
  constexpr uint64_t bits =
      bits_of<Enumeration>(std::make_index_sequence<8 * sizeof(Enumeration)>());
  static const Enumerators enumerators(
      name_candidates<Enumeration, bits>(std::make_index_sequence<enumerator_candidates>()), bits,
      mask_of<Enumeration>);
  return enumerators;
}

}  // namespace ijon::testing
