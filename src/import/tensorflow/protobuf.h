// Reads the wire format of Protocol Buffers. Damage ends a message early; well_formed() tells whether there is any.
#pragma once

#include <cstdint>
#include <string_view>

namespace rp::tensorflow {

struct Field {
  uint32_t number = 0;
  bool delimited = false;
  uint64_t bits = 0;       // Of a number in any encoding.
  std::string_view bytes;  // Of a string, a message or a packed list.
};

// A range of the fields of a message, in the order of the file.
class Message {
 public:
  class Cursor {
   public:
    explicit Cursor(std::string_view bytes) : rest_(bytes) { ++*this; }
    const Field& operator*() const { return field_; }
    Cursor& operator++();
    bool operator!=(std::nullptr_t) const { return field_.number != 0; }
    bool damaged() const { return damaged_; }

   private:
    std::string_view rest_;
    Field field_;
    bool damaged_ = false;
  };

  Message() = default;
  explicit Message(std::string_view bytes) : bytes_(bytes) {}
  Cursor begin() const { return Cursor(bytes_); }
  std::nullptr_t end() const { return nullptr; }

  // Looks only at its own fields, not into them.
  bool well_formed() const;
  // The last field with this number; if there is none, one whose number is 0.
  Field find(uint32_t number) const;
  std::string_view text(uint32_t number) const { return find(number).bytes; }
  Message child(uint32_t number) const { return Message(text(number)); }
  int64_t integer(uint32_t number) const { return static_cast<int64_t>(find(number).bits); }

 private:
  std::string_view bytes_;
};

// The numbers of a repeated field, packed or not. Each takes `width` bytes, or is a varint if that is 0.
class Numbers {
 public:
  Numbers(Message message, uint32_t number, size_t width) : cursor_(message.begin()), number_(number), width_(width) {}
  bool next(uint64_t& bits);

 private:
  Message::Cursor cursor_;
  std::string_view packed_;
  uint32_t number_;
  size_t width_;
};

// The fields of an entry of a map.
inline constexpr uint32_t kMapKey = 1;
inline constexpr uint32_t kMapValue = 2;

}  // namespace rp::tensorflow
