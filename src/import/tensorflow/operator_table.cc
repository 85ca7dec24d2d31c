#include "import/tensorflow/operator_table.h"

#include "import/tensorflow/operator_list.h"
#include "selection/kept.h"
#include "selection/kept_entries.h"
#include "selection/require.h"

namespace rp::tensorflow {
namespace {

struct Selected {
  // Without the nodes that give a GraphDef its structure, the importer couldn't tell which operators are missing.
  static constexpr bool keeps(const OperatorEntry& entry) {
    return keeps_line("tensorflow ", entry.name) || (kKeeps<Part::kGraphDef> && entry.role != Role::kOperator);
  }
};
constexpr auto kOperators = kept_entries<kAllOperators, Selected>();

}  // namespace

std::span<const OperatorEntry> operator_table() { return kOperators; }

const OperatorEntry* find_operator(std::string_view name) {
  for (const OperatorEntry& entry : kOperators) {
    if (!name.starts_with(entry.name[0]) || name != entry.name) continue;
    note_operator("tensorflow", name);
    return &entry;
  }
  return nullptr;
}

}  // namespace rp::tensorflow
