// Wrapping 64-bit arithmetic on a low and a high word, since few GPUs have the type.

bool is_zero64(uvec2 a) { return (a.x | a.y) == 0u; }

bool is_negative64(uvec2 a) { return int(a.y) < 0; }

bool equal64(uvec2 a, uvec2 b) { return is_zero64(a ^ b); }

bool below64(uvec2 a, uvec2 b) { return a.y < b.y || (a.y == b.y && a.x < b.x); }

bool less64(uvec2 a, uvec2 b) { return below64(a ^ uvec2(0u, 0x80000000u), b ^ uvec2(0u, 0x80000000u)); }

uvec2 min64(uvec2 a, uvec2 b) { return less64(b, a) ? b : a; }

uvec2 max64(uvec2 a, uvec2 b) { return less64(a, b) ? b : a; }

uvec2 abs64(uvec2 a) { return is_negative64(a) ? negate64(a) : a; }

uvec2 add64(uvec2 a, uvec2 b) { return uvec2(a.x + b.x, a.y + b.y + (a.x + b.x < a.x ? 1u : 0u)); }

uvec2 subtract64(uvec2 a, uvec2 b) { return add64(a, negate64(b)); }

uvec2 multiply64(uvec2 a, uvec2 b) {
  uint low = (a.x & 0xffffu) * (b.x & 0xffffu);
  uint first = (a.x >> 16u) * (b.x & 0xffffu) + (low >> 16u);
  uint second = (a.x & 0xffffu) * (b.x >> 16u) + (first & 0xffffu);
  return uvec2(a.x * b.x, (a.x >> 16u) * (b.x >> 16u) + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
}

// Both shift by 0 to 63 places.
uvec2 shift_left64(uvec2 a, uint n) {
  if (n >= 32u) return uvec2(0u, a.x << (n - 32u));
  return uvec2(a.x << n, a.y << n | a.x >> 1u >> (31u - n));
}

uvec2 shift_right64(uvec2 a, uint n) {
  if (n >= 32u) return uvec2(uint(int(a.y) >> int(n - 32u)), uint(int(a.y) >> 31));
  return uvec2(a.x >> n | a.y << 1u << (31u - n), uint(int(a.y) >> int(n)));
}

// Truncates. `b` is not 0.
uvec2 divide64(uvec2 a, uvec2 b) {
  uvec2 quotient = abs64(a);
  uvec2 divisor = abs64(b);
  if ((quotient.y | divisor.y) == 0u) {
    quotient.x /= divisor.x;
  } else {
    uvec2 rest = uvec2(0u);
    for (int bit = 0; bit < 64; ++bit) {
      rest = shift_left64(rest, 1u) | uvec2(quotient.y >> 31u, 0u);
      quotient = shift_left64(quotient, 1u);
      if (!below64(rest, divisor)) {
        rest = subtract64(rest, divisor);
        quotient.x |= 1u;
      }
    }
  }
  return is_negative64(a ^ b) ? negate64(quotient) : quotient;
}
