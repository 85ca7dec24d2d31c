// How an Expression reaches a shader.

#define TERM(t) PARAMETER4(36 + (t))
#define TERM_OP(code) ((code) & 255)
#define TERM_A(code) ((code) >> 8 & 255)
#define TERM_B(code) ((code) >> 16 & 255)
#define TERM_C(code) ((code) >> 24)
// Of a variable `op`. As with FORMATS, the first test is one that compilers make early.
#define IS_OP(code) (((code < 32 ? LOW_OPCODES : HIGH_OPCODES) >> (code & 31) & 1) != 0 && op == code)

// Input i is in slot 8 + i. A slot that isn't used has no format.
#define FOR_EACH_INPUT(APPLY)                                                                                   \
  if (F8 != 0) APPLY(0, T8) if (F9 != 0) APPLY(1, T9) if (F10 != 0) APPLY(2, T10) if (F11 != 0) APPLY(3, T11)   \
  if (F12 != 0) APPLY(4, T12) if (F13 != 0) APPLY(5, T13) if (F14 != 0) APPLY(6, T14) if (F15 != 0) APPLY(7, T15)
