// Collects the variables of one probe.
#pragma once

#include "pass/probes/probe.h"
#include "pass/probes/variables.h"
#include "pass/tuning.h"

namespace ijon::pass {

bool is_number(const llvm::Type* type);

class Draft {
 public:
  using Role = Probe::Role;

  Draft(Probe probe, Variables& variables, Table& table)
      : probe_(std::move(probe)),
        before_(llvm::cast<llvm::Instruction>(probe_.before)),
        variables_(variables),
        table_(table) {}

  [[nodiscard]] Frame frame() const { return probe_.place->getInlinedAt(); }
  [[nodiscard]] bool has_subjects() const { return subjects_ > 0; }

  void add_line(const Probe::Line& line);
  void add_subject(Role role, const std::string& name);
  // Returns its name, which is `stand_in` if the source has none, and empty if it cannot be read.
  std::string add_value(Role role, llvm::Value* value, std::optional<Name> name,
                        const std::string& stand_in, bool is_signed = true);
  // The same for what an operator makes of two numbers, computed in 64 bits.
  std::string add_result(const std::string& stand_in, llvm::Value* left, char sign,
                         llvm::Value* right, bool is_signed);
  // The name that the value has at the probe.
  std::optional<Name> name_of(llvm::Value* value);
  // For a store or a call. Returns whether it changes a variable that has a name here.
  bool add_write(llvm::Instruction& instruction, Role role);

  // Adds what is in scope, as far as that takes `spare` more operands.
  void finish(std::vector<Probe>& probes, std::size_t spare);

 private:
  bool add_write(llvm::Value* address, std::uint64_t bits, Role role, bool is_by_call);
  void bind(Object object);
  bool bind(std::vector<std::string> fields, llvm::Value* value, bool is_address);

  Probe probe_;
  llvm::Instruction* before_;
  Variables& variables_;
  Table& table_;
  std::vector<Object> written_;
  std::size_t subjects_ = 0;
  std::size_t most_operands_ = tuning::most_operands;
};

}  // namespace ijon::pass
