using System;

namespace Redpoll
{
    /// <summary>What matters on the GPU. Unless precision comes first, floats are stored as halves.</summary>
    public enum InferencePriority { MaxPrecision = 1, MinLatency = 2, MinMemoryUsage = 3 }

    /// <summary>Dense and row-major, or in planes of four channels.</summary>
    public enum BufferLayout { Bhwc, Dhwc4 }

    /// <summary>Carries the GPU's options and an application's GL buffers to <see cref="Interpreter.Apply"/>.</summary>
    public sealed class GpuDelegate : IDisposable
    {
        const long KeepShaders = 8;
        readonly GpuHandle handle;

        /// <param name="priorities">Up to three, the most important first. By default that is precision.</param>
        public GpuDelegate(params InferencePriority[] priorities) : this(priorities, false) { }

        /// <param name="priorities">As above.</param>
        /// <param name="sustainedSpeed">Starts more slowly, to run faster.</param>
        /// <param name="cacheFolder">Keeps compiled shaders between starts.</param>
        public GpuDelegate(InferencePriority[] priorities, bool sustainedSpeed, string cacheFolder = null)
        {
            int[] order = { (int)InferencePriority.MaxPrecision, 0, 0 };
            for (int i = 0; i < priorities?.Length; i++)
            {
                bool known = Enum.IsDefined(typeof(InferencePriority), priorities[i]);
                if (!known || Array.IndexOf(priorities, priorities[i]) != i)
                {
                    throw new ArgumentException($"priority {priorities[i]} is {(known ? "repeated" : "unknown")}");
                }
                order[i] = (int)priorities[i];
            }
            using (var folder = new Pin(Native.Encode(cacheFolder ?? "")))
            {
                var options = new Native.GpuOptions
                {
                    PrecisionLoss = -1, Preference = sustainedSpeed ? 1 : 0, Flags = KeepShaders,
                    Priority1 = order[0], Priority2 = order[1], Priority3 = order[2], CacheFolder = folder.Address,
                };
                handle = Native.TfLiteGpuDelegateV2Create(ref options);
            }
        }

        internal GpuHandle Handle => handle.IsClosed ? throw new ObjectDisposedException(nameof(GpuDelegate)) : handle;

        /// <summary>
        /// Makes runs read an input from a GL shader storage buffer, or write an output to one; buffer 0 unbinds. It
        /// needs no context, may come before or after Apply, and is cheap enough for each frame. The model then runs in
        /// the caller's context, which must be current for Apply and for each Invoke.
        /// </summary>
        public void Bind(
            Tensor tensor, uint buffer, DataType type = DataType.Float32, BufferLayout layout = BufferLayout.Bhwc)
        {
            if (tensor == null) throw new ArgumentNullException(nameof(tensor));
            if (Native.TfLiteGpuDelegateBindGlBufferToTensor(Handle, buffer, tensor.Index, type, layout) == 0) return;
            throw new ArgumentException(
                $"\"{tensor.Name}\" can't be bound as {type} in {layout}; it must be a tensor of the interpreter that "
                + "the delegate serves, and the buffer Float32 or Float16");
        }

        /// <summary>Interpreters that it was applied to stay on the GPU.</summary>
        public void Dispose() => handle.Dispose();
    }
}
