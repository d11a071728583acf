#include "program/graph/graph.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>

namespace ijon {
namespace {

using TableWords = std::span<const std::uint64_t>;

struct Table {
  std::uint64_t base = 0;
  std::vector<std::uint64_t> words;
};

// Splits the bytes into tables, sorted by kind and module so that the tables of addresses come
// first. A target that restarts writes its tables again, and only one copy is kept.
std::map<std::pair<std::uint32_t, std::uint32_t>, Table> split_tables(ByteView bytes) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, Table> tables;
  for (ijon_table_header header{}; bytes.size() >= sizeof header;) {
    std::memcpy(&header, bytes.data(), sizeof header);
    bytes = bytes.subspan(sizeof header);
    if (header.word_count > bytes.size() / sizeof(std::uint64_t)) break;
    const std::size_t size = header.word_count * sizeof(std::uint64_t);
    const auto [entry, is_new] = tables.try_emplace({header.kind, header.module});
    if (is_new && size > 0) {
      entry->second = {header.base, std::vector<std::uint64_t>(header.word_count)};
      std::memcpy(entry->second.words.data(), bytes.data(), size);
    }
    bytes = bytes.subspan(size);
  }
  return tables;
}

TableWords take_list(TableWords& words) {
  const TableWords list = words.first(std::ranges::find(words, 0) - words.begin());
  words = words.subspan(std::min(list.size() + 1, words.size()));
  return list;
}

// Builds the graph from the tables. Blocks at the same address, such as an empty block and the one
// after it, are merged.
class GraphBuilder {
 public:
  explicit GraphBuilder(std::span<const Module> modules)
      : modules_(modules), by_offset_(modules.size()) {}

  // Two words for each counter: its block's address, and whether that starts a function.
  void add_addresses(std::uint32_t module, const Table& table) {
    const Module& facts = modules_[module];
    if (table.words.size() != 2 * std::size_t{facts.edge_count}) return;
    graph_.block_of_edge.resize(
        std::max<std::size_t>(graph_.block_of_edge.size(), facts.first_edge + facts.edge_count),
        no_block);
    BlockId entry = no_block;
    for (std::size_t edge = 0; edge < facts.edge_count; edge++) {
      const std::uint64_t address = table.words[2 * edge];
      const BlockId block = intern(module, table.base, address);
      if (const std::uint64_t key = table.words[2 * edge + 1] >> 1; key != 0) {
        graph_.function_keys.emplace_back(key, facts.first_edge + edge);
      }
      if (block == no_block) continue;
      if ((table.words[2 * edge + 1] & 1) != 0) entry = entries_[address] = block;
      graph_.blocks[block].entry = entry;
      graph_.blocks[block].counters++;
      graph_.block_of_edge[facts.first_edge + edge] = block;
    }
  }

  // For each block its address, its successors and its callees. Both lists end with a 0.
  void add_control_flow(std::uint32_t module, const Table& table) {
    graph_.has_control_flow = true;
    BlockId entry = no_block;
    for (TableWords words = table.words; !words.empty();) {
      const BlockId block = intern(module, table.base, words.front());
      words = words.subspan(1);
      const TableWords successors = take_list(words);
      const TableWords callees = take_list(words);
      if (block == no_block) continue;
      if (graph_.blocks[block].entry == block) entry = block;
      graph_.blocks[block].entry = entry;
      for (const std::uint64_t address : successors)
        link(block, intern(module, table.base, address));
      graph_.blocks[block].has_calls |= !callees.empty();
      for (const std::uint64_t address : callees) {
        const auto callee = entries_.find(address);
        if (callee != entries_.end()) graph_.blocks[block].callees.push_back(callee->second);
      }
    }
  }

  Graph finish() {
    std::vector<Block>& blocks = graph_.blocks;
    for (Block& block : blocks) {
      std::erase_if(block.successors, [&](BlockId next) {
        return next == block.entry || blocks[next].entry != block.entry;
      });
    }
    std::vector<BlockId> order(blocks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](BlockId id) { return std::tie(blocks[id].module, blocks[id].start); });
    for (std::size_t index = 0; index < order.size(); index++) {
      Block& block = blocks[order[index]];
      const Block* next = index + 1 < order.size() ? &blocks[order[index + 1]] : nullptr;
      const bool has_next = next != nullptr && next->module == block.module;
      block.end = has_next ? next->start : code_size(block.module);
      block.ends_function = !has_next || next->entry != block.entry;
    }
    find_dominators(blocks);
    return std::move(graph_);
  }

 private:
  [[nodiscard]] std::uint64_t code_size(std::uint32_t module) const {
    return modules_[module].code_end - modules_[module].base;
  }

  // A block that the compiler dropped after it made the table has the address 1.
  BlockId intern(std::uint32_t module, std::uint64_t base, std::uint64_t address) {
    const std::uint64_t offset = address - base;
    if (address <= 1 || offset >= code_size(module)) return no_block;
    const auto [entry, is_new] = by_offset_[module].try_emplace(offset, graph_.blocks.size());
    if (is_new) graph_.blocks.push_back({.module = module, .start = offset});
    return entry->second;
  }

  void link(BlockId from, BlockId to) {
    std::vector<BlockId>& successors = graph_.blocks[from].successors;
    if (to != no_block && to != from && std::ranges::count(successors, to) == 0) {
      successors.push_back(to);
    }
  }

  std::span<const Module> modules_;
  std::vector<std::unordered_map<std::uint64_t, BlockId>> by_offset_;
  std::unordered_map<std::uint64_t, BlockId> entries_;  // by address, since calls cross modules
  Graph graph_;
};

// The blocks that can be reached from their functions' entries, in depth-first postorder.
std::vector<BlockId> postorder(const std::vector<Block>& blocks) {
  std::vector<BlockId> order;
  std::vector<bool> seen(blocks.size());
  std::vector<std::pair<BlockId, std::size_t>> path;
  for (BlockId entry = 0; entry < blocks.size(); entry++) {
    if (blocks[entry].entry == entry) path.emplace_back(entry, 0);
    while (!path.empty()) {
      const std::vector<BlockId>& successors = blocks[path.back().first].successors;
      if (path.back().second == successors.size()) {
        order.push_back(path.back().first);
        path.pop_back();
      } else if (const BlockId next = successors[path.back().second++]; !seen[next]) {
        seen[next] = true;
        path.emplace_back(next, 0);
      }
    }
  }
  return order;
}

}  // namespace

// The iterative method of Cooper, Harvey and Kennedy.
void find_dominators(std::vector<Block>& blocks) {
  const std::vector<BlockId> order = postorder(blocks);
  std::vector<std::size_t> rank(blocks.size());
  for (std::size_t index = 0; index < order.size(); index++) rank[order[index]] = index;
  const auto common = [&](BlockId one, BlockId other) {
    while (one != other) {
      BlockId& lower = rank[one] < rank[other] ? one : other;
      lower = blocks[lower].dominator;
    }
    return one;
  };
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (std::size_t left = order.size(); left > 0; left--) {
      const BlockId block = order[left - 1];
      for (const BlockId next : blocks[block].successors) {
        const BlockId known = blocks[next].dominator;
        blocks[next].dominator = known == no_block ? block : common(known, block);
        has_changed |= blocks[next].dominator != known;
      }
    }
  }
}

Graph read_graph(ByteView tables, std::span<const Module> modules) {
  GraphBuilder builder(modules);
  for (const auto& [key, table] : split_tables(tables)) {
    if (key.second >= modules.size()) continue;
    if (key.first == IJON_TABLE_ADDRESSES) builder.add_addresses(key.second, table);
    if (key.first == IJON_TABLE_CONTROL_FLOW) builder.add_control_flow(key.second, table);
  }
  return builder.finish();
}

}  // namespace ijon
