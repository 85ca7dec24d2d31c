using System;
using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

/// <summary>The one thread that has a GL context, as in a game engine. All but Do must be called on it.</summary>
sealed class RenderThread : IDisposable
{
    const string Egl = "libEGL.so.1", Gl = "libGLESv2.so.2";
    const uint Surfaceless = 0x31DD, ComputeShader = 0x91B9, Storage = 0x90D2, DynamicCopy = 0x88EA, MapRead = 1;

    [DllImport(Egl)] static extern IntPtr eglGetPlatformDisplay(uint platform, IntPtr native, IntPtr attributes);
    [DllImport(Egl)] static extern int eglInitialize(IntPtr display, IntPtr major, IntPtr minor);
    [DllImport(Egl)] static extern IntPtr eglCreateContext(IntPtr display, IntPtr config, IntPtr share, int[] version);
    [DllImport(Egl)] static extern int eglMakeCurrent(IntPtr display, IntPtr draw, IntPtr read, IntPtr context);
    [DllImport(Gl)] static extern uint glCreateShaderProgramv(uint kind, int count, string[] sources);
    [DllImport(Gl)] static extern void glUseProgram(uint program);
    [DllImport(Gl)] static extern void glUniform4ui(int location, int x, int y, int z, int w);
    [DllImport(Gl)] static extern void glDispatchCompute(int x, int y, int z);
    [DllImport(Gl)] static extern void glGenBuffers(int count, out uint buffer);
    [DllImport(Gl)] static extern void glBindBufferBase(uint target, uint slot, uint buffer);
    [DllImport(Gl)] static extern void glBufferData(uint target, IntPtr size, IntPtr data, uint usage);
    [DllImport(Gl)] static extern IntPtr glMapBufferRange(uint target, IntPtr offset, IntPtr size, uint access);
    [DllImport(Gl)] static extern byte glUnmapBuffer(uint target);
    [DllImport(Gl)] static extern uint glGetError();

    const string FillShader = @"#version 310 es
        layout(local_size_x = 1) in;
        layout(std430, binding = 0) writeonly buffer Target { float values[]; };
        layout(location = 0) uniform uvec4 given;  // Pixels, channels, whether in planes, the frame.
        void main() {
          uint i = gl_GlobalInvocationID.x, p = i / given.y, c = i % given.y;
          values[given.z == 1u ? (c / 4u * given.x + p) * 4u + c % 4u : i] =
              float((i * 7u + given.w * 13u) % 256u) / 256.0;
        }";

    readonly BlockingCollection<Task> queue = new BlockingCollection<Task>();
    readonly Thread thread;

    public RenderThread()
    {
        thread = new Thread(() => { foreach (Task task in queue.GetConsumingEnumerable()) task.RunSynchronously(); });
        thread.IsBackground = true;
        thread.Start();
        Do(() =>
        {
            IntPtr none = IntPtr.Zero, display = eglGetPlatformDisplay(Surfaceless, none, none);
            Expect.Equal(1, eglInitialize(display, none, none));
            IntPtr context = eglCreateContext(display, none, none, new[] { 0x3098, 3, 0x30FB, 1, 0x3038 });
            Expect.Equal(1, eglMakeCurrent(display, none, none, context));
            glUseProgram(glCreateShaderProgramv(ComputeShader, 1, new[] { FillShader }));
        });
    }

    /// <summary>What Fill's shader writes, in the tensor's order.</summary>
    public static float[] Picture(int count, int frame)
    {
        var values = new float[count];
        for (int i = 0; i < count; i++) values[i] = (i * 7 + frame * 13) % 256 / 256f;
        return values;
    }

    public void Do(Action action)
    {
        var task = new Task(() => { action(); Expect.Equal(0u, glGetError()); });
        queue.Add(task);
        task.GetAwaiter().GetResult();
    }

    public void Dispose()
    {
        queue.CompleteAdding();
        thread.Join();
    }

    /// <summary>A shader storage buffer of floats.</summary>
    public sealed class Buffer
    {
        public readonly uint Name;
        readonly int pixels, channels, stored;
        readonly bool planes;

        public Buffer(int pixelCount, int channelCount, bool inPlanes)
        {
            pixels = pixelCount;
            channels = channelCount;
            planes = inPlanes;
            stored = pixels * (planes ? (channels + 3) / 4 * 4 : channels);
            glGenBuffers(1, out Name);
            glBindBufferBase(Storage, 0, Name);
            glBufferData(Storage, (IntPtr)(4 * stored), IntPtr.Zero, DynamicCopy);
        }

        public void Fill(int frame)
        {
            glBindBufferBase(Storage, 0, Name);
            glUniform4ui(0, pixels, channels, planes ? 1 : 0, frame);
            glDispatchCompute(pixels * channels, 1, 1);
        }

        /// <summary>In the tensor's order.</summary>
        public float[] Read()
        {
            float[] raw = new float[stored], values = new float[pixels * channels];
            glBindBufferBase(Storage, 0, Name);
            Marshal.Copy(glMapBufferRange(Storage, IntPtr.Zero, (IntPtr)(4 * stored), MapRead), raw, 0, stored);
            glUnmapBuffer(Storage);
            for (int i = 0; i < values.Length; i++)
            {
                int p = i / channels, c = i % channels;
                values[i] = raw[planes ? (c / 4 * pixels + p) * 4 + c % 4 : i];
            }
            return values;
        }
    }
}
