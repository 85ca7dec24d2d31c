using System;
using System.Runtime.InteropServices;

namespace Redpoll
{
    public enum DataType
    {
        None, Float32, Int32, UInt8, Int64, String, Bool, Int16, Complex64, Int8, Float16, Float64, Complex128, UInt64,
        Resource, Variant, UInt32, UInt16, Int4, BFloat16,
    }

    /// <summary>real = Scale * (stored - ZeroPoint). Both are 0 unless one pair serves the whole tensor.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Quantization
    {
        public float Scale;
        public int ZeroPoint;
    }

    /// <summary>An input or an output. It belongs to its interpreter, and follows every change of shape.</summary>
    public sealed class Tensor
    {
        readonly InterpreterHandle interpreter;
        readonly IntPtr tensor;

        internal Tensor(InterpreterHandle owner, IntPtr pointer)
        {
            interpreter = owner;
            tensor = pointer;
            Name = Native.Decode(Native.TfLiteTensorName(tensor));
            Index = Native.redpoll_tflite_tensor_index(tensor);
            Quantization = Native.TfLiteTensorQuantizationParams(tensor);
        }

        public string Name { get; }

        /// <summary>In the model's file.</summary>
        public int Index { get; }

        public Quantization Quantization { get; }

        public DataType Type
        {
            get { using (new Lease(interpreter)) return Native.TfLiteTensorType(tensor); }
        }

        public long ByteSize
        {
            get { using (new Lease(interpreter)) return (long)Native.TfLiteTensorByteSize(tensor); }
        }

        public int[] GetShape()
        {
            using (new Lease(interpreter))
            {
                var shape = new int[Native.TfLiteTensorNumDims(tensor)];
                for (int axis = 0; axis < shape.Length; axis++) shape[axis] = Native.TfLiteTensorDim(tensor, axis);
                return shape;
            }
        }

        /// <summary>Gives an input a new shape, which drops its contents.</summary>
        public void Resize(params int[] shape)
        {
            using (new Lease(interpreter))
            {
                Errors.Check(Native.redpoll_tflite_resize(interpreter, tensor, shape, shape.Length, 0));
            }
        }

        /// <summary>Copies from an array of any rank, of the tensor's type or of bytes, and of its size.</summary>
        public void Write(Array values)
        {
            long size = SizeOf(values);
            using (var pin = new Pin(values)) Write(pin.Address, size);
        }

        /// <summary>For a NativeArray's memory and the like.</summary>
        public void Write(IntPtr data, long bytes)
        {
            using (Allocated()) Errors.Check(Native.TfLiteTensorCopyFromBuffer(tensor, data, (IntPtr)bytes));
        }

        /// <summary>Copies into such an array. An output that is bound to a GL buffer needs its context.</summary>
        public void Read(Array values)
        {
            long size = SizeOf(values);
            using (var pin = new Pin(values)) Read(pin.Address, size);
        }

        public void Read(IntPtr data, long bytes)
        {
            using (Allocated()) Errors.Check(Native.TfLiteTensorCopyToBuffer(tensor, data, (IntPtr)bytes));
        }

        /// <summary>Turns, resizes, normalises and quantises a frame into an input.</summary>
        /// <returns>Where the upright frame lies, in shares of the input's width and height.</returns>
        public Box WriteFrame(Frame frame, Preprocessing preprocessing = default(Preprocessing))
        {
            Native.Preprocessing steps = preprocessing.ToNative();
            using (Allocated())
            using (var first = new Pin(frame.First.Pixels))
            using (var second = new Pin(frame.Second.Pixels))
            using (var third = new Pin(frame.Third.Pixels))
            {
                Native.Frame pinned = frame.ToNative(first, second, third);
                Box box;
                Errors.Check(Native.redpoll_tflite_write_frame(interpreter, tensor, ref pinned, ref steps, out box));
                return box;
            }
        }

        Lease Allocated()
        {
            using (new Lease(interpreter)) Errors.Check(Native.TfLiteInterpreterAllocateTensors(interpreter));
            return new Lease(interpreter);
        }

        long SizeOf(Array values)
        {
            if (values == null) throw new ArgumentNullException(nameof(values));
            Type element = values.GetType().GetElementType();
            if (element == typeof(byte) || element == ElementOf(Type)) return Buffer.ByteLength(values);
            throw new ArgumentException($"tensor \"{Name}\" is {Type}, which an array of {element.Name} doesn't hold");
        }

        static Type ElementOf(DataType type)
        {
            switch (type)
            {
                case DataType.Float32: return typeof(float);
                case DataType.Float64: return typeof(double);
                case DataType.Int8: return typeof(sbyte);
                case DataType.Int16: return typeof(short);
                case DataType.Int32: return typeof(int);
                case DataType.Int64: return typeof(long);
                case DataType.UInt16: case DataType.Float16: case DataType.BFloat16: return typeof(ushort);
                case DataType.UInt32: return typeof(uint);
                case DataType.UInt64: return typeof(ulong);
                default: return typeof(byte);
            }
        }
    }
}
