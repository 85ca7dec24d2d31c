using System;
using System.Runtime.InteropServices;

namespace Redpoll
{
    /// <summary>A failure to load, allocate, copy or run. The message names the cause.</summary>
    public sealed class RedpollException : Exception
    {
        internal RedpollException(string message) : base(message) { }
    }

    /// <summary>Turns what the library reports into exceptions.</summary>
    internal static class Errors
    {
        const int Cancelled = 8;

        // IL2CPP knows the attribute by its name, so Unity's own assemblies aren't needed.
        [AttributeUsage(AttributeTargets.Method)]
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) { }
        }

        static readonly Native.Reporter Callback = Keep;
        internal static readonly IntPtr Reporter = Marshal.GetFunctionPointerForDelegate(Callback);

        [ThreadStatic] static string pending;

        // The library passes the finished text as the format.
        [MonoPInvokeCallback(typeof(Native.Reporter))]
        static void Keep(IntPtr userData, IntPtr format, IntPtr arguments)
        {
            pending = (pending == null ? "" : pending + "\n") + Native.Decode(format).Replace("%%", "%");
        }

        /// <summary>For a TfLiteStatus.</summary>
        internal static void Check(int status)
        {
            string message = pending ?? "the call failed; standard error has the cause";
            pending = null;
            if (status == Cancelled) throw new OperationCanceledException(message);
            if (status != 0) throw new RedpollException(message);
        }

        internal static IntPtr Check(IntPtr made)
        {
            Check(made == IntPtr.Zero ? 1 : 0);
            return made;
        }

        /// <summary>For a redpoll_status.</summary>
        internal static void CheckEngine(int status)
        {
            if (status != 0) throw new RedpollException(Native.Decode(Native.redpoll_last_error()));
        }
    }
}
