using System;
using System.Runtime.InteropServices;

namespace Redpoll
{
    /// <summary>A byte a channel. With each plane's own strides, I420 is also Android's YUV_420_888.</summary>
    public enum PixelFormat { Rgb, Bgr, Rgba, Bgra, Grey, Nv21, Nv12, I420 }

    /// <summary>The last two keep the proportions, by taking the middle or by padding both sides.</summary>
    public enum Fit { Stretch, Crop, Letterbox }

    [StructLayout(LayoutKind.Sequential)]
    public struct Box
    {
        public float Left, Top, Right, Bottom;
    }

    /// <summary>Pixels in an array or in native memory. Strides are in bytes, and 0 means no gaps.</summary>
    public struct Plane
    {
        internal readonly byte[] Pixels;
        readonly Native.Plane plane;

        public Plane(byte[] pixels, int rowStride = 0, int pixelStride = 0)
            : this(IntPtr.Zero, pixels.Length, rowStride, pixelStride)
        {
            Pixels = pixels;
        }

        public Plane(IntPtr data, int size, int rowStride = 0, int pixelStride = 0)
        {
            if (size < 0 || rowStride < 0 || pixelStride < 0) throw new ArgumentException("negative size or stride");
            Pixels = null;
            plane = new Native.Plane
            {
                Data = data, Size = (IntPtr)size, RowStride = (IntPtr)rowStride, PixelStride = (IntPtr)pixelStride,
            };
        }

        internal Native.Plane ToNative(Pin pin)
        {
            Native.Plane pinned = plane;
            if (Pixels != null) pinned.Data = pin.Address;
            return pinned;
        }
    }

    /// <summary>A camera's picture, top row first. Planes that are left out follow the one before.</summary>
    public struct Frame
    {
        public PixelFormat Format;
        public int Width, Height;
        public Plane First, Second, Third;

        /// <summary>The degrees clockwise that make it upright: a multiple of 90.</summary>
        public int Rotation;

        /// <summary>Whether YUV runs from 16 to 235, and not from 0 to 255.</summary>
        public bool VideoRange;

        public Frame(PixelFormat format, int width, int height, byte[] pixels) : this()
        {
            Format = format;
            Width = width;
            Height = height;
            First = new Plane(pixels);
        }

        internal Native.Frame ToNative(Pin first, Pin second, Pin third) => new Native.Frame
        {
            Format = (int)Format, Width = Width, Height = Height, Rotation = Rotation, VideoRange = VideoRange ? 1 : 0,
            First = First.ToNative(first), Second = Second.ToNative(second), Third = Third.ToNative(third),
        };
    }

    /// <summary>By default a frame is stretched, and normalised as the model's metadata says.</summary>
    public struct Preprocessing
    {
        public Fit Fit;

        /// <summary>For a model that takes blue first.</summary>
        public bool Bgr;

        /// <summary>The grey around a letterbox, from 0 to 255.</summary>
        public float Padding;

        /// <summary>Which picture of the input. The others stay as they are.</summary>
        public int BatchIndex;

        /// <summary>The input gets (pixel - Mean) / Deviation. Give one pair, or one for each channel.</summary>
        public float[] Mean, Deviation;

        internal Native.Preprocessing ToNative()
        {
            int count = Mean?.Length ?? 0;
            if (count > 4 || count != (Deviation?.Length ?? 0))
            {
                throw new ArgumentException("give up to four means, and as many deviations");
            }
            return new Native.Preprocessing
            {
                Fit = (int)Fit, Bgr = Bgr ? 1 : 0, Padding = Padding, BatchIndex = (IntPtr)BatchIndex,
                Count = (IntPtr)count, Mean = Spread(Mean), Deviation = Spread(Deviation),
            };
        }

        static Native.Channels Spread(float[] values) => new Native.Channels
        {
            First = At(values, 0), Second = At(values, 1), Third = At(values, 2), Fourth = At(values, 3),
        };

        static float At(float[] values, int index) => index < values?.Length ? values[index] : 0;
    }
}
