// The dialect that the shaders are written in, for Vulkan and OpenGL ES. opencl_prelude.glsl is its twin.

#ifdef VULKAN
layout(local_size_x_id = 0) in;
#define UNROLL [[unroll]]
#define FOR_EACH_TERM(APPLY) UNROLL for (int t = 0; t < TERM_COUNT; ++t) APPLY(t, term_code(t))
#define STORAGE_BLOCKS 16
#define SIZE size_or
#else
precision highp float;
precision highp int;
layout(local_size_x = THREADS) in;
#define UNROLL
#define SIZE(i, baked) (BAKED != 0 ? baked : size(i))
#endif

layout(std430, binding = 0) readonly buffer Source { uint source[]; };
layout(std430, binding = 1) readonly buffer Constants { uint constants[]; };
layout(std430, binding = 2) buffer Target { uint target[]; };
layout(std430, binding = 3) buffer Fault { uint fault[]; };
layout(std140, binding = 4) uniform Parameters { ivec4 parameters[68]; };
shared uvec4 group_memory[SHARED_VECTORS];

// In OpenGL ES each view of a buffer counts towards a limit, which may be as low as 4.
#if STORAGE_BLOCKS >= 7
layout(std430, binding = 0) readonly buffer Source4 { uvec4 source4[]; };
layout(std430, binding = 1) readonly buffer Constants4 { uvec4 constants4[]; };
layout(std430, binding = 2) buffer Target4 { uvec4 target4[]; };
#define SOURCE4(i) source4[i]
#define CONSTANTS4(i) constants4[i]
#define SET_TARGET4(i, bits) target4[i] = bits
#else
#define SOURCE4(i) uvec4(SOURCE2(2 * (i)), SOURCE2(2 * (i) + 1))
#define CONSTANTS4(i) uvec4(CONSTANTS2(2 * (i)), CONSTANTS2(2 * (i) + 1))
#define SET_TARGET4(i, bits) SET_TARGET2(2 * (i), bits.xy); SET_TARGET2(2 * (i) + 1, bits.zw)
#endif
#if STORAGE_BLOCKS >= 10
layout(std430, binding = 0) readonly buffer Source2 { uvec2 source2[]; };
layout(std430, binding = 1) readonly buffer Constants2 { uvec2 constants2[]; };
layout(std430, binding = 2) buffer Target2 { uvec2 target2[]; };
#define SOURCE2(i) source2[i]
#define CONSTANTS2(i) constants2[i]
#define SET_TARGET2(i, bits) target2[i] = bits
#else
#define SOURCE2(i) uvec2(source[2 * (i)], source[2 * (i) + 1])
#define CONSTANTS2(i) uvec2(constants[2 * (i)], constants[2 * (i) + 1])
#define SET_TARGET2(i, bits) target[2 * (i)] = bits.x; target[2 * (i) + 1] = bits.y
#endif

// A compiler moves a load from a read-only buffer down to its first use, unless that is volatile.
#ifdef VULKAN
layout(std430, binding = 0) volatile readonly buffer EarlySource4 { uvec4 early_source4[]; };
layout(std430, binding = 0) volatile readonly buffer EarlySource2 { uvec2 early_source2[]; };
layout(std430, binding = 1) volatile readonly buffer EarlyConstants4 { uvec4 early_constants4[]; };
layout(std430, binding = 1) volatile readonly buffer EarlyConstants2 { uvec2 early_constants2[]; };
#define EARLY4(constant, i) (constant ? early_constants4[i] : early_source4[i])
#define EARLY2(constant, i) (constant ? early_constants2[i] : early_source2[i])
#endif

#define SOURCE(i) source[i]
#define CONSTANTS(i) constants[i]
#define TARGET(i) target[i]
#define FAULT(i) fault[i]
#define PARAMETER(i) parameters[(i) >> 2][(i) & 3]
#define PARAMETER4(i) parameters[i]
#define SHARED(i) group_memory[i]

#define LOCAL_ID int(gl_LocalInvocationID.x)
#define GROUP_ID int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define SYNCHRONIZE memoryBarrierShared(); barrier()
#define CLAIM_FAULT(mark) (atomicCompSwap(fault[0], 0u, mark) == 0u)

#define choose(condition, a, b) mix(b, a, condition)
#define bits_of4 floatBitsToUint
#define floats_of4 uintBitsToFloat
#define to_floats vec4
#define to_ints ivec4
#define to_uints uvec4
#define signed4 ivec4
#define unsigned4 uvec4

// Storage is in words, and other threads may be writing the rest of this one.
void store_narrow(int at, int bytes, uint bits) {
  int word = bytes == 1 ? at >> 2 : at >> 1;
  uint shift = uint(at * bytes & 3) * 8u;
  uint mask = (bytes == 1 ? 0xffu : 0xffffu) << shift;
  uint placed = bits << shift & mask;
  // Both depend on the value. Otherwise a compiler may clear an element before a step that works in place has read it.
  atomicAnd(target[word], ~mask | placed);
  atomicOr(target[word], placed);
}
