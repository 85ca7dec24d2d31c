// Draws a square and asks the demo model what it is:
//   mcs examples/Classify.cs bindings/csharp/Runtime/*.cs -out:classify.exe
//   LD_LIBRARY_PATH=build/release/lib mono classify.exe examples/shapes/shapes.tflite
using System;
using System.Linq;
using Redpoll;

static class Classify
{
    static void Main(string[] arguments)
    {
        var pixels = new byte[64 * 64];
        for (int i = 0; i < pixels.Length; i++)
        {
            pixels[i] = (byte)(Math.Max(Math.Abs(i % 64 - 32), Math.Abs(i / 64 - 32)) < 18 ? 228 : 28);
        }

        using (var interpreter = new Interpreter(arguments[0]))
        using (var gpu = new GpuDelegate(InferencePriority.MinLatency))
        {
            interpreter.Apply(gpu);
            interpreter.Inputs[0].WriteFrame(new Frame(PixelFormat.Grey, 64, 64, pixels));
            interpreter.Invoke();
            var scores = new sbyte[interpreter.Outputs[0].ByteSize];
            interpreter.Outputs[0].Read(scores);
            Console.WriteLine(interpreter.GetLabels(0)[Array.IndexOf(scores, scores.Max())]);
        }
    }
}
