// ---- The source of values -----------------------------------------------------------------------
// Every value comes through here. It is taken from the input's bytes, from an example's text or
// from the generator, and goes into the transcript if one is wanted. So a type says only once what
// it is made of, and needs no printer, parser, mutator or shrinker.
extern "C" __attribute__((weak, visibility("default"))) void ijon_shim_note_record(uint32_t start,
                                                                                   uint32_t end);

namespace ijon::testing {

// Writes an option of a choice, or gives nothing if it cannot be written.
using SpellOption = std::string (*)(const void* options, size_t index);

struct StepName {
  const char* name;
  bool is_kept;  // what it returns may be taken by a later step
  ijon_step_count* count;
};

class Source {
 public:
  ijon_tests* shared = nullptr;
  bool is_running = false;
  // There is nobody else to show the example when a check fails.
  bool shows_example = false;
  const char* example_file = "example";  // for messages

  IJON_UNCOVERED_ void start(const char* test, const uint8_t* input, size_t size) {
    start_ = at_ = input, end_ = input + size;
    depth_ = inserting_depth_ = label_count_ = noted_end_ = 0;
    steps_left_ = no_limit;
    is_running = true;
    is_ordered_ = is_in_steps_ = has_had_steps_ = false;
    is_transcribed_ = shared->wants_transcript != 0;
    if (is_transcribed_) transcriber_.start(shared->transcript);
    ijon_test_order order;
    if (size >= sizeof order) {
      __builtin_memcpy(&order, end_ - sizeof order, sizeof order);
      if (order.magic == IJON_TEST_ORDER_MAGIC) follow(order);
    }
    has_title_ = is_example_ = !is_ordered_ && reader_.open(reinterpret_cast<const char*>(input),
                                                            size, shared->transcript);
    has_text_ = is_example_ || is_transcribed_;
    if (has_text_) start_text(test);
  }

  // Returns false if the input is an example that does not fit the test.
  IJON_UNCOVERED_ bool finish() {
    if (is_example_) finish_example();
    is_running = false;
    return fits();
  }

  [[nodiscard]] IJON_UNCOVERED_ bool fits() const { return !has_title_ || reader_.fits(); }

  // ---- Names and brackets ----

  // A failing run may not have come to all of its draws. So an example may end before one that is
  // optional, which then gets its simplest value.
  IJON_ENTRY_ void open_name(const char* name, bool is_optional) {
    if (!is_running) refuse_use(name, "is drawn outside an IJON_TEST");
    if (has_text_) pass_name(name, is_optional);
  }

  IJON_ENTRY_ void close_name() {
    if (has_text_ && depth_ == 0) pass_line_end();
  }

  IJON_ENTRY_ void open() {
    depth_++;
    if (has_text_) pass_opening('{', '}');
  }

  IJON_ENTRY_ void close() {
    depth_--;
    if (has_text_) pass_closing('}');
  }

  // ---- Values ----

  IJON_ENTRY_ uint64_t number(const Range& range, bool is_letter = false) {
    const uint64_t number =
        is_example_ ? read_number(range, is_letter) : next_number(range, is_letter);
    if (is_transcribed_) write_number(number, range, is_letter);
    return number;
  }

  // With no bounds, which are then infinite, it may also be infinite or NaN.
  IJON_ENTRY_ double real(double least, double most, bool is_narrow) {
    double real = 0;
    if (is_example_) {
      real = read_real(least, most, is_narrow);
    } else {
      const unsigned size = is_narrow ? sizeof(float) : sizeof(double);
      const bool is_generated = generates(size);
      if (!is_generated) real = real_of(take(size), is_narrow);
      if (is_generated || redraws()) real = generate_real(least, most, is_narrow);
    }
    real = fold_real(real, least, most, is_narrow);
    if (is_transcribed_) write_real(real, fold_real(0, least, most, is_narrow), is_narrow);
    return real;
  }

  // The result holds until the next text is drawn.
  IJON_ENTRY_ const Letters& text(size_t least, size_t most) {
    letters_.size = 0;
    if (letters_.data == nullptr) letters_.grow();
    if (is_example_) {
      read_text(least, most);
    } else {
      next_text();
    }
    if (letters_.size > most) letters_.size = most;
    while (letters_.size < least) letters_.add(generates(1) ? generator_.letter() : 'a');
    if (is_ordered_) generator_.remember(letters_);
    if (is_transcribed_) write_text();
    return letters_;
  }

  IJON_ENTRY_ size_t choice(size_t count, unsigned size, const void* options, SpellOption spell) {
    const Range range{0, count - 1, size, false};
    size_t index = 0;
    if (is_example_) {
      index = read_choice(count, options, spell);
    } else {
      const bool is_generated = generates(size);
      if (!is_generated) index = static_cast<size_t>(range.fold(take(size)));
      if (is_generated || redraws()) {
        index = generator_.one_in(4) ? static_cast<size_t>(generator_.number(range))
                                     : generator_.below(count);
      }
    }
    if (is_transcribed_) write_choice(index, range, options, spell);
    return index;
  }

  // Whether an optional or a pointer has a value, which then follows. `nothing` stands for none.
  IJON_ENTRY_ bool is_present(const char* nothing) {
    bool is_present = false;
    if (is_example_) {
      is_present = read_presence(nothing);
    } else {
      is_present = generates(1) ? generator_.below(depth_ + 3) < 3 && !generator_.one_in(8)
                                : (take(1) & 1) != 0;
    }
    is_present = is_present && depth_ < most_depth;
    if (is_transcribed_) write_presence(is_present, nothing);
    return is_present;
  }

  // Which of a variant's types follows.
  IJON_ENTRY_ size_t alternative(size_t count) {
    const size_t index = is_example_    ? read_alternative(count)
                         : generates(1) ? generator_.below(count)
                                        : static_cast<size_t>(take(1) % count);
    if (is_transcribed_) write_alternative(index);
    return index;
  }

  // Whether the list that was opened last, and has `count` elements, gets another. `start` is for
  // this function's own use between its calls.
  IJON_ENTRY_ bool has_more(size_t count, size_t least, size_t most, uint32_t& start) {
    if (count > 0 && !has_had_steps_ && depth_ <= 2) note_element(start);
    start = offset();
    bool has_more = false;
    if (is_example_) {
      has_more = read_more(count, least, most);
    } else if (is_ordered_ && inserts_item(count < most)) {
      has_more = true;
    } else {
      has_more = generates(1) ? generator_.has_more(depth_ / 2) : (take(1) & 7) != 0;
    }
    has_more = count < least || (has_more && count < most && depth_ < most_depth);
    if (is_transcribed_) write_more(count, has_more);
    return has_more;
  }

  // ---- Steps ----

  IJON_ENTRY_ void start_steps(StepName* steps, unsigned count) {
    if (!is_running) refuse_use(steps[0].name, "is a step outside an IJON_TEST");
    if (is_in_steps_) refuse_use(steps[0].name, "is a step within a step");
    for (unsigned index = 0; index < count; index++)
      steps[index].count = count_of(steps[index].name);
    if (has_text_) start_steps_in_text(steps, count);
    is_in_steps_ = has_had_steps_ = true;
    if (is_ordered_ && edit_ == IJON_EDIT_EXTEND) {
      items_left_ = generator_.count(generator_.one_in(16) ? 11 : 8);
      // A short limit is used up, though some steps may be refused.
      if (steps_left_ < short_limit) items_left_ = 4 * steps_left_;
    }
  }

  // Returns the index of the next step, whose arguments follow, or `count` if there is none.
  IJON_ENTRY_ unsigned open_step(const StepName* steps, unsigned count) {
    step_start_ = offset();
    has_run_out_ = lacks_value_ = false;
    depth_++;
    const unsigned index = is_example_ ? read_step(steps, count) : next_step(steps, count);
    if (index == count) {
      depth_--;
      is_in_steps_ = false;
      if (is_transcribed_) transcriber_.end_steps();
    } else if (has_text_) {
      open_step_in_text(steps[index], index);
    }
    return index;
  }

  // A step that the input's end cuts short does not run, so that every input ends where a further
  // step could be appended.
  [[nodiscard]] IJON_ENTRY_ bool has_arguments() const {
    return !has_run_out_ && !lacks_value_ && fits();
  }

  IJON_ENTRY_ void admit_step(const StepName& step) {
    step.count->ran++;
    steps_left_--;
    label_count_ += step.is_kept ? 1 : 0;
  }

  IJON_ENTRY_ void close_step(const StepName& step, bool has_run) {
    depth_--;
    if (!has_run && !has_run_out_) step.count->refused++;
    if (has_text_) close_step_in_text(step, has_run);
    if (ijon_shim_note_record != nullptr && !is_ordered_ && !has_title_ && !has_run_out_) {
      ijon_shim_note_record(step_start_, offset());
    }
  }

  // What the running step returns is known by two numbers. The label is the input's, and stays when
  // other steps are dropped. The serial number is the transcript's.
  [[nodiscard]] IJON_UNCOVERED_ uint32_t label() const { return label_; }
  [[nodiscard]] IJON_UNCOVERED_ uint32_t serial() const { return label_count_; }

  // An argument is one of `count` values that earlier steps returned. This gives the label that the
  // input asks for. If no value has it, `fallback` says which to take, or is `count` for none.
  IJON_UNCOVERED_ uint32_t wanted_label(uint32_t count, uint32_t& fallback) {
    fallback = count;
    if (is_example_) return read_label();
    const bool is_generated = generates(label_size);
    const auto label = is_generated ? 0 : static_cast<uint32_t>(take(label_size));
    if (count > 0) fallback = label % count;
    if (!is_generated && !redraws()) return label;
    fallback = generator_.below(count > 2 && generator_.one_in(2) ? 2 : count);
    return ~uint32_t{0};
  }

  // The serial number of the value that was found, or 0.
  IJON_UNCOVERED_ void settle_label(uint32_t serial) {
    lacks_value_ |= serial == 0;
    if (is_transcribed_) write_label(serial);
  }

 private:
  static constexpr unsigned label_size = 2;
  static constexpr uint32_t no_limit = ~uint32_t{0}, short_limit = 32;  // of a run's steps

  // ---- Bytes and the generator ----

  [[nodiscard]] IJON_UNCOVERED_ uint32_t offset() const {
    return static_cast<uint32_t>(at_ - start_);
  }

  IJON_UNCOVERED_ uint64_t take(unsigned size) {
    if (end_ - at_ < 8) return take_last(size);
    uint64_t word = 0;
    __builtin_memcpy(&word, at_, sizeof word);
    at_ += size;
    return word & ~uint64_t{0} >> (64 - 8 * size);
  }

  IJON_ENTRY_ uint64_t take_last(unsigned size) {
    uint64_t word = 0;
    unsigned taken = 0;
    for (; taken < size && at_ < end_; taken++) word |= uint64_t{*at_++} << 8 * taken;
    has_run_out_ |= taken < size;
    return word;
  }

  IJON_ENTRY_ void follow(const ijon_test_order& order) {
    end_ -= sizeof order;
    generator_.start(order.seed);
    is_ordered_ = true;
    edit_ = order.edit % (1U << edit_bits);
    if (order.edit >> edit_bits != 0) steps_left_ = order.edit >> edit_bits;
    const auto size = static_cast<size_t>(end_ - start_);
    edit_at_ = start_ + generator_.below(size + 1);
    items_left_ = generator_.count(edit_ == IJON_EDIT_INSERT && generator_.one_in(4) ? 7 : 2);
    if (edit_ == IJON_EDIT_EXTEND && generator_.one_in(2)) end_ = edit_at_;
  }

  [[nodiscard]] IJON_UNCOVERED_ bool generates(size_t size) const {
    return is_ordered_ && (inserting_depth_ != 0 || static_cast<size_t>(end_ - at_) < size);
  }

  // Whether the value that was just taken is to be replaced.
  IJON_UNCOVERED_ bool redraws() {
    if (!is_ordered_ || edit_ != IJON_EDIT_REDRAW || at_ <= edit_at_ || items_left_ == 0)
      return false;
    if (generator_.one_in(2))
      edit_at_ = at_ + generator_.below(static_cast<size_t>(end_ - at_) + 1);
    items_left_--;
    return true;
  }

  // Whether a generated step or element goes in here.
  IJON_UNCOVERED_ bool inserts_item(bool has_room) {
    if (edit_ != IJON_EDIT_INSERT || at_ < edit_at_) return false;
    if (inserting_depth_ != 0 && inserting_depth_ != depth_) return false;
    inserting_depth_ = has_room && items_left_ > 0 ? depth_ : 0;
    items_left_ -= inserting_depth_ != 0 ? 1 : 0;
    return inserting_depth_ != 0;
  }

  IJON_UNCOVERED_ uint64_t next_number(const Range& range, bool is_letter) {
    uint64_t number = 0;
    const bool is_generated = generates(range.size);
    if (!is_generated) {
      const unsigned spare = 64 - 8 * range.size;
      number = take(range.size);
      if (range.is_signed)
        number = static_cast<uint64_t>(static_cast<int64_t>(number << spare) >> spare);
      number = range.fold(number);
      if (!is_ordered_) return number;
    }
    if (is_generated || redraws()) {
      number = !is_generated && generator_.one_in(3) ? generator_.near(number, range)
               : is_letter ? range.fold(static_cast<uint64_t>(generator_.letter()))
                           : generator_.number(range);
    }
    generator_.remember(number);
    return number;
  }

  IJON_UNCOVERED_ static double real_of(uint64_t word, bool is_narrow) {
    float narrow = 0;
    double wide = 0;
    __builtin_memcpy(&narrow, &word, sizeof narrow);
    __builtin_memcpy(&wide, &word, sizeof wide);
    return is_narrow ? static_cast<double>(narrow) : wide;
  }

  IJON_UNCOVERED_ static uint64_t word_of(double real, bool is_narrow) {
    const auto narrow = static_cast<float>(real);
    uint64_t word = 0;
    __builtin_memcpy(&word, is_narrow ? static_cast<const void*>(&narrow) : &real,
                     is_narrow ? sizeof narrow : sizeof real);
    return word;
  }

  IJON_UNCOVERED_ static double fold_real(double real, double least, double most, bool is_narrow) {
    if (real >= least && real <= most) return real;
    // There is only one NaN, since an example could not tell two apart.
    if (__builtin_isinf(least) && __builtin_isinf(most)) return __builtin_nan("");
    if (real == 0 || __builtin_isinf(most - least))
      return real < least || __builtin_isinf(most) ? least : most;
    const uint64_t mixed = word_of(real, false) * 0x9e3779b97f4a7c15U;
    real = least + (most - least) * (static_cast<double>(mixed >> 11) * 0x1p-53);
    real = is_narrow ? static_cast<double>(static_cast<float>(real)) : real;
    return real <= most ? real : most;
  }

  IJON_UNCOVERED_ double generate_real(double least, double most, bool is_narrow) {
    if (!__builtin_isinf(most - least) && generator_.one_in(8))
      return generator_.one_in(2) ? least : most;
    return real_of(word_of(generator_.real(), is_narrow), is_narrow);
  }

  IJON_UNCOVERED_ void next_text() {
    if (inserting_depth_ != 0) return generator_.text(letters_);
    for (; at_ < end_ && *at_ != IJON_TEXT_END; at_++) {
      if (*at_ == IJON_TEXT_ESCAPE && end_ - at_ > 1 && (at_[1] | 1) == IJON_TEXT_ESCAPE) at_++;
      letters_.add(static_cast<char>(*at_));
    }
    if (generates(1)) return generator_.text(letters_);
    take(1);
    if (!redraws()) return;
    letters_.size =
        generator_.one_in(2) ? 0 : letters_.size - generator_.below(letters_.size + 1) / 2;
    generator_.text(letters_);
  }

  // In a test with no steps, the elements of the outer lists are the records.
  IJON_UNCOVERED_ void note_element(uint32_t start) {
    if (ijon_shim_note_record == nullptr || shared->step_count > 0 || is_ordered_ || has_title_)
      return;
    if (start >= noted_end_) ijon_shim_note_record(start, noted_end_ = offset());
  }

  IJON_UNCOVERED_ unsigned next_step(const StepName* steps, unsigned count) {
    if (steps_left_ == 0) return count;
    unsigned index = 0;
    const bool is_inserted = is_ordered_ && inserts_item(true);
    if (!is_inserted && at_ < end_) {
      index = *at_++;
      if (index == IJON_STEPS_END) return count;
      if (index >= count) index %= count;
    } else {
      if (!is_inserted && (!is_ordered_ || edit_ != IJON_EDIT_EXTEND || items_left_-- == 0))
        return count;
      index = generator_.step(count);
    }
    if (steps[index].is_kept) {
      label_ = generates(label_size) ? 0x10000 : static_cast<uint32_t>(take(label_size));
    }
    return index;
  }

  // A name's address is looked up in this process first, to spare each run the comparing of texts.
  IJON_UNCOVERED_ ijon_step_count* count_of(const char* name) {
    KnownStep& known = known_steps_[reinterpret_cast<uintptr_t>(name) % 509];
    if (known.name != name) known = {name, find_count(name)};
    return known.count;
  }

  IJON_ENTRY_ ijon_step_count* find_count(const char* name) {
    for (uint32_t index = 0;; index++) {
      if (index == IJON_MOST_STEP_NAMES) return &spare_count_;
      ijon_step_count& step = shared->steps[index];
      const bool is_new = index >= shared->step_count;
      size_t at = 0;
      for (; at + 1 < sizeof step.name && name[at] != 0; at++) {
        if (is_new) step.name[at] = name[at];
        if (step.name[at] != name[at]) break;
      }
      if (is_new) shared->step_count = index + 1;
      if (step.name[at] == 0 && (name[at] == 0 || at + 1 == sizeof step.name)) return &step;
    }
  }

  // ---- Text: what is both read and written ----

  IJON_COLD_ void start_text(const char* test) {
    has_read_value_ = has_written_value_ = false;
    if (!is_example_) return;
    std::memset(is_defined_, 0, sizeof is_defined_);
    if (reader_.word() != test) reader_.reject(of_another_test);
    reader_.end_line();
  }

  IJON_COLD_ void finish_example() {
    if (!reader_.is_at_end()) reader_.reject_unexpected("the file's end");
  }

  IJON_COLD_ void start_reading_value() {
    if (std::exchange(has_read_value_, true)) reader_.expect(",");
  }

  IJON_COLD_ void write_value(const std::string& text) {
    transcriber_.write(std::exchange(has_written_value_, true) ? ", " + text : text);
  }

  IJON_COLD_ void pass_name(const char* name, bool is_optional) {
    const std::string word = spell_name(name);
    if (is_example_ && is_optional && reader_.has_no_more_values()) is_example_ = false, at_ = end_;
    if (is_example_) {
      start_reading_value();
      reader_.expect(word);
      reader_.expect("=");
    }
    if (is_transcribed_) write_value(word + " = ");
    has_read_value_ = has_written_value_ = false;
  }

  IJON_COLD_ void pass_line_end() {
    if (is_example_) reader_.end_line();
    if (is_transcribed_) transcriber_.write("\n");
    has_read_value_ = has_written_value_ = false;
  }

  IJON_COLD_ void pass_opening(char opening, char closing) {
    if (is_example_) start_reading_value(), reader_.expect({opening});
    if (is_transcribed_) write_value(""), transcriber_.open_bracket(opening, closing);
    has_read_value_ = has_written_value_ = false;
  }

  IJON_COLD_ void pass_closing(char closing) {
    if (is_example_) reader_.expect({closing});
    if (is_transcribed_) transcriber_.close_bracket();
    has_read_value_ = has_written_value_ = true;
  }

  // A line of two dashes parts two lists of steps.
  IJON_COLD_ void start_steps_in_text(const StepName* steps, unsigned count) {
    for (unsigned index = 0; index < count; index++) {
      for (unsigned other = 0; other < index; other++) {
        if (spell_name(steps[index].name) != spell_name(steps[other].name)) continue;
        refuse_use(steps[index].name, "is the name of two steps");
      }
    }
    if (!has_had_steps_) return;
    if (is_example_ && reader_.take("--")) reader_.end_line();
    if (is_transcribed_) transcriber_.write("--\n");
  }

  IJON_COLD_ void open_step_in_text(const StepName& step, unsigned index) {
    if (is_transcribed_) {
      step_mark_ = transcriber_.mark();
      transcriber_.open_span(IJON_SPAN_STEP);
      transcriber_.put(index, 1);
      if (step.is_kept) {
        transcriber_.put(label_count_ + 1, label_size);
        transcriber_.write("v" + spell_number(label_count_ + 1, false) + " = ");
      }
      transcriber_.write(spell_name(step.name));
    }
    pass_opening('(', ')');
  }

  IJON_COLD_ void close_step_in_text(const StepName& step, bool has_run) {
    const bool is_skipped = is_example_ && !has_run;
    if (is_skipped && reader_.fits()) {
      std::fprintf(stderr, "%s:%u: this line is skipped, since %s is refused there\n", example_file,
                   reader_.line(), step.name);
    }
    if (is_skipped) reader_.skip_line(), is_example_ = false;
    pass_closing(')');
    pass_line_end();
    is_example_ |= is_skipped;
    if (!is_transcribed_) return;
    transcriber_.close_span();
    if (!has_run && (shared->wants_transcript != all_steps || has_run_out_ || is_skipped))
      transcriber_.go_back(step_mark_);
  }

  // ---- Text: reading ----

  IJON_COLD_ uint64_t read_number(const Range& range, bool is_letter) {
    start_reading_value();
    if (!is_letter || !reader_.sees('\''))
      return reader_.number(range.least, range.most, range.is_signed);
    const std::string text = reader_.text('\'');
    const auto number = static_cast<uint64_t>(text[0]);
    if (text.size() != 1 || !range.has(number))
      reader_.reject("expected one character that is in range");
    return range.fold(number);
  }

  IJON_COLD_ double read_real(double least, double most, bool is_narrow) {
    start_reading_value();
    const double real = reader_.real(is_narrow);
    const double folded = fold_real(real, least, most, is_narrow);
    if (folded != real && !__builtin_isnan(folded)) {
      reader_.reject("expected a number from " + spell_real(least, is_narrow) + " to " +
                     spell_real(most, is_narrow));
    }
    return real;
  }

  IJON_COLD_ void reject_size(size_t least, size_t most, const char* unit) {
    reader_.reject("expected " + spell_number(least, false) + " to " + spell_number(most, false) +
                   unit);
  }

  IJON_COLD_ void read_text(size_t least, size_t most) {
    start_reading_value();
    for (const char letter : reader_.text('"')) letters_.add(letter);
    if (letters_.size < least || letters_.size > most) reject_size(least, most, " bytes of text");
  }

  IJON_COLD_ size_t read_index(size_t count) {
    reader_.expect("<");
    const uint64_t index = reader_.number(0, count - 1, false);
    reader_.expect(">");
    return static_cast<size_t>(index);
  }

  IJON_COLD_ size_t read_choice(size_t count, const void* options, SpellOption spell) {
    start_reading_value();
    if (reader_.sees('<')) return read_index(count);
    std::string known;
    for (size_t index = 0; index < count; index++) {
      const std::string option = spell(options, index);
      ExampleReader ahead = reader_;
      if (ahead.take(option) &&
          (ahead.sees(',') || ahead.sees(')') || ahead.sees('}') || ahead.sees_line_end())) {
        reader_ = ahead;
        return index;
      }
      if (known.size() < 200) known += (index == 0 ? "" : ", ") + option;
    }
    reader_.reject_unexpected("one of " + known);
    return 0;
  }

  IJON_COLD_ bool read_presence(const char* nothing) {
    start_reading_value();
    has_read_value_ = reader_.take(nothing) || !reader_.fits();
    return !has_read_value_;
  }

  IJON_COLD_ size_t read_alternative(size_t count) {
    start_reading_value();
    has_read_value_ = false;
    return read_index(count);
  }

  IJON_COLD_ bool read_more(size_t count, size_t least, size_t most) {
    const bool has_more = !reader_.sees('}');
    if (has_more ? count == most : count < least) reject_size(least, most, " elements");
    return has_more && reader_.fits();
  }

  IJON_COLD_ uint32_t label_in(const std::string& word) {
    const unsigned long label = std::strtoul(word.c_str() + (word.empty() ? 0 : 1), nullptr, 10);
    if (word == "v" + spell_number(label, false) && label < sizeof is_defined_) {
      return static_cast<uint32_t>(label);
    }
    reader_.reject("expected a name such as v1, but found " + spell_text(word.data(), word.size()));
    return 0;
  }

  IJON_COLD_ uint32_t read_label() {
    start_reading_value();
    const std::string word = reader_.word();
    const uint32_t label = label_in(word);
    if (!is_defined_[label]) reader_.reject("no earlier step returns " + word);
    return label;
  }

  IJON_COLD_ unsigned read_step(const StepName* steps, unsigned count) {
    if (!reader_.sees_step()) return count;
    std::string name = reader_.word();
    label_ = 0x10000;
    if (reader_.take("=")) {
      is_defined_[label_ = label_in(name)] = true;
      name = reader_.word();
    }
    std::string known;
    for (unsigned index = 0; index < count; index++) {
      if (name == spell_name(steps[index].name)) return index;
      known += (index == 0 ? "" : ", ") + spell_name(steps[index].name);
    }
    reader_.reject("there is no step " + name + "; the test has " + known);
    return count;
  }

  // ---- Text: writing ----

  IJON_COLD_ void write_number(uint64_t number, const Range& range, bool is_letter) {
    const auto letter = static_cast<char>(number);
    transcriber_.put_value(range.is_signed ? IJON_SPAN_SIGNED : IJON_SPAN_UNSIGNED, number,
                           range.size, is_letter && range.has('a') ? 'a' : range.simplest());
    write_value(is_letter ? spell_text(&letter, 1, '\'') : spell_number(number, range.is_signed));
  }

  IJON_COLD_ void write_real(double real, double simplest, bool is_narrow) {
    transcriber_.put_value(IJON_SPAN_REAL, word_of(real, is_narrow), is_narrow ? 4 : 8,
                           word_of(simplest, false));
    write_value(spell_real(real, is_narrow));
  }

  IJON_COLD_ void write_text() {
    transcriber_.put_text(letters_.data, letters_.size);
    write_value(spell_text(letters_.data, letters_.size));
  }

  // An option goes by its index if its text would not read back as it.
  IJON_COLD_ void write_choice(size_t index, const Range& range, const void* options,
                               SpellOption spell) {
    std::string text = spell(options, index);
    for (size_t other = 0; other < index && !text.empty(); other++) {
      if (spell(options, other) == text) text.clear();
    }
    if (text.empty() || text[0] == '<' || text[0] == ' ')
      text = "<" + spell_number(index, false) + ">";
    transcriber_.put_value(IJON_SPAN_UNSIGNED, index, range.size, 0);
    write_value(text);
  }

  IJON_COLD_ void write_presence(bool is_present, const char* nothing) {
    transcriber_.put_value(IJON_SPAN_UNSIGNED, is_present ? 1 : 0, 1, 0);
    write_value(is_present ? "" : nothing);
    has_written_value_ = !is_present;
  }

  IJON_COLD_ void write_alternative(size_t index) {
    transcriber_.put_value(IJON_SPAN_UNSIGNED, index, 1, 0);
    write_value("<" + spell_number(index, false) + ">");
    has_written_value_ = false;
  }

  IJON_COLD_ void write_more(size_t count, bool has_more) {
    if (count > 0) transcriber_.close_span();
    if (has_more) transcriber_.open_span(IJON_SPAN_ELEMENT);
    transcriber_.put(has_more ? 1 : 0, 1);
  }

  IJON_COLD_ void write_label(uint32_t serial) {
    transcriber_.put_value(IJON_SPAN_UNSIGNED, serial, label_size, 1);
    write_value("v" + spell_number(serial, false));
  }

  struct KnownStep {
    const char* name;
    ijon_step_count* count;
  };

  const uint8_t* start_ = nullptr;
  const uint8_t* at_ = nullptr;
  const uint8_t* end_ = nullptr;
  unsigned depth_ = 0;  // of brackets, a step's included

  bool is_ordered_ = false;  // the input ends in an ijon_test_order
  bool has_title_ = false;   // it is an example
  bool is_example_ = false;  // and values still come from its text
  bool is_transcribed_ = false;
  bool has_text_ = false;        // it is an example, or is transcribed
  bool has_read_value_ = false;  // so a comma comes before the next one
  bool has_written_value_ = false;

  uint32_t edit_ = 0;
  const uint8_t* edit_at_ = nullptr;
  uint32_t items_left_ = 0;       // that the edit will generate or change
  unsigned inserting_depth_ = 0;  // of the list that is getting generated items, or 0

  uint32_t steps_left_ = 0;
  bool is_in_steps_ = false;
  bool has_had_steps_ = false;
  bool has_run_out_ = false;  // of bytes, in this step
  bool lacks_value_ = false;  // that an earlier step should have returned
  uint32_t step_start_ = 0;
  uint32_t noted_end_ = 0;
  uint32_t label_ = 0;
  uint32_t label_count_ = 0;
  Transcriber::Mark step_mark_ = {};

  Letters letters_;
  Generator generator_;
  ExampleReader reader_;
  Transcriber transcriber_;
  KnownStep known_steps_[509] = {};
  ijon_step_count spare_count_ = {};
  bool is_defined_[1 << 8 * label_size] = {};
};

// A check in a shared library must find the program's one.
__attribute__((visibility("default"))) inline Source source;

}  // namespace ijon::testing
