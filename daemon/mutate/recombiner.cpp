#include "mutate/recombiner.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace ijon {
namespace {

// Where a piece of text comes from.
enum class Source : std::uint8_t {
  own_stretch,
  partner_stretch,
  partner_word,
  partner,
  gap,
  outline,
  program_word,
  program_stretch,
  program_phrase,
  operand,
  dictionary,
  punctuation,
  count,
};
constexpr std::array<float, static_cast<std::size_t>(Source::count)> source_priors = {
    3, 4, 3, 2, 4, 2, 4, 2, 2, 2, 2, 3};

// One edit's view of the mutant.
class TextEditor {
 public:
  TextEditor(Bytes& text, Bytes& piece, const TextSources& texts, Random& random)
      : text_(text), piece_(piece), texts_(texts), random_(random) {}

  // For the next edit. The gaps hold only until the text changes.
  void prepare(Source source, std::span<const ByteRange> gaps) {
    source_ = source;
    gaps_ = gaps;
    piece_.clear();
  }

  void swap_stretch() {
    append(draw());
    put(target());
  }

  void swap_word() {
    append(draw());
    put(random_word(text_, random_));
  }

  // A name must change everywhere, or its uses would lose their definition.
  void rename() {
    const Bytes name = to_bytes(random_word(text_, random_).in(text_));
    const ByteView other = draw();
    for (std::size_t at = 0;
         at < text_.size() && piece_.size() < tuning::most_recombined_growth + text_.size();) {
      const ByteRange lexeme = is_word_byte(text_[at]) ? lexeme_at(text_, at) : ByteRange{at, 1};
      append(std::ranges::equal(lexeme.in(text_), name) ? other : lexeme.in(text_));
      at = lexeme.end();
    }
    std::swap(text_, piece_);
  }

  void insert() {
    const ByteRange beside = target();
    const bool goes_after = random_.one_in(2);
    if (goes_after) append(joint());
    append(draw());
    if (!goes_after) append(joint());
    put({goes_after ? beside.end() : beside.start, 0});
  }

  void extend() {
    append(joint());
    append(draw());
    put({text_.size(), 0});
  }

  void lead_in() {
    append(draw());
    append(joint());
    put({0, 0});
  }

  void remove() { put(target()); }

  void repeat() {
    const ByteRange stretch = target();
    const ByteView between = joint();
    for (std::size_t count = times(stretch.length + between.size()); count > 0; count--) {
      append(between);
      append(stretch.in(text_));
    }
    put({stretch.end(), 0});
  }

  // Puts a stretch into the gap of another input, and all that in the stretch's place.
  void nest_in_other() {
    const std::vector<Outline>& outlines = texts_.outlines.all();
    const Outline* outline = outlines.empty() ? nullptr : &outlines[random_.below(outlines.size())];
    const ByteView other = outline != nullptr ? ByteView(*outline->bytes) : texts_.material.partner;
    const ByteRange gap = outline != nullptr ? outline->gaps[random_.below(outline->gaps.size())]
                                             : random_stretch(other, random_);
    const ByteRange stretch = random_.one_in(2) ? ByteRange{0, text_.size()} : target();
    append(other.first(gap.start));
    append(stretch.in(text_));
    append(other.subspan(gap.end()));
    put(stretch);
  }

  // Makes (a) into ((a)), or into (((((a))))).
  void nest_in_itself() {
    const bool is_all = random_.one_in(2);
    const ByteRange outer = is_all ? ByteRange{0, text_.size()} : target();
    const ByteView whole = outer.in(text_);
    const ByteRange inner = is_all ? target() : random_stretch(whole, random_);
    const std::size_t count = times(outer.length - inner.length);
    for (std::size_t done = 0; done < count; done++) append(whole.first(inner.start));
    append(whole);
    for (std::size_t done = 0; done < count; done++) append(whole.subspan(inner.end()));
    put(outer);
  }

  // Makes a into f(a), or into [a].
  void enclose() {
    constexpr auto pairs =
        std::to_array<std::string_view>({"()", "()", "()", "[]", "{}", "''", "\"\"", "<>"});
    const ByteView pair = as_bytes(pairs.at(random_.below(pairs.size())));
    const ByteRange stretch = target();
    if (!random_.one_in(4)) append(draw());
    append(pair.first(1));
    append(stretch.in(text_));
    append(pair.last(1));
    put(stretch);
  }

 private:
  ByteRange target() {
    return gaps_.empty() || random_.one_in(tuning::one_edit_outside_gaps_in)
               ? random_stretch(text_, random_)
               : gaps_[random_.below(gaps_.size())];
  }

  std::size_t times(std::size_t bytes) {
    const std::size_t most = tuning::most_recombined_growth / (bytes + 1);
    return 1 + (random_.one_in(tuning::one_long_repetition_in) ? random_.mostly_small(most) : 0);
  }

  ByteView one_of(std::span<const Bytes> list) {
    return list.empty() ? stretch_of(texts_.material.partner) : list[random_.below(list.size())];
  }
  ByteView stretch_of(ByteView text) { return random_stretch(text, random_).in(text); }

  ByteView punctuation() {
    constexpr std::string_view marks = "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~ \n";
    return as_bytes(marks.substr(random_.below(marks.size()), 1));
  }

  // What joins two stretches: nothing, a common separator, or a mark that the text has already.
  ByteView joint() {
    constexpr auto joints = std::to_array<std::string_view>({"", " ", " ", ",", ";", "\n", "."});
    const std::size_t choice = random_.below(joints.size() + 1);
    if (choice < joints.size()) return as_bytes(joints.at(choice));
    const ByteView own = lexeme_at(text_, random_.below(text_.size())).in(text_);
    return own.size() == 1 && !is_word_byte(own[0]) ? own : punctuation();
  }

  ByteView draw() {
    const ByteView partner = texts_.material.partner;
    const std::vector<Outline>& outlines = texts_.outlines.all();
    switch (source_) {
      case Source::own_stretch: return stretch_of(text_);
      case Source::partner_word: return random_word(partner, random_).in(partner);
      case Source::partner: return partner;
      case Source::gap:
      case Source::outline: {
        if (outlines.empty()) break;
        const auto& [bytes, gaps] = outlines[random_.below(outlines.size())];
        return source_ == Source::gap ? gaps[random_.below(gaps.size())].in(*bytes) : *bytes;
      }
      case Source::program_word: return one_of(texts_.vocabulary.words.all());
      case Source::program_stretch: return stretch_of(one_of(texts_.vocabulary.phrases.all()));
      case Source::program_phrase: return one_of(texts_.vocabulary.phrases.all());
      case Source::operand: return one_of(texts_.material.operands);
      case Source::dictionary: return one_of(texts_.material.dictionary);
      case Source::punctuation: return punctuation();
      default: break;
    }
    return stretch_of(partner);
  }

  void append(ByteView bytes) { piece_.insert(piece_.end(), bytes.begin(), bytes.end()); }

  // Puts the piece in the range's place. A space keeps two words from running together.
  void put(ByteRange range) {
    const auto is_word_at = [&](std::size_t at) {
      return at < text_.size() && is_word_byte(text_[at]);
    };
    if (!piece_.empty() && !random_.one_in(tuning::one_fused_word_in)) {
      if (is_word_byte(piece_.back()) && is_word_at(range.end())) piece_.push_back(' ');
      if (is_word_byte(piece_.front()) && is_word_at(range.start - 1))
        piece_.insert(piece_.begin(), ' ');
    }
    const auto start = text_.begin() + static_cast<std::ptrdiff_t>(range.start);
    text_.insert(text_.erase(start, start + static_cast<std::ptrdiff_t>(range.length)),
                 piece_.begin(), piece_.end());
  }

  Bytes& text_;
  Bytes& piece_;
  const TextSources& texts_;
  Random& random_;
  Source source_ = Source::own_stretch;
  std::span<const ByteRange> gaps_;
};

constexpr std::array text_edits = {
    &TextEditor::swap_stretch,   &TextEditor::swap_word, &TextEditor::rename,
    &TextEditor::insert,         &TextEditor::extend,    &TextEditor::lead_in,
    &TextEditor::remove,         &TextEditor::repeat,    &TextEditor::nest_in_other,
    &TextEditor::nest_in_itself, &TextEditor::enclose,
};
constexpr std::array<TextEdit, text_edits.size()> named_edits = {{
    {"text-swap-stretch", 6},
    {"text-swap-word", 5},
    {"text-rename", 1},
    {"text-insert", 6},
    {"text-extend", 4},
    {"text-lead-in", 2},
    {"text-remove", 1},
    {"text-repeat", 2},
    {"text-nest-in-other", 3},
    {"text-nest-in-itself", 2},
    {"text-enclose", 2},
}};

}  // namespace

std::span<const TextEdit> all_text_edits() { return named_edits; }

Recombiner::Recombiner(std::size_t max_length, Without without)
    : max_length_(max_length),
      edits_(priors_of(named_edits, &TextEdit::prior, without)),
      sources_(source_priors),
      depths_(tuning::recombination_depth_priors) {}

Recipe Recombiner::choose(Random& random) const {
  const auto draw = [&](const Odds& odds) { return odds.draw(random.next() & 0xffU); };
  const std::uint8_t edit = draw(edits_);
  return {.edit = edit,
          .depth = draw(depths_),
          .placement = static_cast<std::uint8_t>(Placement::anywhere),
          .source = draw(sources_),
          .is_recombined = true,
          .strategy = after(first_strategy_, edit)};
}

void Recombiner::mutate(const Recipe& recipe, ByteView parent, std::span<const ByteRange> gaps,
                        const TextSources& texts, Random& random, Batch& batch) {
  text_.assign(parent.begin(), parent.end());
  TextEditor editor(text_, piece_, texts, random);
  for (unsigned done = 0; done < 1U << recipe.depth; done++) {
    const Recipe step = done == 0 ? recipe : choose(random);
    editor.prepare(static_cast<Source>(step.source), done == 0 ? gaps : gaps.first(0));
    (editor.*text_edits.at(step.edit))();
    text_.resize(std::min(text_.size(), max_length_));
  }
  batch.add(text_);
}

void Recombiner::reward(const Recipe& recipe, float worth) {
  edits_.reward(recipe.edit, worth);
  sources_.reward(recipe.source, worth);
  depths_.reward(recipe.depth, worth);
}

}  // namespace ijon
