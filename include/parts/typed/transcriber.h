// ---- Writing the transcript ---------------------------------------------------------------------
// The run may crash at any moment, so the text is always complete: brackets that are open are
// closed for now, and written over by whatever comes next.
namespace ijon::testing {

// No value nests deeper than this, which also ends the drawing of a recursive type.
constexpr unsigned most_depth = 48;

class Transcriber {
 public:
  // Enough to take back a step that did not run.
  struct Mark {
    uint32_t byte_count, span_count, text_size;
  };

  IJON_COLD_ void start(ijon_transcript& transcript) {
    *this = Transcriber();
    to_ = &transcript;
    to_->byte_count = to_->span_count = to_->text_size = to_->is_cut = 0;
    to_->check[0] = to_->misfit[0] = 0;
  }

  [[nodiscard]] IJON_COLD_ Mark mark() const {
    return {to_->byte_count, to_->span_count, written_};
  }

  IJON_COLD_ void go_back(Mark mark) {
    to_->byte_count = mark.byte_count;
    to_->span_count = mark.span_count;
    to_->text_size = written_ = mark.text_size;
  }

  IJON_COLD_ void write(const std::string& text) {
    if (text.size() + most_brackets + 1 > IJON_TRANSCRIPT_BYTES - written_) {
      to_->is_cut = 1;
      return;
    }
    std::memcpy(to_->text + written_, text.data(), text.size());
    uint32_t end = written_ += static_cast<uint32_t>(text.size());
    for (unsigned index = bracket_count_; index-- > 0;) to_->text[end++] = brackets_[index];
    if (end > 0 && to_->text[end - 1] != '\n') to_->text[end++] = '\n';
    to_->text_size = end;
  }

  IJON_COLD_ void open_bracket(char opening, char closing) {
    if (bracket_count_ < most_brackets) {
      brackets_[bracket_count_++] = closing;
    } else {
      to_->is_cut = 1;
    }
    write({opening});
  }

  IJON_COLD_ void close_bracket() {
    if (bracket_count_ > 0) write({brackets_[--bracket_count_]});
  }

  IJON_COLD_ void put(uint64_t word, unsigned size) {
    // The end of the steps is written only if something follows, so that more can be appended.
    if (std::exchange(owes_steps_end_, false)) put(IJON_STEPS_END, 1);
    if (size > IJON_TRANSCRIPT_BYTES - to_->byte_count) {
      to_->is_cut = 1;
      return;
    }
    std::memcpy(to_->bytes + to_->byte_count, &word, size);
    to_->byte_count += size;
  }

  IJON_COLD_ void end_steps() {
    put(0, 0);
    owes_steps_end_ = true;
  }

  IJON_COLD_ void open_span(ijon_span_kind kind, uint64_t simplest = 0) {
    put(0, 0);
    if (to_->span_count == IJON_MOST_TEST_SPANS) to_->is_cut = 1;
    if (to_->is_cut != 0) return;
    to_->spans[to_->span_count] = {to_->byte_count, ~uint32_t{0}, kind, depth_, simplest};
    open_spans_[depth_++] = to_->span_count++;
  }

  IJON_COLD_ void close_span() {
    if (to_->is_cut == 0) to_->spans[open_spans_[--depth_]].end = to_->byte_count;
  }

  IJON_COLD_ void put_value(ijon_span_kind kind, uint64_t word, unsigned size, uint64_t simplest) {
    open_span(kind, simplest);
    put(word, size);
    close_span();
  }

  IJON_COLD_ void put_text(const char* text, size_t size) {
    open_span(IJON_SPAN_TEXT);
    for (size_t at = 0; at < size; at++) {
      const auto byte = static_cast<uint8_t>(text[at]);
      if (byte == IJON_TEXT_END || byte == IJON_TEXT_ESCAPE) put(IJON_TEXT_ESCAPE, 1);
      put(byte, 1);
    }
    put(IJON_TEXT_END, 1);
    close_span();
  }

 private:
  static constexpr unsigned most_brackets = 2 * most_depth;

  ijon_transcript* to_ = nullptr;
  uint32_t written_ = 0;
  uint32_t depth_ = 0;
  uint32_t open_spans_[most_brackets] = {};
  unsigned bracket_count_ = 0;
  char brackets_[most_brackets] = {};
  bool owes_steps_end_ = false;
};

}  // namespace ijon::testing
