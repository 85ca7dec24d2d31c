#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "fuzz/tree.h"

namespace fuzz {
namespace {

void list_fields(Tree& tree, std::vector<Tree*>& fields) {
  for (Tree& child : tree.children) {
    fields.push_back(&child);
    list_fields(child, fields);
  }
}

class Changer {
 public:
  Changer(Tree& tree, Tree& donor, Random& random) : random_(random) {
    list_fields(tree, fields_);
    list_fields(donor, donated_);
  }

  void change() {
    if (fields_.empty()) return;
    Tree* field = pick(fields_);
    // Most absent fields belong to nothing that the model uses.
    for (int tries = 0; tries < 3 && !field->present; ++tries) field = pick(fields_);
    const bool borrows =
        field->kind == Kind::kText || field->kind == Kind::kRecord || below(donated_.empty() ? 12 : 2) == 0;
    if (borrows && below(8) != 0 && borrow(*field)) return;
    switch (field->kind) {
      case Kind::kNumber: return change_number(*field);
      case Kind::kList: return change_list(field->children);
      case Kind::kRecord: field->present = !field->present; return;
      default: return change_array(*field);
    }
  }

 private:
  size_t below(size_t end) { return random_() % end; }
  template <class List>
  typename List::value_type pick(const List& list) {
    return *(list.begin() + below(list.size()));
  }

  uint64_t another(uint64_t old, bool real) {
    if (real) {
      const std::initializer_list<float> reals = {0, -1, 1, 0.5F, 1e-45F, 1e-30F, 1e-9F, 1e9F, 3e38F, INFINITY, NAN};
      return std::bit_cast<uint32_t>(pick(reals));
    }
    switch (below(10)) {
      case 0: return old + 1;
      case 1: return old - 1;
      case 2: return below(2) == 0 ? 0 - old : 2 * old;
      case 3: return below(220);  // Any operator.
      case 4: return (uint64_t{1} << below(below(3) == 0 ? 64 : 21)) - below(2);
      case 5:
        return pick(std::initializer_list<uint64_t>{INT32_MAX, uint64_t(INT32_MIN), INT64_MAX, uint64_t(INT64_MIN)});
      case 6: return below(24);  // Any type.
      default: return below(8) - 2;
    }
  }

  // Takes the value of a field with the same meaning.
  bool borrow(Tree& field) {
    std::vector<Tree*> alike;
    for (Tree* other : donated_.empty() ? fields_ : donated_) {
      if (other->role == field.role && other != &field && other->present) alike.push_back(other);
    }
    if (!alike.empty()) field = Tree(*pick(alike));
    return !alike.empty();
  }

  // Changing one type or one size mostly gets a refusal, so sometimes all that were equal change together.
  void change_number(Tree& field) {
    const uint64_t old = field.number;
    const uint64_t number = another(old, field.real || (field.width == 8 && below(8) == 0));
    const bool everywhere = below(3) == 0;
    for (Tree* other : fields_) {
      if (other != &field && !(everywhere && other->role == field.role && other->number == old)) continue;
      other->number = number;
      other->present = true;
    }
  }

  void change_array(Tree& field) {
    // A constant's bytes are most telling as indices and sizes.
    const size_t width =
        field.width == 1 && field.kind == Kind::kArray && field.bytes.size() % 4 == 0 ? 4 : field.width;
    const size_t at = field.bytes.size() < width ? 0 : width * below(field.bytes.size() / width);
    uint64_t old = 0;
    field.bytes.copy(reinterpret_cast<char*>(&old), width, at);
    const uint64_t number = another(old, field.real || (width != field.width && below(8) == 0));
    const std::string before = field.bytes.substr(at, width);
    const std::string after(reinterpret_cast<const char*>(&number), width);
    field.present = true;
    const size_t how = below(10);
    if (how == 0) field.bytes.erase(at, below(4) == 0 ? std::string::npos : width);
    if (how == 1) field.bytes.insert(at, after);
    if (how >= 2) field.bytes.replace(at, width, after);
    if (how < 7) return;
    for (Tree* other : fields_) {
      for (size_t i = 0; other->role == field.role && i < other->bytes.size(); i += width) {
        if (other->bytes.compare(i, width, before) == 0) other->bytes.replace(i, width, after);
      }
    }
  }

  void change_list(std::vector<Tree>& items) {
    if (items.empty()) return;
    const auto first = items.begin() + static_cast<std::ptrdiff_t>(below(items.size()));
    const auto second = items.begin() + static_cast<std::ptrdiff_t>(below(items.size()));
    switch (below(3)) {
      case 0: items.erase(first); break;
      case 1: items.insert(second + 1, Tree(*first)); break;
      default: std::iter_swap(first, second);
    }
  }

  Random& random_;
  std::vector<Tree*> fields_;
  std::vector<Tree*> donated_;
};

}  // namespace

std::string change_fields(std::string_view file, std::string_view donor, Random& random) {
  const bool is_tflite = file.size() >= 8 && file.substr(4, 4) == "TFL3";
  const auto read = is_tflite ? read_tflite : read_protobuf;
  Tree tree = read(file);
  Tree other = donor.empty() ? Tree() : read(donor);
  do {
    Changer(tree, other, random).change();
  } while (random() % 2 == 0);
  if (!is_tflite) return write_protobuf(tree);
  if (random() % 8 != 0) fit_buffers(tree);
  return write_tflite(tree);
}

}  // namespace fuzz
