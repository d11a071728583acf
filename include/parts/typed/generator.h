// ---- Generating values --------------------------------------------------------------------------
// Uniform values would never name one key twice, and a uniform mix of steps would never fill a
// container. So each run first draws its own biases: how small its numbers are, how often it uses a
// value again, and which steps it favours or leaves out.
namespace ijon::testing {

// The bounds are signed numbers if `is_signed`. `size` is the bytes that one takes in an input.
struct Range {
  uint64_t least, most;
  unsigned size;
  bool is_signed;

  [[nodiscard]] IJON_UNCOVERED_ bool has(uint64_t number) const {
    return number - least <= most - least;
  }

  [[nodiscard]] IJON_UNCOVERED_ uint64_t simplest() const {
    return has(0) ? 0 : is_signed && most >> 63 != 0 ? most : least;
  }

  [[nodiscard]] IJON_UNCOVERED_ uint64_t fold(uint64_t number) const {
    if (has(number)) return number;
    return number == 0 ? simplest() : least + number % (most - least + 1);
  }
};

// A text that is being drawn. Its memory is kept from run to run.
struct Letters {
  char* data = nullptr;
  size_t size = 0, capacity = 0;

  IJON_UNCOVERED_ void add(char letter) {
    if (size == capacity) grow();
    data[size++] = letter;
  }

  IJON_ENTRY_ void grow() {
    data = static_cast<char*>(std::realloc(data, capacity = 2 * capacity + 4096));
    if (data == nullptr) std::abort();
  }
};

class Generator {
 public:
  IJON_ENTRY_ void start(uint32_t seed) {
    state_ = seed;
    small_ = uint64_t{2} << below(one_in(4) ? 12 : 6);
    reuse_odds_ = below(12);
    wild_odds_ = one_in(2) ? 0 : 1U << below(5);
    counting_odds_ = one_in(4) ? 4 + below(13) : 0;
    has_negatives_ = one_in(4);
    spreads_ = one_in(2);
    counter_ = one_in(2) ? 0 : below(1000);
    stride_ = one_in(2) ? 1 : one_in(2) ? ~uint64_t{0} : uint64_t{1} << below(9);
    mean_length_ = 1U << below(one_in(4) ? 9 : 4);
    alphabet_ = next();
    phase_length_ = 4U << below(8);
    phase_ = next();
    elements_left_ = most_elements;
    number_count_ = text_count_ = 0;
  }

  IJON_UNCOVERED_ uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15U); }
  IJON_ENTRY_ uint32_t below(uint64_t bound) {
    return static_cast<uint32_t>((next() >> 32) * bound >> 32);
  }
  IJON_UNCOVERED_ bool one_in(uint64_t count) { return below(count) == 0; }

  // From 1 to 2 to the power of `bits`. Each doubling is as likely as the last.
  IJON_UNCOVERED_ uint32_t count(unsigned bits) {
    return 1 + below(uint64_t{1} << below(bits + 1));
  }

  IJON_UNCOVERED_ void remember(uint64_t number) {
    numbers_[number_count_++ % remembered] = number;
  }

  IJON_ENTRY_ uint64_t number(const Range& range) {
    const uint64_t width = range.most - range.least;
    if (width < 3) return range.least + below(width + 1);
    if (number_count_ > 0 && below(16) < reuse_odds_) {
      const uint64_t known = numbers_[recent(number_count_)];
      if (range.has(known)) return one_in(8) ? near(known, range) : known;
    }
    if (below(16) < counting_odds_) return range.fold(counter_ += stride_);
    if (below(16) < wild_odds_) return wild(range);
    if (width < 4096 && spreads_) return one_in(8) ? range.most : range.least + below(width + 1);
    const uint64_t distance = below(small_), simplest = range.simplest();
    const bool goes_down = simplest == range.most || (has_negatives_ && one_in(2));
    return range.fold(goes_down && range.has(simplest - distance) ? simplest - distance
                                                                  : simplest + distance);
  }

  IJON_ENTRY_ uint64_t near(uint64_t number, const Range& range) {
    const uint64_t distance = one_in(2) ? 1 : count(4);
    const uint64_t moved = one_in(2) ? number + distance : number - distance;
    return range.has(moved) ? moved : number;
  }

  // Any bits at all, or a number that people would write. The caller folds it into its range.
  IJON_ENTRY_ double real() {
    if (below(16) < wild_odds_) {
      using Limits = std::numeric_limits<double>;
      static constexpr double edges[] = {-0.0,
                                         Limits::infinity(),
                                         -Limits::infinity(),
                                         Limits::quiet_NaN(),
                                         Limits::max(),
                                         Limits::lowest(),
                                         Limits::min(),
                                         Limits::denorm_min(),
                                         Limits::epsilon(),
                                         9007199254740992.0,
                                         3.4028234663852886e38,
                                         1e-30,
                                         1e30};
      if (one_in(2)) return edges[below(sizeof edges / sizeof *edges)];
      const uint64_t word = next();
      double real = 0;
      __builtin_memcpy(&real, &word, sizeof real);
      return real;
    }
    const uint64_t whole = number({uint64_t{1} << 63, ~uint64_t{0} >> 1, 8, true});
    remember(whole);
    static constexpr double divisors[] = {1, 1, 1, 2, 4, 10, 100, 3};
    return static_cast<double>(static_cast<int64_t>(whole)) / divisors[below(8)];
  }

  IJON_ENTRY_ void remember(const Letters& text) {
    if (text.size > sizeof texts_[0].letters) return;
    Text& known = texts_[text_count_++ % remembered];
    known.size = text.size;
    if (text.size > 0) __builtin_memcpy(known.letters, text.data, text.size);
  }

  // Adds to the text.
  IJON_ENTRY_ void text(Letters& text) {
    if (text_count_ > 0 && below(16) < reuse_odds_ + 2) {
      const Text& known = texts_[recent(text_count_)];
      const size_t size = one_in(8) ? below(known.size + 1) : known.size;
      for (size_t at = 0; at < size; at++) text.add(known.letters[at]);
      if (!one_in(4)) return;
    }
    const bool has_runs = (alphabet_ >> 8 & 3) == 0;
    while (has_more(0)) {
      if (has_runs && text.size > 0 && one_in(2)) {
        const size_t distance = one_in(2) ? 1 : 1 + below(text.size);
        for (uint32_t left = count(mean_length_ > 2 ? 9 : 3); left > 0 && spend(); left--) {
          text.add(text.data[text.size - distance]);
        }
      } else {
        text.add(letter());
      }
    }
  }

  IJON_ENTRY_ char letter() {
    static constexpr char marks[] = "\0\n\r\t \"'\\/.,:;=%&+-_*?#<>[]{}()019\x7f\x80\xff";
    const uint64_t kind = one_in(32) && wild_odds_ > 0 ? below(8) : alphabet_ & 7;
    if (kind < 2) return static_cast<char>('a' + below(small_ < 26 ? small_ : 26));
    if (kind == 2) return static_cast<char>(' ' + below(95));
    if (kind == 3) return static_cast<char>(next());
    if (kind == 4) return static_cast<char>(mix(alphabet_ + below(small_)));
    if (kind == 5) return static_cast<char>(number({0, 255, 1, false}));
    return one_in(3) ? static_cast<char>('a' + below(2))
                     : marks[mix(alphabet_ + below(small_)) % (sizeof marks - 1)];
  }

  // Whether a list gets another element. Inner lists are shorter, or trees would have no end.
  IJON_UNCOVERED_ bool has_more(unsigned depth) {
    return (depth > 2 ? one_in(depth - 1) : !one_in((mean_length_ >> 2 * depth) + 2)) && spend();
  }

  // The weights change now and then, so that a container may be filled and then drained.
  IJON_ENTRY_ unsigned step(unsigned count) {
    static constexpr uint8_t weights[] = {0, 1, 1, 2, 4, 4, 16, 32};
    if (one_in(phase_length_)) phase_ = next();
    elements_left_ += elements_for_a_step;
    unsigned total = 0;
    for (unsigned index = 0; index < count; index++) total += weights[phase_ >> index % 21 * 3 & 7];
    if (total == 0) return below(count);
    unsigned index = 0;
    for (unsigned left = below(total), weight = 0;
         left >= (weight = weights[phase_ >> index % 21 * 3 & 7]); index++) {
      left -= weight;
    }
    return index;
  }

 private:
  static constexpr uint32_t remembered = 64;
  // These bound the elements and letters of one run.
  static constexpr uint32_t most_elements = 2048, elements_for_a_step = 8;

  struct Text {
    size_t size;
    char letters[120];
  };

  IJON_UNCOVERED_ static uint64_t mix(uint64_t word) {
    word = (word ^ word >> 32) * 0xd6e8feb86659fd93U;
    word = (word ^ word >> 32) * 0xd6e8feb86659fd93U;
    return word ^ word >> 32;
  }

  IJON_UNCOVERED_ bool spend() { return elements_left_ > 0 && elements_left_-- > 0; }

  IJON_UNCOVERED_ uint32_t recent(uint32_t total) {
    const uint32_t reach = one_in(3) ? 3 : remembered;
    return (total - 1 - below(total < reach ? total : reach)) % remembered;
  }

  IJON_UNCOVERED_ uint64_t wild(const Range& range) {
    const unsigned bits = 8 * range.size;
    uint64_t number = 0;
    switch (below(6)) {
      case 0: number = range.least; break;
      case 1: number = range.most; break;
      case 2: number = uint64_t{1} << below(bits); break;
      case 3:
        for (number = 10; !one_in(4) && range.has(number * 10);) number *= 10;
        break;
      case 4: number = next() >> (63 - below(bits)); break;
      default: return range.fold(next());
    }
    number = range.fold(range.is_signed && one_in(4) ? 0 - number : number);
    return one_in(2) ? near(number, range) : number;
  }

  uint64_t state_ = 0;
  uint64_t small_ = 0;                                           // most numbers are below this
  uint32_t reuse_odds_ = 0, wild_odds_ = 0, counting_odds_ = 0;  // in sixteenths
  bool has_negatives_ = false;
  bool spreads_ = false;  // a narrow range is used evenly
  uint64_t counter_ = 0, stride_ = 0;
  uint32_t mean_length_ = 0;
  uint64_t alphabet_ = 0;
  uint64_t phase_ = 0;  // three bits for the weight of each step
  uint32_t phase_length_ = 0;
  uint32_t elements_left_ = 0;
  uint32_t number_count_ = 0, text_count_ = 0;
  uint64_t numbers_[remembered] = {};
  Text texts_[remembered] = {};
};

}  // namespace ijon::testing
