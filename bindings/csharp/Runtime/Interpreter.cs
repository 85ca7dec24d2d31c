using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Redpoll
{
    /// <summary>What the GPU has done since the options last changed.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Counters
    {
        public ulong Submissions, Dispatches, BytesToDevice, BytesToHost;
        public ulong PipelinesCompiled, PipelinesFromCache, DeviceBytes;
    }

    /// <summary>Runs a model. It serves one thread at a time, whichever thread that is.</summary>
    public sealed class Interpreter : IDisposable
    {
        readonly InterpreterHandle handle;

        /// <param name="model">A .tflite file or a frozen GraphDef. It is copied.</param>
        /// <param name="options">Redpoll's own, such as "threads", "deadline_ms" or "input_names".</param>
        public Interpreter(byte[] model, IDictionary<string, string> options = null)
            : this(new InterpreterHandle(null, model ?? throw new ArgumentNullException(nameof(model)), options)) { }

        public Interpreter(string path, IDictionary<string, string> options = null)
            : this(new InterpreterHandle(path, null, options)) { }

        Interpreter(InterpreterHandle made)
        {
            handle = made;
            Inputs = List(Native.TfLiteInterpreterGetInputTensorCount(handle), Native.TfLiteInterpreterGetInputTensor);
            Outputs = List(
                Native.TfLiteInterpreterGetOutputTensorCount(handle), Native.TfLiteInterpreterGetOutputTensor);
            // An output that is bound to a GL buffer is fetched only if it is read.
            Native.TfLiteSetAllowBufferHandleOutput(handle, 1);
        }

        public IReadOnlyList<Tensor> Inputs { get; }

        public IReadOnlyList<Tensor> Outputs { get; }

        public Counters Counters
        {
            get
            {
                using (new Lease(handle))
                {
                    IntPtr runner = Native.redpoll_tflite_runner(handle);
                    Counters counters;
                    Errors.CheckEngine(Native.redpoll_runner_counters(runner, out counters));
                    return counters;
                }
            }
        }

        /// <summary>Brings the outputs' shapes up to date after a resize. Writing and running do that too.</summary>
        public void AllocateTensors()
        {
            using (new Lease(handle)) Errors.Check(Native.TfLiteInterpreterAllocateTensors(handle));
        }

        public void Invoke()
        {
            AllocateTensors();
            Errors.Check(Native.TfLiteInterpreterInvoke(handle));
        }

        /// <summary>From any thread. The run in progress, if any, throws OperationCanceledException.</summary>
        public void Cancel()
        {
            using (new Lease(handle)) Errors.Check(Native.TfLiteInterpreterCancel(handle));
        }

        /// <summary>Clears the state of recurrent operators.</summary>
        public void ResetState()
        {
            using (new Lease(handle)) Errors.Check(Native.TfLiteInterpreterResetVariableTensors(handle));
        }

        /// <summary>Moves the model to the GPU, at any time. After a failure all works as before.</summary>
        public void Apply(GpuDelegate gpu)
        {
            if (gpu == null) throw new ArgumentNullException(nameof(gpu));
            using (new Lease(handle)) Errors.Check(Native.TfLiteInterpreterModifyGraphWithDelegate(handle, gpu.Handle));
        }

        public void SetOption(string name, string value)
        {
            using (new Lease(handle))
            {
                Errors.Check(Native.redpoll_tflite_set_option(handle, Native.Encode(name), Native.Encode(value)));
            }
        }

        /// <summary>An option as it was resolved: "backend" is the one in use, for example.</summary>
        public string GetOption(string name)
        {
            using (new Lease(handle))
            {
                IntPtr runner = Native.redpoll_tflite_runner(handle), value;
                Errors.CheckEngine(Native.redpoll_runner_option(runner, Native.Encode(name), out value));
                return Native.Decode(value);
            }
        }

        /// <summary>The labels that are packed with the model for this output; empty if there are none.</summary>
        public string[] GetLabels(int output)
        {
            using (new Lease(handle))
            {
                IntPtr model = Native.redpoll_tflite_model(handle);
                Native.Bytes file;
                Errors.CheckEngine(Native.redpoll_model_output_labels(model, (IntPtr)output, out file));
                string text = Native.Decode(file.Data, (int)file.Size).TrimStart('\uFEFF').TrimEnd();
                return text.Length == 0 ? new string[0] : text.Replace("\r\n", "\n").Split('\n');
            }
        }

        /// <summary>Whether the metadata says that an input expects (x - mean) / deviation, for each channel.</summary>
        public bool TryGetNormalization(int input, int channels, out float[] mean, out float[] deviation)
        {
            if (channels < 1) throw new ArgumentOutOfRangeException(nameof(channels));
            mean = new float[channels];
            deviation = new float[channels];
            using (new Lease(handle))
            {
                int found;
                Errors.CheckEngine(Native.redpoll_model_input_normalization(
                    Native.redpoll_tflite_model(handle), (IntPtr)input, (IntPtr)channels, mean, deviation, out found));
                return found != 0;
            }
        }

        /// <summary>It needs no GL context. A call in progress on another thread finishes first.</summary>
        public void Dispose() => handle.Dispose();

        IReadOnlyList<Tensor> List(int count, Func<InterpreterHandle, int, IntPtr> get)
        {
            var tensors = new Tensor[count];
            for (int i = 0; i < count; i++) tensors[i] = new Tensor(handle, get(handle, i));
            return Array.AsReadOnly(tensors);
        }
    }
}
