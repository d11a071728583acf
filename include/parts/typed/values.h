// ---- Values -------------------------------------------------------------------------------------
namespace ijon {

// To add a type, or to draw one in another way, specialise this with a static function `make`. Its
// parameters are drawn, and are what an example shows.
template <class Type>
struct maker {};

// An integer from `least` to `most`, which converts to the type of those.
template <auto least, auto most>
struct in {
  using type = std::common_type_t<decltype(least), decltype(most)>;
  static_assert(std::is_integral_v<type> && type{least} <= type{most},
                "ijon::in needs two integers, the lesser first");

  __attribute__((always_inline)) constexpr operator type() const { return value; }

  type value = least;
};

// A string or a container for which `least` to `most` elements are drawn.
template <class Container, size_t least, size_t most>
struct sized : Container {
  static_assert(least <= most, "ijon::sized needs the lesser size first");
};

namespace testing {

template <class Type>
using Make = decltype(&maker<Type>::make);
template <class Type>
using Insert = decltype(std::declval<Type&>().insert(std::declval<Type&>().end(),
                                                     std::declval<typename Type::value_type>()));
template <class Type>
using Push = decltype(std::declval<Type&>().push(std::declval<typename Type::value_type>()));
template <class Type>
using PushFront =
    decltype(std::declval<Type&>().push_front(std::declval<typename Type::value_type>()));
template <class Type>
constexpr bool is_container = has<Insert, Type> || has<Push, Type> || has<PushFront, Type>;

// What holds the value for a parameter of this type.
template <class Type>
using Held =
    std::conditional_t<std::is_same_v<Plain<Type>, std::string_view>, std::string, Plain<Type>>;

template <class Type>
struct Tag {};

template <class Type>
Type value_of(Tag<Type>);

template <auto least, auto most>
in<least, most> value_of(Tag<in<least, most>>);

template <class Container, size_t least, size_t most>
sized<Container, least, most> value_of(Tag<sized<Container, least, most>>);

template <class Integer>
__attribute__((always_inline)) inline Integer integer_in(Integer least, Integer most,
                                                         unsigned size = sizeof(Integer)) {
  static_assert(sizeof(Integer) <= 8, "ijon draws integers of up to 64 bits");
  return static_cast<Integer>(source.number(
      {static_cast<uint64_t>(least), static_cast<uint64_t>(most), size, std::is_signed_v<Integer>},
      std::is_same_v<Integer, char>));
}

template <class Container>
Container container_of(size_t least, size_t most) {
  using Element = typename Container::value_type;
  if constexpr (has<Bytes, Container>) {
    const Letters& text = source.text(least, most);
    const auto* first = reinterpret_cast<const Element*>(text.data);
    return Container(first, first + text.size);
  } else {
    Container container;
    uint32_t start = 0;
    source.open();
    for (size_t count = 0; source.has_more(count, least, most, start); count++) {
      if constexpr (has<Insert, Container>) {
        container.insert(container.end(), testing::value_of(Tag<Element>()));
      } else if constexpr (has<Push, Container>) {
        container.push(testing::value_of(Tag<Element>()));
      } else {
        container.push_front(testing::value_of(Tag<Element>()));
      }
    }
    if constexpr (!has<Insert, Container> && !has<Push, Container>) container.reverse();
    source.close();
    return container;
  }
}

// Braces, unlike parentheses, draw their values from left to right.
template <class Whole, class... Types>
Whole whole_of(TypeList<Types...>) {
  source.open();
  Whole whole{testing::value_of(Tag<Plain<Types>>())...};
  source.close();
  return whole;
}

template <class Tuple, size_t... index>
Tuple tuple_of(std::index_sequence<index...>) {
  return whole_of<Tuple>(TypeList<std::tuple_element_t<index, Tuple>...>());
}

struct ListTypes {
  template <class... Types>
  TypeList<Types...> operator()(const Types&...) const {
    return {};
  }
};

// The values for a function's parameters. std::tuple would take longer to compile.
template <size_t index, class Type>
struct Argument {
  Held<Type> value;
};

template <class Indices, class... Types>
struct ArgumentsAt;

template <size_t... index, class... Types>
struct ArgumentsAt<std::index_sequence<index...>, Types...> : Argument<index, Types>... {
  template <class Function>
  __attribute__((always_inline)) decltype(auto) pass_to(Function&& function) {
    return function(
        static_cast<std::conditional_t<std::is_reference_v<Types>, Types, Held<Types>&&>>(
            Argument<index, Types>::value)...);
  }

  template <class Function>
  __attribute__((always_inline)) decltype(auto) lend_to(Function&& function) {
    return function(Argument<index, Types>::value...);
  }
};

template <class... Types>
using Arguments = ArgumentsAt<std::index_sequence_for<Types...>, Types...>;

template <class Type, class... Types>
Type made_of(TypeList<Types...>) {
  struct Brackets {
    Brackets() { source.open(); }
    ~Brackets() { source.close(); }
  } const brackets;
  return Arguments<Types...>{{testing::value_of(Tag<Held<Types>>())}...}.pass_to(maker<Type>::make);
}

template <class Variant, size_t index = 0>
Variant variant_of(size_t wanted) {
  if constexpr (index + 1 < std::variant_size_v<Variant>) {
    if (wanted != index) return variant_of<Variant, index + 1>(wanted);
  }
  return Variant(std::in_place_index<index>,
                 testing::value_of(Tag<Plain<std::variant_alternative_t<index, Variant>>>()));
}

// Braces keep an outer value that holds an empty one apart from an empty outer one.
template <class Type>
Type inner_value_of() {
  if constexpr (is_a<std::optional, Type> || has<Pointee, Type>) {
    return std::move(whole_of<Argument<0, Type>>(TypeList<Type>()).value);
  } else {
    return testing::value_of(Tag<Type>());
  }
}

IJON_COLD_ inline std::string spell_truth(const void*, size_t index) { return show(index != 0); }

IJON_COLD_ inline std::string spell_enumerator(const void* options, size_t index) {
  const auto& enumerator = static_cast<const Enumerators*>(options)->all[index];
  return {enumerator.name, enumerator.size};
}

IJON_ENTRY_ inline uint64_t enumerator_of(const Enumerators& options) {
  if (options.count == 0)
    refuse_use("enum", "has no enumerator that can be found; add an ijon::maker");
  return options
      .all[source.choice(options.count, options.count > 256 ? 2 : 1, &options, spell_enumerator)]
      .value;
}

template <class Type>
Type value_of(Tag<Type>) {
  using Limits = std::numeric_limits<std::conditional_t<std::is_arithmetic_v<Type>, Type, int>>;
  if constexpr (has<Make, Type>) {
    return made_of<Type>(typename Signature<Make<Type>>::Parameters());
  } else if constexpr (std::is_same_v<Type, bool>) {
    return source.choice(2, 1, nullptr, spell_truth) != 0;
  } else if constexpr (std::is_integral_v<Type>) {
    return integer_in(Limits::min(), Limits::max());
  } else if constexpr (std::is_floating_point_v<Type>) {
    return static_cast<Type>(
        source.real(-__builtin_inf(), __builtin_inf(), sizeof(Type) == sizeof(float)));
  } else if constexpr (std::is_same_v<Type, std::byte>) {
    return static_cast<Type>(integer_in<unsigned char>(0, 255));
  } else if constexpr (std::is_enum_v<Type>) {
    return static_cast<Type>(enumerator_of(enumerators_of<Type>()));
  } else if constexpr (is_a<std::optional, Type>) {
    if (!source.is_present("nullopt")) return std::nullopt;
    return Type(std::in_place, inner_value_of<Plain<typename Type::value_type>>());
  } else if constexpr (is_a<std::variant, Type>) {
    return variant_of<Type>(source.alternative(std::variant_size_v<Type>));
  } else if constexpr (has<TupleSize, Type>) {
    return tuple_of<Type>(std::make_index_sequence<std::tuple_size_v<Type>>());
  } else if constexpr (is_container<Type>) {
    return container_of<Type>(0, ~size_t{0});
  } else if constexpr (has<Pointee, Type>) {
    using Element = Plain<typename Type::element_type>;
    return source.is_present("nullptr") ? Type(new Element(inner_value_of<Element>())) : Type();
  } else {
    static_assert(
        is_plain_struct<Type>(),
        "ijon cannot draw this type; specialise ijon::maker for it, with a static `make`");
    return whole_of<Type>(
        decltype(Members<count_members<Type>()>::visit(std::declval<Type>(), ListTypes()))());
  }
}

// It takes the fewest bytes that hold its range, so that most changes to them keep it in range.
template <auto least, auto most>
in<least, most> value_of(Tag<in<least, most>>) {
  using Integer = typename in<least, most>::type;
  constexpr auto low = static_cast<uint64_t>(Integer{least}),
                 high = static_cast<uint64_t>(Integer{most});
  constexpr uint64_t bits = !std::is_signed_v<Integer>
                                ? high
                                : ((low >> 63 != 0 ? ~low : low) | (high >> 63 != 0 ? ~high : high))
                                      << 1;
  return {integer_in<Integer>(least, most,
                              bits >> 8 == 0    ? 1
                              : bits >> 16 == 0 ? 2
                              : bits >> 32 == 0 ? 4
                                                : 8)};
}

template <class Container, size_t least, size_t most>
sized<Container, least, most> value_of(Tag<sized<Container, least, most>>) {
  return {container_of<Container>(least, most)};
}

// Puts a name before the value that is drawn in its scope.
struct Named {
  __attribute__((always_inline)) explicit Named(const char* name, bool is_optional = true) {
    source.open_name(name, is_optional);
  }
  Named(const Named&) = delete;
  __attribute__((always_inline)) ~Named() { source.close_name(); }
};

IJON_ENTRY_ inline void require_order(const char* name, bool is_in_order) {
  if (!is_in_order) refuse_use(name, "is drawn from nothing: its range or its list is empty");
}

template <class Options>
IJON_COLD_ std::string spell_option(const void* options, size_t index) {
  const auto& option =
      *std::next(std::begin(*static_cast<const Options*>(options)), static_cast<ptrdiff_t>(index));
  using Option = Plain<decltype(option)>;
  // An address would differ from one run to the next.
  if constexpr (std::is_same_v<Option, const char*>) {
    return option == nullptr ? "nullptr" : spell_text(option, std::strlen(option));
  } else if constexpr (std::is_pointer_v<Option> || has<Pointee, Option>) {
    return "";
  } else {
    return testing::show(option);
  }
}

}  // namespace testing

// Any value of the type. The name is the value's in an example.
template <class Type>
Type draw(const char* name) {
  const testing::Named named(name);
  return testing::value_of(testing::Tag<Type>());
}

// A number from `least` to `most`, or a string or container for which so many elements are drawn.
template <class Type, class Bound = std::conditional_t<std::is_arithmetic_v<Type>, Type, size_t>>
Type draw(const char* name, std::common_type_t<Bound> least, std::common_type_t<Bound> most) {
  testing::require_order(name, least <= most);
  const testing::Named named(name);
  if constexpr (std::is_integral_v<Type>) {
    return testing::integer_in<Type>(least, most);
  } else if constexpr (std::is_floating_point_v<Type>) {
    return static_cast<Type>(testing::source.real(
        static_cast<double>(least), static_cast<double>(most), sizeof(Type) == sizeof(float)));
  } else {
    static_assert(testing::is_container<Type>, "only numbers, strings and containers have bounds");
    return testing::container_of<Type>(least, most);
  }
}

// A copy of one element of an array or a container, which must not be empty.
template <class Options>
auto choose(const char* name, const Options& options) {
  const auto count = static_cast<size_t>(std::distance(std::begin(options), std::end(options)));
  testing::require_order(name, count > 0);
  const testing::Named named(name);
  return *std::next(std::begin(options), static_cast<ptrdiff_t>(testing::source.choice(
                                             count, 4, &options, testing::spell_option<Options>)));
}

template <class Type>
Type choose(const char* name, std::initializer_list<Type> options) {
  return choose<std::initializer_list<Type>>(name, options);
}

}  // namespace ijon
