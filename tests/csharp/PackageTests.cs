using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;
using Redpoll;

static class PackageTests
{
    internal static float[] OnCpu(int frame)
    {
        using (var interpreter = new Interpreter("odd_channels.tflite"))
        {
            return Run(interpreter, RenderThread.Picture(6 * 7 * 3, frame));
        }
    }

    static float[] Run(Interpreter interpreter, Array input)
    {
        if (input != null) interpreter.Inputs[0].Write(input);
        interpreter.Invoke();
        var output = new float[interpreter.Outputs[0].ByteSize / sizeof(float)];
        interpreter.Outputs[0].Read(output);
        return output;
    }

    public static void RunsAndResizes()
    {
        using (var interpreter = new Interpreter(File.ReadAllBytes("affine.tflite")))
        {
            GC.Collect();
            Expect.Close(new float[] { 2, 4, 6, 8 }, Run(interpreter, new float[] { 0, 1, 2, 3 }));
            interpreter.Inputs[0].Resize(2, 1);
            Expect.Close(new float[] { 4, 6 }, Run(interpreter, new float[,] { { 1 }, { 2 } }));
            Expect.Equal("y", interpreter.Outputs[0].Name);
            Expect.Equal("2,1", string.Join(",", interpreter.Outputs[0].GetShape()));
        }
    }

    public static void NamesTheCauseOfBadCalls()
    {
        Expect.Throws<RedpollException>("100%.tflite", () => new Interpreter("100%.tflite"));
        Expect.Throws<RedpollException>("can't be loaded", () => new Interpreter(new byte[0]));
        Expect.Throws<ArgumentException>(
            "is repeated", () => new GpuDelegate(InferencePriority.MinLatency, InferencePriority.MinLatency));
        var interpreter = new Interpreter("affine.tflite");
        Tensor input = interpreter.Inputs[0];
        Expect.Throws<RedpollException>("16 bytes, but the buffer has 12", () => input.Write(new float[3]));
        Expect.Throws<ArgumentException>("Float32", () => input.Write(new int[4]));
        Expect.Throws<RedpollException>("only an input", () => interpreter.Outputs[0].Resize(4));
        var gpu = new GpuDelegate();
        gpu.Bind(input, 7);
        Expect.Throws<RedpollException>("no current GL context", () => interpreter.Apply(gpu));
        gpu.Dispose();
        Expect.Throws<ObjectDisposedException>("GpuDelegate", () => interpreter.Apply(gpu));
        interpreter.Dispose();
        interpreter.Dispose();
        Expect.Throws<ObjectDisposedException>("Interpreter", interpreter.Invoke);
        Expect.Throws<ObjectDisposedException>("Interpreter", () => input.Read(new float[4]));
    }

    public static void FollowsPriorities()
    {
        using (var interpreter = new Interpreter("affine.tflite"))
        using (var gpu = new GpuDelegate(InferencePriority.MinMemoryUsage, InferencePriority.MinLatency))
        {
            interpreter.Apply(gpu);
            Expect.Equal("gles", interpreter.GetOption("backend"));
            Expect.Equal("min_memory_usage,min_latency,max_precision", interpreter.GetOption("priorities"));
            Expect.Close(new float[] { 2, 4, 6, 8 }, Run(interpreter, new float[] { 0, 1, 2, 3 }));
        }
    }

    public static void BindsBuffers()
    {
        using (var render = new RenderThread())
        using (var interpreter = new Interpreter("odd_channels.tflite"))
        using (var gpu = new GpuDelegate())
        {
            render.Do(() =>
            {
                var input = new RenderThread.Buffer(42, 3, false);
                var output = new RenderThread.Buffer(42, 5, true);
                gpu.Bind(interpreter.Inputs[0], input.Name);
                gpu.Bind(interpreter.Outputs[0], output.Name, layout: BufferLayout.Dhwc4);
                interpreter.Apply(gpu);
                input.Fill(1);
                Expect.Close(OnCpu(1), Run(interpreter, null));
                Expect.Close(OnCpu(1), output.Read());
            });
            Expect.Equal(0ul, interpreter.Counters.BytesToDevice);
        }
    }

    public static void StopsAtADeadlineOrOnRequest()
    {
        var options = new Dictionary<string, string> { ["deadline_ms"] = "200" };
        using (var interpreter = new Interpreter("loop.tflite", options))
        {
            interpreter.Inputs[0].Write(new[] { 1 });
            Expect.Throws<RedpollException>("deadline of 200 ms", interpreter.Invoke);
            interpreter.SetOption("deadline_ms", "0");
            var ended = new ManualResetEvent(false);
            var other = new Thread(() => { while (!ended.WaitOne(10)) interpreter.Cancel(); });
            other.Start();
            Expect.Throws<OperationCanceledException>("cancel", interpreter.Invoke);
            ended.Set();
            other.Join();
        }
    }

    public static void WritesFrames()
    {
        using (var interpreter = new Interpreter("picture.tflite"))
        {
            var frame = new Frame(PixelFormat.Bgr, 2, 2, Enumerable.Range(0, 12).Select(i => (byte)i).ToArray());
            frame.Rotation = 180;
            var steps = new Preprocessing { Mean = new[] { 1f, 0, 0 }, Deviation = new[] { 1, 1, 0.5f } };
            Expect.Equal(1f, interpreter.Inputs[0].WriteFrame(frame, steps).Bottom);
            Expect.Close(new float[] { 10, 10, 18, 7, 7, 12, 4, 4, 6, 1, 1, 0 }, Run(interpreter, null));
            frame.Height = 3;
            Expect.Throws<RedpollException>("12 bytes", () => interpreter.Inputs[0].WriteFrame(frame));
        }
    }

    public static void ReadsMetadata()
    {
        float[] mean, deviation;
        using (Interpreter shapes = new Interpreter("shapes.tflite"), bare = new Interpreter("picture.tflite"))
        {
            Expect.Equal("8 star", shapes.GetLabels(0).Length + " " + shapes.GetLabels(0)[3]);
            Expect.Equal(true, shapes.TryGetNormalization(0, 3, out mean, out deviation));
            Expect.Close(new[] { 127.5f, 127.5f, 127.5f }, deviation);
            Expect.Equal(true, shapes.Inputs[0].Quantization.Scale > 0);
            Expect.Equal(0, bare.GetLabels(0).Length);
            Expect.Equal(false, bare.TryGetNormalization(0, 3, out mean, out deviation));
        }
    }

    public static void ImportsOnlyWhatExistsAndNeedsNoConversion()
    {
        Type native = typeof(Interpreter).Assembly.GetType("Redpoll.Native");
        Marshal.PrelinkAll(native);
        MethodInfo[] imports = native.GetMethods(BindingFlags.NonPublic | BindingFlags.Static)
            .Where(method => method.Attributes.HasFlag(MethodAttributes.PinvokeImpl)).ToArray();
        Expect.Equal(true, imports.Length > 40);
        foreach (MethodInfo import in imports)
        {
            var types = import.GetParameters().Select(parameter => parameter.ParameterType).Append(import.ReturnType);
            Expect.Equal($"{import.Name} True", $"{import.Name} {types.All(IsPlain)}");
        }
    }

    static bool IsPlain(Type type)
    {
        if (type.HasElementType) return IsPlain(type.GetElementType());
        if (type.IsPrimitive || type.IsEnum) return type != typeof(bool) && type != typeof(char);
        return type.IsSubclassOf(typeof(SafeHandle))
            || (type.IsValueType && type.GetFields().All(field => IsPlain(field.FieldType)));
    }
}
