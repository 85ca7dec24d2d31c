#include "ops/tensor_list.h"

#include <algorithm>
#include <cstring>

#include "base/elements.h"
#include "base/integer.h"
#include "graph/host_call.h"

namespace rp::ops {
namespace {

// Its data is in the run's heap and never changes. An item that was never set has no shape.
struct Item {
  const Shape* shape = nullptr;
  std::byte* data = nullptr;
};

struct PartialShape {
  bool has_rank = false;
  Shape dims;

  bool complete() const {
    return has_rank && std::ranges::all_of(dims, [](int64_t d) { return d >= 0; });
  }

  // Adds what `other` knows. Returns false if the two contradict each other.
  bool merge(const Shape& other) {
    if (!std::exchange(has_rank, true)) dims = other;
    if (dims.rank() != other.rank()) return false;
    for (int axis = 0; axis < dims.rank(); ++axis) {
      if (dims[axis] < 0) dims[axis] = other[axis];
      if (other[axis] >= 0 && dims[axis] != other[axis]) return false;
    }
    return true;
  }
};

// What all versions of a list share. `items` are those of the one version that is current.
struct Store {
  HeapVector<Item> items;
  DataType element_type;
  PartialShape element_shape;
  bool grows;
  const Shape* latest_shape = nullptr;  // Items of one shape share it.
};

// One version of a list: Baker's persistent array. Any but the current one is `next` with `item` at `index`. Reading an
// old version makes it current by reversing that chain, so the usual linear use never pays for the history.
struct List {
  Store* store;
  int64_t length;
  List* next = nullptr;
  int64_t index = 0;
  Item item;

  Item& operator[](int64_t i) const { return store->items[static_cast<size_t>(i)]; }

  void make_current() {
    List* previous = nullptr;
    for (List* version = this; version != nullptr; std::swap(previous, version)) std::swap(version->next, previous);
    for (List* current = previous; current != this; current = current->next) {
      List& wanted = *current->next;
      current->index = wanted.index;
      current->item = std::exchange((*this)[wanted.index], wanted.item);
    }
  }
};

// The list that a node works on, made current.
class Editor {
 public:
  explicit Editor(HostCall& call) : call_(call) {}

  Status open() {
    const Tensor& handle = *call_.in(0);
    is_array_ = handle.type.data == DataType::kResource;
    if ((is_array_ || handle.type.data == DataType::kVariant) && handle.elements() == 1) {
      list_ = static_cast<List*>(call_.objects().find(*handle.as<int64_t>()));
    }
    if (list_ == nullptr) return invalid_data("input 0 ({}) is not a list of this run; export the model again", handle);
    list_->make_current();
    return {};
  }

  Status create(Store store, int64_t length, bool is_array) {
    if (length < 0 || length > kMaxElements)
      return invalid_data("a list can't have {} items; check the inputs", length);
    is_array_ = is_array;
    Store* kept = nullptr;
    RP_TRY(store.items.resize(call_.heap(), static_cast<size_t>(length)));
    RP_TRY(call_.heap().create(store, kept));
    return call_.heap().create(List{kept, length}, list_);
  }

  const List& list() const { return *list_; }
  Store& store() const { return *list_->store; }

  Status check_index(int64_t index, bool may_grow) const {
    if (index >= 0 && index < (may_grow ? kMaxElements : list_->length)) return {};
    return invalid_data("index {} is out of range for a list of {} items; check the inputs", index, list_->length);
  }

  // Items past the length of every version are unset.
  Status put(int64_t index, Item item, int64_t length) {
    HeapVector<Item>& items = store().items;
    RP_TRY(items.resize(call_.heap(), std::max(items.size(), static_cast<size_t>(length))));
    if (!is_array_) {
      List* old = list_;
      RP_TRY(call_.heap().create(*old, list_));
      *old = {old->store, old->length, list_, index, (*old)[index]};
    }
    (*list_)[index] = item;
    list_->length = length;
    return {};
  }

  Status set(int64_t index, const Shape& shape, std::byte* data, bool may_grow) {
    RP_TRY(check_index(index, may_grow || store().grows));
    if (store().latest_shape == nullptr || *store().latest_shape != shape) {
      if (PartialShape allowed = store().element_shape; !allowed.merge(shape)) {
        return invalid_data("an item of shape {} doesn't fit a list of {}; check the shapes of the model's inputs",
                            shape, store().element_shape.dims);
      }
      Shape* kept = nullptr;
      RP_TRY(call_.heap().create(shape, kept));
      store().latest_shape = kept;
    }
    return put(index, {store().latest_shape, data}, std::max(list_->length, index + 1));
  }

  Status publish(size_t output) {
    int64_t handle = 0;
    RP_TRY(call_.objects().add(call_.heap(), list_, handle));
    return call_.write_scalar(output, is_array_ ? DataType::kResource : DataType::kVariant, handle);
  }
  Status finish_change(size_t output) {
    return is_array_ ? call_.write_scalar(output, DataType::kFloat32, 0) : publish(output);
  }

 private:
  HostCall& call_;
  List* list_ = nullptr;
  bool is_array_ = false;
};

Status merge_element_shape(const HostCall& call, size_t input, PartialShape& shape) {
  if (call.in(input) == nullptr || call.in(input)->rank() == 0) return {};
  Shape given;
  RP_TRY(call.read_integers(input, given));
  if (shape.merge(given)) return {};
  return invalid_data("it asks for items of shape {} from a list of {}; export the model again", given, shape.dims);
}

Status write_rows(const HostCall& call, Editor& editor, std::byte* data, bool grows) {
  const Tensor& rows = *call.in(1);
  const Tensor* indices = call.in(2);
  if (indices != nullptr) RP_TRY(call.expect_integers(2));
  if (rows.rank() == 0 || (indices != nullptr && indices->elements() != rows.shape[0])) {
    return invalid_data("the rows of {} don't match its indices; check the shapes of the model's inputs", rows);
  }
  const Shape shape = rows.shape.slice(1, rows.rank());
  // An empty list has no other way to learn the shape.
  if (rows.shape[0] == 0 && editor.list().length == 0) editor.store().element_shape = {true, shape};
  for (int64_t row = 0; row < rows.shape[0]; ++row, data += byte_size(rows.type.data, shape.elements())) {
    RP_TRY(editor.set(indices != nullptr ? integer_at(*indices, row) : row, shape, data, grows));
  }
  return {};
}

Status write_runs(const HostCall& call, Editor& editor, std::byte* data, bool grows) {
  const Tensor& rows = *call.in(1);
  RP_TRY(call.expect_integers(2));
  int64_t left = rows.rank() > 0 ? rows.shape[0] : -1;
  for (int64_t i = 0; i < call.in(2)->elements() && left >= 0; ++i) {
    const Shape shape = rows.shape.with(0, integer_at(*call.in(2), i));
    left = shape[0] < 0 ? -1 : left - shape[0];
    if (left < 0) break;
    RP_TRY(editor.set(i, shape, data, grows));
    data += byte_size(rows.type.data, shape.elements());
  }
  return left == 0 ? Status() : invalid_data("its lengths don't add up to the rows of {}; check the inputs", rows);
}

// Copies items into one tensor.
class Joiner {
 public:
  Joiner(HostCall& call, const List& list) : call_(call), list_(list), shape_(list.store->element_shape) {}

  // Without `stacks`, the one index gives a result of the item's own shape.
  Status gather(std::span<const int64_t> indices, bool stacks) {
    RP_TRY(merge_element_shape(call_, 2, shape_));
    for (const int64_t index : indices) RP_TRY(learn(list_[index], false));
    for (int64_t i = 0; i < list_.length && !shape_.complete(); ++i) RP_TRY(learn(list_[i], false));
    if (!shape_.complete() && !indices.empty()) return unknown_shape();
    Shape shape = shape_.dims;
    for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = std::max<int64_t>(shape[axis], 0);
    const Shape item_shape = shape;
    if (stacks) shape.insert(0, static_cast<int64_t>(indices.size()));
    RP_TRY(start(shape));
    for (const int64_t index : indices) append(list_[index], item_shape);
    return {};
  }

  Status concatenate() {
    RP_TRY(merge_element_shape(call_, 2, shape_));
    const int64_t unset_rows = shape_.dims.rank() > 0 ? std::exchange(shape_.dims[0], -1) : -1;
    Slot& lengths = call_.out(1);
    RP_TRY(lengths.allocate(DataType::kInt64, {list_.length}));
    int64_t total = 0;
    for (int64_t i = 0; i < list_.length; ++i) {
      RP_TRY(learn(list_[i], true));
      const int64_t rows = lengths.as<int64_t>()[i] = list_[i].shape != nullptr ? (*list_[i].shape)[0] : unset_rows;
      if (rows < 0) return unknown_shape();
      total = saturating_add(total, rows);
    }
    shape_.dims[0] = total;
    if (!shape_.complete() || shape_.dims.rank() == 0) return unknown_shape();
    RP_TRY(start(shape_.dims));
    for (int64_t i = 0; i < list_.length; ++i) append(list_[i], shape_.dims.with(0, lengths.as<int64_t>()[i]));
    return {};
  }

 private:
  static Status unknown_shape() {
    return invalid_data(
        "it reads items that were never set, and their shape is unknown; check the inputs, or export "
        "the model with an element shape");
  }

  Status learn(const Item& item, bool any_rows) {
    if (item.shape == nullptr || item.shape == learnt_) return {};
    learnt_ = item.shape;
    if (any_rows ? item.shape->rank() > 0 && shape_.merge(item.shape->with(0, -1)) : shape_.merge(*item.shape)) {
      return {};
    }
    return invalid_data("items of shapes {} and {} can't be joined; check the shapes of the model's inputs",
                        shape_.dims, *item.shape);
  }

  Status start(const Shape& shape) {
    RP_TRY(call_.out(0).allocate(list_.store->element_type, shape));
    end_ = call_.out(0).as<std::byte>();
    return {};
  }

  void append(const Item& item, const Shape& shape) {
    const size_t bytes = byte_size(list_.store->element_type, shape.elements());
    if (item.shape != nullptr) {
      std::memcpy(end_, item.data, bytes);
    } else {
      std::memset(end_, 0, bytes);
    }
    end_ += bytes;
  }

  HostCall& call_;
  const List& list_;
  PartialShape shape_;
  const Shape* learnt_ = nullptr;
  std::byte* end_ = nullptr;
};

Status read_item(HostCall& call, const Editor& editor, int64_t index) {
  RP_TRY(editor.check_index(index, false));
  const Item& item = editor.list()[index];
  if (item.shape == nullptr) return Joiner(call, editor.list()).gather({&index, 1}, false);
  call.out(0).borrow({editor.store().element_type, *item.shape, item.data});
  return {};
}

Status stack_items(HostCall& call, const Editor& editor) {
  const Tensor* chosen = call.in(1);
  if (chosen != nullptr) RP_TRY(call.expect_integers(1));
  std::span<int64_t> indices;
  RP_TRY(call.scratch().allocate(chosen != nullptr ? chosen->elements() : editor.list().length, indices));
  for (int64_t i = 0; int64_t & index : indices) {
    index = chosen != nullptr ? integer_at(*chosen, i) : i;
    RP_TRY(editor.check_index(index, false));
    ++i;
  }
  return Joiner(call, editor.list()).gather(indices, true);
}

}  // namespace

Status ListCreate::run(HostCall& call) const {
  int64_t length = 0;
  if (call.in(0) != nullptr) RP_TRY(call.read_integer(0, length));
  if (element_bits(element_type) < 8) return unsupported("a list can't hold {} tensors", element_type);
  Store store{.element_type = element_type, .grows = grows};
  RP_TRY(merge_element_shape(call, 1, store.element_shape));
  Editor editor(call);
  RP_TRY(editor.create(store, length, is_array));
  RP_TRY(editor.publish(0));
  return call.output_count() > 1 ? editor.finish_change(1) : Status();
}

Status ListWrite::run(HostCall& call) const {
  Editor editor(call);
  RP_TRY(editor.open());
  RP_TRY(call.expect(1, editor.store().element_type));
  const Tensor& value = *call.in(1);
  std::span<std::byte> copy;
  RP_TRY(call.heap().allocate(static_cast<int64_t>(value.bytes()), copy));
  std::copy_n(value.as<std::byte>(), copy.size(), copy.data());
  if (mode == Mode::kScatter) {
    RP_TRY(write_rows(call, editor, copy.data(), grows));
  } else if (mode == Mode::kSplit) {
    RP_TRY(write_runs(call, editor, copy.data(), grows));
  } else {
    int64_t index = editor.list().length;
    if (mode == Mode::kSet) RP_TRY(call.read_integer(2, index));
    RP_TRY(editor.set(index, value.shape, copy.data(), grows || mode == Mode::kPush));
  }
  return editor.finish_change(0);
}

Status ListRead::run(HostCall& call) const {
  Editor editor(call);
  RP_TRY(editor.open());
  const int64_t length = editor.list().length;
  if (required_length >= 0 && length != required_length) {
    return invalid_data("the list has {} items, but the model was exported for {}; check the shapes of its inputs",
                        length, required_length);
  }
  if (call.output_count() < 2 && (mode == Mode::kPop || mode == Mode::kConcat)) {
    return invalid_model("it needs two outputs; export the model again");
  }
  if (mode == Mode::kStack) return stack_items(call, editor);
  if (mode == Mode::kConcat) return Joiner(call, editor.list()).concatenate();
  int64_t index = length - 1;
  if (mode == Mode::kGet) {
    RP_TRY(call.read_integer(1, index));
    return read_item(call, editor, index);
  }
  if (length == 0) return invalid_data("it takes an item from an empty list; check the inputs");
  RP_TRY(read_item(call, editor, index));
  RP_TRY(editor.put(index, {}, index));
  return editor.finish_change(1);
}

Status ListLength::run(HostCall& call) const {
  Editor editor(call);
  RP_TRY(editor.open());
  return call.write_scalar(0, DataType::kInt32, editor.list().length);
}

Status ListElementShape::run(HostCall& call) const {
  Editor editor(call);
  RP_TRY(editor.open());
  const PartialShape& shape = editor.store().element_shape;
  if (!is_integer(type)) return invalid_model("a shape can't be {}; export the model again", type);
  if (!shape.has_rank) return call.write_scalar(0, type, -1);
  RP_TRY(call.out(0).allocate(type, {shape.dims.rank()}));
  write_elements(call.out(0), 0, 1, shape.dims.rank(), shape.dims.begin());
  return {};
}

Status ListResize::run(HostCall& call) const {
  Editor old(call);
  RP_TRY(old.open());
  int64_t length = 0;
  RP_TRY(call.read_integer(1, length));
  Store store = old.store();
  store.items = {};
  Editor resized(call);
  RP_TRY(resized.create(store, length, false));
  for (int64_t i = 0; i < std::min(length, old.list().length); ++i) resized.list()[i] = old.list()[i];
  return resized.publish(0);
}

}  // namespace rp::ops
