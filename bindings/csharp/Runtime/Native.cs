using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Redpoll
{
    /// <summary>The C functions. Text goes as UTF-8 bytes and a bool as a byte, so that nothing is converted.</summary>
    internal static class Native
    {
        // These two names serve on Android and on the desktop. The engine's own functions are found through the first.
        const string Core = "tensorflowlite_jni";
        const string Gpu = "tensorflowlite_gpu_jni";

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        internal delegate void Reporter(IntPtr userData, IntPtr format, IntPtr arguments);

        [StructLayout(LayoutKind.Sequential)]
        internal struct Bytes
        {
            public IntPtr Data, Size;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct GpuOptions
        {
            public int PrecisionLoss, Preference, Priority1, Priority2, Priority3;
            public long Flags;
            public int Partitions;
            public IntPtr CacheFolder, Token;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Plane
        {
            public IntPtr Data, Size, RowStride, PixelStride;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Frame
        {
            public int Format, Width, Height, Rotation, VideoRange;
            public Plane First, Second, Third;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Preprocessing
        {
            public int Fit, Bgr;
            public float Padding;
            public IntPtr BatchIndex, Count;
            public Channels Mean, Deviation;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Channels
        {
            public float First, Second, Third, Fourth;
        }

        internal static byte[] Encode(string text)
        {
            if (text == null) throw new ArgumentNullException(nameof(text), "a name, a value or a path is null");
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("a name, value or path holds a null character");
            return Encoding.UTF8.GetBytes(text + '\0');
        }

        internal static string Decode(IntPtr text)
        {
            int size = 0;
            while (Marshal.ReadByte(text, size) != 0) size++;
            return Decode(text, size);
        }

        internal static string Decode(IntPtr text, int size)
        {
            var bytes = new byte[size];
            if (size > 0) Marshal.Copy(text, bytes, 0, size);
            return Encoding.UTF8.GetString(bytes);
        }

        [DllImport(Core)] internal static extern IntPtr TfLiteInterpreterOptionsCreate();
        [DllImport(Core)] internal static extern void TfLiteInterpreterOptionsDelete(IntPtr options);
        [DllImport(Core)] internal static extern void TfLiteInterpreterOptionsSetErrorReporter(
            IntPtr options, IntPtr reporter, IntPtr userData);
        [DllImport(Core)] internal static extern int TfLiteInterpreterOptionsEnableCancellation(
            IntPtr options, byte enable);
        [DllImport(Core)] internal static extern int redpoll_tflite_options_set(
            IntPtr options, byte[] name, byte[] value);
        [DllImport(Core)] internal static extern IntPtr redpoll_tflite_load(
            byte[] path, IntPtr data, IntPtr size, IntPtr options);
        [DllImport(Core)] internal static extern void TfLiteModelDelete(IntPtr model);
        [DllImport(Core)] internal static extern IntPtr TfLiteInterpreterCreate(IntPtr model, IntPtr options);
        [DllImport(Core)] internal static extern void TfLiteInterpreterDelete(IntPtr interpreter);
        [DllImport(Core)] internal static extern int TfLiteInterpreterGetInputTensorCount(
            InterpreterHandle interpreter);
        [DllImport(Core)] internal static extern int TfLiteInterpreterGetOutputTensorCount(
            InterpreterHandle interpreter);
        [DllImport(Core)] internal static extern IntPtr TfLiteInterpreterGetInputTensor(
            InterpreterHandle interpreter, int position);
        [DllImport(Core)] internal static extern IntPtr TfLiteInterpreterGetOutputTensor(
            InterpreterHandle interpreter, int position);
        [DllImport(Core)] internal static extern int TfLiteInterpreterAllocateTensors(InterpreterHandle interpreter);
        [DllImport(Core)] internal static extern int TfLiteInterpreterInvoke(InterpreterHandle interpreter);
        [DllImport(Core)] internal static extern int TfLiteInterpreterCancel(InterpreterHandle interpreter);
        [DllImport(Core)] internal static extern int TfLiteInterpreterResetVariableTensors(
            InterpreterHandle interpreter);
        [DllImport(Core)] internal static extern int TfLiteInterpreterModifyGraphWithDelegate(
            InterpreterHandle interpreter, GpuHandle gpu);
        [DllImport(Core)] internal static extern void TfLiteSetAllowBufferHandleOutput(
            InterpreterHandle interpreter, byte allow);
        [DllImport(Core)] internal static extern int redpoll_tflite_set_option(
            InterpreterHandle interpreter, byte[] name, byte[] value);
        [DllImport(Core)] internal static extern int redpoll_tflite_resize(
            InterpreterHandle interpreter, IntPtr input, int[] dims, int rank, byte strict);
        [DllImport(Core)] internal static extern int redpoll_tflite_write_frame(
            InterpreterHandle interpreter, IntPtr input, ref Frame frame, ref Preprocessing steps, out Box box);
        [DllImport(Core)] internal static extern IntPtr redpoll_tflite_runner(InterpreterHandle interpreter);
        [DllImport(Core)] internal static extern IntPtr redpoll_tflite_model(InterpreterHandle interpreter);
        [DllImport(Core)] internal static extern int redpoll_tflite_tensor_index(IntPtr tensor);
        [DllImport(Core)] internal static extern DataType TfLiteTensorType(IntPtr tensor);
        [DllImport(Core)] internal static extern IntPtr TfLiteTensorName(IntPtr tensor);
        [DllImport(Core)] internal static extern int TfLiteTensorNumDims(IntPtr tensor);
        [DllImport(Core)] internal static extern int TfLiteTensorDim(IntPtr tensor, int axis);
        [DllImport(Core)] internal static extern IntPtr TfLiteTensorByteSize(IntPtr tensor);
        [DllImport(Core)] internal static extern Quantization TfLiteTensorQuantizationParams(IntPtr tensor);
        [DllImport(Core)] internal static extern int TfLiteTensorCopyFromBuffer(
            IntPtr tensor, IntPtr data, IntPtr size);
        [DllImport(Core)] internal static extern int TfLiteTensorCopyToBuffer(IntPtr tensor, IntPtr data, IntPtr size);
        [DllImport(Core)] internal static extern IntPtr redpoll_last_error();
        [DllImport(Core)] internal static extern int redpoll_runner_option(
            IntPtr runner, byte[] name, out IntPtr value);
        [DllImport(Core)] internal static extern int redpoll_runner_counters(IntPtr runner, out Counters counters);
        [DllImport(Core)] internal static extern int redpoll_model_output_labels(
            IntPtr model, IntPtr position, out Bytes labels);
        [DllImport(Core)] internal static extern int redpoll_model_input_normalization(
            IntPtr model, IntPtr position, IntPtr channels, [Out] float[] mean, [Out] float[] deviation, out int found);

        [DllImport(Gpu)] internal static extern GpuHandle TfLiteGpuDelegateV2Create(ref GpuOptions options);
        [DllImport(Gpu)] internal static extern void TfLiteGpuDelegateV2Delete(IntPtr gpu);
        [DllImport(Gpu)] internal static extern int TfLiteGpuDelegateBindGlBufferToTensor(
            GpuHandle gpu, uint buffer, int tensorIndex, DataType type, BufferLayout layout);
    }
}
