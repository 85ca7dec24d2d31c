// The dialect that the shaders are written in, for OpenCL C. The driver adds what macros can't: it makes casts of
// constructors, and hands `context` to each function that follows this file.

typedef float2 vec2;
typedef float4 vec4;
typedef int4 ivec4;
typedef int4 bvec4;
typedef uint2 uvec2;
typedef uint4 uvec4;

typedef struct {
  __global const uint* source;
  __global const uint* constants;
  __global uint* target;
  __global uint* fault;
  __global const int* parameters;
  __local uint4* group_memory;
} Context;

#define SIZE(i, baked) (BAKED != 0 ? baked : PARAMETER(64 + (i)))
#define UNROLL _Pragma("unroll")

#define SOURCE(i) context.source[i]
#define SOURCE2(i) ((__global const uint2*)context.source)[i]
#define SOURCE4(i) ((__global const uint4*)context.source)[i]
#define CONSTANTS(i) context.constants[i]
#define CONSTANTS2(i) ((__global const uint2*)context.constants)[i]
#define CONSTANTS4(i) ((__global const uint4*)context.constants)[i]
#define TARGET(i) context.target[i]
#define SET_TARGET2(i, bits) ((__global uint2*)context.target)[i] = bits
#define SET_TARGET4(i, bits) ((__global uint4*)context.target)[i] = bits
#define FAULT(i) context.fault[i]
#define PARAMETER(i) context.parameters[i]
#define PARAMETER4(i) ((__global const int4*)context.parameters)[i]
#define SHARED(i) context.group_memory[i]

#define LOCAL_ID ((int)get_local_id(0))
#define GROUP_ID ((int)(get_group_id(1) * get_num_groups(0) + get_group_id(0)))
#define SYNCHRONIZE barrier(CLK_LOCAL_MEM_FENCE)
#define CLAIM_FAULT(mark) (atomic_cmpxchg(context.fault, 0u, mark) == 0u)

#define choose(condition, a, b) select(b, a, condition)
#define bits_of4 as_uint4
#define floats_of4 as_float4
#define to_floats convert_float4
#define to_ints convert_int4
#define to_uints convert_uint4
#define signed4 as_int4
#define unsigned4 as_uint4

#undef abs
#define abs fabs
#undef atan
#define atan atan2
#define roundEven rint
#define inversesqrt rsqrt
#define lessThan(a, b) ((a) < (b))
#define lessThanEqual(a, b) ((a) <= (b))
#define equal(a, b) ((a) == (b))
#define notEqual(a, b) ((a) != (b))
#define floatBitsToUint as_uint
#define uintBitsToFloat as_float
#define intBitsToFloat as_float

float2 unpackHalf2x16(uint bits) { return vload_half2(0, (const __private half*)&bits); }

uint packHalf2x16(float2 pair) {
  uint bits;
  vstore_half2_rte(pair, 0, (__private half*)&bits);
  return bits;
}

#define store_narrow(at, bytes, bits)                                      \
  if ((bytes) == 1) ((__global uchar*)context.target)[at] = (uchar)(bits); \
  else ((__global ushort*)context.target)[at] = (ushort)(bits)

static void shader_main(Context context);

// Offsets are in words.
__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void run(
    __global const uint* source, uint source_offset, __global const uint* constants, uint constants_offset,
    __global uint* target, uint target_offset, __global uint* fault, uint fault_offset, __global const int* parameters,
    uint parameters_offset) {
  __local uint4 group_memory[SHARED_VECTORS];
  Context context = {source + source_offset, constants + constants_offset,   target + target_offset,
                     fault + fault_offset,   parameters + parameters_offset, group_memory};
  shader_main(context);
}
