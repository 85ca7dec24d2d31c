# Rewrites INPUT, SPIR-V as a list of hexadecimal words, to OUTPUT in half the size. Run with cmake -P.
#
# Each item has 16 bits. Below 0x8000 it is a word itself. 0x8000 | length << 8 | opcode starts a short instruction, and
# 0xffff comes before the two halves of any other word.
file(READ ${INPUT} words)
set(x "[0-9a-f]")
string(REGEX REPLACE "0x0000([0-7]${x}${x}${x})" "0X\\1" words "${words}")
string(REGEX REPLACE "0x000(${x})00(${x}${x})" "0X8\\1\\2" words "${words}")
string(REGEX REPLACE "0x(${x}${x}${x}${x})" "0Xffff,0X\\1,0X" words "${words}")
file(WRITE ${OUTPUT} "${words}")
