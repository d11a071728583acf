// The text of the tables that the pass writes. Each line is a letter and fields, with a tab before
// each field. Lists within a field are parted by spaces.
#pragma once

#include <string>
#include <vector>

namespace ijon::pass {

class Lines {
 public:
  void add(char letter, const std::vector<std::string>& fields) {
    text_ += letter;
    for (const std::string& field : fields) {
      text_ += '\t';
      for (const char each : field) text_ += each == '\t' || each == '\n' ? ' ' : each;
    }
    text_ += '\n';
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

inline void add_word(std::string& list, const std::string& word) {
  list += (list.empty() ? "" : " ") + word;
}

}  // namespace ijon::pass
