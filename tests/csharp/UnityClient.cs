using System;
using System.IO;
using System.Runtime.InteropServices;

/// <summary>Calls as an existing Unity package does: with its imports, in its order, on its two threads.</summary>
static class UnityClient
{
    const string Core = "libtensorflowlite_jni.so", Gpu = "libtensorflowlite_gpu_jni.so";
    const int Pixels = 6 * 7, InputChannels = 3, OutputChannels = 5, Float32 = 1;

    [StructLayout(LayoutKind.Sequential)]
    struct Options
    {
        public int precisionLoss, preference, priority1, priority2, priority3;
        public long flags;
        public int partitions;
        public IntPtr folder, token;
    }

    [DllImport(Gpu)] static extern Options TfLiteGpuDelegateOptionsV2Default();
    [DllImport(Gpu)] static extern IntPtr TfLiteGpuDelegateV2Create(ref Options options);
    [DllImport(Gpu)] static extern void TfLiteGpuDelegateV2Delete(IntPtr gpu);
    [DllImport(Gpu)] static extern int TfLiteGpuDelegateV2BindInputBuffer(IntPtr gpu, int index, uint buffer);
    [DllImport(Gpu)] static extern int TfLiteGpuDelegateV2BindOutputBuffer(IntPtr gpu, int index, uint buffer);
    [DllImport(Gpu)] static extern int TfLiteGpuDelegateBindBufferToTensor(IntPtr gpu, uint buffer, int index);
    [DllImport(Gpu)] static extern int TfLiteGpuDelegateBindGlBufferToTensor(
        IntPtr gpu, uint buffer, int index, int type, int layout);
    [DllImport(Core)] static extern IntPtr TfLiteModelCreate(IntPtr data, int size);
    [DllImport(Core)] static extern void TfLiteModelDelete(IntPtr model);
    [DllImport(Core)] static extern IntPtr TfLiteInterpreterOptionsCreate();
    [DllImport(Core)] static extern void TfLiteInterpreterOptionsDelete(IntPtr options);
    [DllImport(Core)] static extern IntPtr TfLiteInterpreterCreate(IntPtr model, IntPtr options);
    [DllImport(Core)] static extern void TfLiteInterpreterDelete(IntPtr interpreter);
    [DllImport(Core)] static extern IntPtr TfLiteInterpreterGetInputTensor(IntPtr interpreter, int index);
    [DllImport(Core)] static extern int TfLiteInterpreterGetInputTensorIndex(IntPtr interpreter, int index);
    [DllImport(Core)] static extern int TfLiteInterpreterGetOutputTensorIndex(IntPtr interpreter, int index);
    [DllImport(Core)] static extern int TfLiteTensorDim(IntPtr tensor, int axis);
    [DllImport(Core)] static extern void TfLiteSetAllowBufferHandleOutput(IntPtr interpreter, bool allow);
    [DllImport(Core)] static extern int TfLiteInterpreterModifyGraphWithDelegate(IntPtr interpreter, IntPtr gpu);
    [DllImport(Core)] static extern int TfLiteInterpreterInvoke(IntPtr interpreter);
    [DllImport(Core)] static extern IntPtr redpoll_tflite_runner(IntPtr interpreter);
    [DllImport(Core)] static extern int redpoll_runner_counters(IntPtr runner, out Redpoll.Counters counters);

    public static void BindsByPosition()
    {
        Run(false, (gpu, buffer, _) => TfLiteGpuDelegateV2BindInputBuffer(gpu, 0, buffer),
            (gpu, buffer, _) => TfLiteGpuDelegateV2BindOutputBuffer(gpu, 0, buffer));
    }

    public static void BindsByTensor() =>
        Run(false, TfLiteGpuDelegateBindBufferToTensor, TfLiteGpuDelegateBindBufferToTensor);

    public static void BindsInBothLayouts()
    {
        foreach (int layout in new[] { 0, 1 })
        {
            Func<IntPtr, uint, int, int> bind =
                (gpu, buffer, index) => TfLiteGpuDelegateBindGlBufferToTensor(gpu, buffer, index, Float32, layout);
            Run(layout == 1, bind, bind);
        }
    }

    static void Run(bool planes, Func<IntPtr, uint, int, int> bindInput, Func<IntPtr, uint, int, int> bindOutput)
    {
        byte[] content = File.ReadAllBytes("odd_channels.tflite");
        GCHandle pinned = GCHandle.Alloc(content, GCHandleType.Pinned);
        using (var render = new RenderThread())
        {
            Options chosen = TfLiteGpuDelegateOptionsV2Default();
            chosen.precisionLoss = 1;
            chosen.preference = 1;
            chosen.priority1 = 2;
            IntPtr gpu = TfLiteGpuDelegateV2Create(ref chosen);
            IntPtr options = TfLiteInterpreterOptionsCreate();
            IntPtr model = TfLiteModelCreate(pinned.AddrOfPinnedObject(), content.Length);
            IntPtr interpreter = TfLiteInterpreterCreate(model, options);
            Expect.Equal(InputChannels, TfLiteTensorDim(TfLiteInterpreterGetInputTensor(interpreter, 0), 3));

            RenderThread.Buffer input = null, output = null;
            render.Do(() => input = new RenderThread.Buffer(Pixels, InputChannels, planes));
            Expect.Equal(0, bindInput(gpu, input.Name, TfLiteInterpreterGetInputTensorIndex(interpreter, 0)));
            render.Do(() => output = new RenderThread.Buffer(Pixels, OutputChannels, planes));
            TfLiteSetAllowBufferHandleOutput(interpreter, true);
            Expect.Equal(0, bindOutput(gpu, output.Name, TfLiteInterpreterGetOutputTensorIndex(interpreter, 0)));

            render.Do(() => Expect.Equal(0, TfLiteInterpreterModifyGraphWithDelegate(interpreter, gpu)));
            for (int frame = 0; frame < 3; frame++)
            {
                render.Do(() =>
                {
                    input.Fill(frame);
                    Expect.Equal(0, TfLiteInterpreterInvoke(interpreter));
                    // The client allows halves, whose last place is a thousandth.
                    Expect.Close(PackageTests.OnCpu(frame), output.Read(), 2e-3f);
                });
            }
            Redpoll.Counters counters;
            Expect.Equal(0, redpoll_runner_counters(redpoll_tflite_runner(interpreter), out counters));
            Expect.Equal(true, counters.Dispatches > 0);
            Expect.Equal(0ul, counters.BytesToDevice + counters.BytesToHost);

            TfLiteInterpreterDelete(interpreter);
            TfLiteModelDelete(model);
            TfLiteInterpreterOptionsDelete(options);
            TfLiteGpuDelegateV2Delete(gpu);
        }
        pinned.Free();
    }
}
