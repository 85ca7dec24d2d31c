package org.tensorflow.lite;

import static org.tensorflow.lite.internal.Libraries.encode;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The main graph or a signature: its inputs and outputs, and a run. Callers hold the session's monitor. */
final class Graph {
  private static final int UNRESOLVED_OPS = 7;

  /** The inputs, or the outputs. */
  static final class Side {
    final String kind;
    final List<String> names = new ArrayList<>();
    final List<TensorImpl> tensors = new ArrayList<>();

    Side(String kind) {
      this.kind = kind;
    }

    int checked(int position) {
      if (position >= 0 && position < tensors.size()) return position;
      throw new IllegalArgumentException(
          "Invalid " + kind + " Tensor index: " + position + "; the model has " + tensors.size());
    }

    int positionOf(String name) {
      if (names.contains(name)) return names.indexOf(name);
      throw new IllegalArgumentException("'" + name + "' is not a valid name for any " + kind + "; they are " + names);
    }

    TensorImpl at(int position) {
      return tensors.get(checked(position));
    }
  }

  final Side inputs = new Side("input");
  final Side outputs = new Side("output");
  private final long handle;

  /** A null key means the main graph, in the file's order and with the tensors' own names. */
  Graph(Session session, String key) {
    handle = Native.graph(session.handle(), encode(key));
    Native.check(handle != 0, "Invalid signature key");
    for (Side side : Arrays.asList(inputs, outputs)) {
      if (key == null) {
        for (long pointer : Native.mainPorts(session.handle(), side == inputs)) {
          side.tensors.add(session.tensor(pointer));
          side.names.add(session.tensor(pointer).name());
        }
        continue;
      }
      for (byte[] name : Native.portNames(handle, side == inputs)) {
        side.tensors.add(
            session.tensor(Native.portByName(handle, side == inputs, Arrays.copyOf(name, name.length + 1))));
        side.names.add(Native.decode(name));
      }
    }
  }

  /** With `provisional`, a failure that another input shape might mend is left for later. */
  void allocate(boolean provisional) {
    int status = Native.allocate(handle);
    if (status == 0) return;
    String cause = Native.decode(Native.takeErrors());
    if (provisional && status != UNRESOLVED_OPS && hasOpenDimension()) return;
    throw new IllegalStateException("Unexpected failure when preparing tensor allocations: " + cause);
  }

  void resize(TensorImpl input, int[] shape, boolean strict) {
    if (shape == null) throw new IllegalArgumentException("the new shape of input \"" + input.name() + "\" is null");
    if (Arrays.equals(shape, input.shape())) return;
    input.resize(shape, strict);
    for (TensorImpl output : outputs.tensors) {
      if (!inputs.tensors.contains(output)) output.endLoan();
    }
  }

  /** Both arrays go by position. An input that is not `given` stays as it is. Returns the run's nanoseconds. */
  long run(Object[] sources, boolean[] given, Object[] targets) {
    for (int i = 0; i < sources.length; i++) {
      int[] shape = given[i] ? inputs.at(i).shapeFor(sources[i]) : null;
      if (shape != null) resize(inputs.at(i), shape, false);
    }
    allocate(false);
    for (int i = 0; i < sources.length; i++) {
      if (given[i]) inputs.at(i).write(sources[i]);
    }
    boolean[] inPlace = new boolean[targets.length];
    for (int i = 0; i < targets.length; i++) {
      TensorImpl output = outputs.at(i);
      boolean repeats = inputs.tensors.contains(output) || outputs.tensors.indexOf(output) != i;
      inPlace[i] = !repeats && output.aimAt(targets[i]);
    }
    long start = System.nanoTime();
    Native.check(Native.invoke(handle), "Failed to run on the given Interpreter");
    long duration = System.nanoTime() - start;
    for (int i = 0; i < targets.length; i++) {
      if (targets[i] != null) outputs.at(i).read(targets[i], inPlace[i]);
    }
    return duration;
  }

  private boolean hasOpenDimension() {
    for (TensorImpl input : inputs.tensors) {
      for (int size : input.shapeSignature()) {
        if (size == -1) return true;
      }
    }
    return false;
  }
}
