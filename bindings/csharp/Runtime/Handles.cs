using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Redpoll
{
    /// <summary>An interpreter, with the copy of the model's bytes that it borrows.</summary>
    internal sealed class InterpreterHandle : SafeHandle
    {
        readonly IntPtr bytes;

        internal InterpreterHandle(string path, byte[] content, IDictionary<string, string> settings)
            : base(IntPtr.Zero, true)
        {
            IntPtr options = Native.TfLiteInterpreterOptionsCreate(), model = IntPtr.Zero;
            try
            {
                Native.TfLiteInterpreterOptionsSetErrorReporter(options, Errors.Reporter, IntPtr.Zero);
                Native.TfLiteInterpreterOptionsEnableCancellation(options, 1);
                foreach (KeyValuePair<string, string> setting in settings ?? new Dictionary<string, string>())
                {
                    byte[] name = Native.Encode(setting.Key), value = Native.Encode(setting.Value);
                    Errors.Check(Native.redpoll_tflite_options_set(options, name, value));
                }
                if (content != null)
                {
                    bytes = Marshal.AllocHGlobal(content.Length + 1);
                    Marshal.Copy(content, 0, bytes, content.Length);
                }
                byte[] file = content == null ? Native.Encode(path) : null;
                model = Errors.Check(Native.redpoll_tflite_load(file, bytes, (IntPtr)(content?.Length ?? 0), options));
                SetHandle(Errors.Check(Native.TfLiteInterpreterCreate(model, options)));
            }
            finally
            {
                Native.TfLiteModelDelete(model);
                Native.TfLiteInterpreterOptionsDelete(options);
                if (IsInvalid) Marshal.FreeHGlobal(bytes);
            }
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.TfLiteInterpreterDelete(handle);
            Marshal.FreeHGlobal(bytes);
            return true;
        }
    }

    internal sealed class GpuHandle : SafeHandle
    {
        public GpuHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.TfLiteGpuDelegateV2Delete(handle);
            return true;
        }
    }

    /// <summary>Keeps an interpreter alive while pointers into it are in use, or throws if it is disposed.</summary>
    internal struct Lease : IDisposable
    {
        readonly InterpreterHandle handle;

        internal Lease(InterpreterHandle interpreter)
        {
            if (interpreter.IsClosed) throw new ObjectDisposedException(nameof(Interpreter));
            bool added = false;
            interpreter.DangerousAddRef(ref added);
            handle = interpreter;
        }

        public void Dispose() => handle.DangerousRelease();
    }

    /// <summary>Keeps an array in place.</summary>
    internal struct Pin : IDisposable
    {
        GCHandle handle;

        internal Pin(Array array)
        {
            handle = GCHandle.Alloc(array, GCHandleType.Pinned);
        }

        internal IntPtr Address => handle.AddrOfPinnedObject();

        public void Dispose() => handle.Free();
    }
}
