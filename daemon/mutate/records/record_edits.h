// The changes to a sequence of records, whether they are lines, operations or a server's messages.
#pragma once

#include <string_view>

#include "mutate/records/fields.h"

namespace ijon {

class RecordEditor;

struct RecordEdit {
  std::string_view name;
  float prior;  // how often to use it, before anything is learnt
  void (RecordEditor::*apply)();
};

std::span<const RecordEdit> all_record_edits();

// Edits one sequence, which must have a record and keeps one. New records lie in `room` or in the
// material.
class RecordEditor {
 public:
  RecordEditor(std::vector<Record>& records, const RecordMaterial& material,
               std::span<std::uint8_t> room, Random& random)
      : records_(records), material_(material), fields_(material, room, random), random_(random) {}

  void append();
  void insert();
  void replace();
  void drop();
  void move();
  void splice();
  void repeat();
  // Repeats a record or a few, with a field counting up or down.
  void count();
  // Repeats a stretch with another verb, as when what was added is removed again.
  void revisit();
  void reuse_field();
  void change_field();
  void change_verb();
  // Adds many records, of a few verbs and with a few values.
  void generate();
  // A server then gets one request in two reads.
  void split();

 private:
  Record any_record();
  Record record_for(std::size_t position);
  std::size_t position();
  std::size_t index();
  std::size_t amount();
  void put(std::size_t position);

  std::vector<Record>& records_;
  const RecordMaterial& material_;
  FieldEditor fields_;
  Random& random_;
  std::vector<Record> added_;  // until `put`
};

}  // namespace ijon
