package org.tensorflow.lite;

import static org.tensorflow.lite.internal.Libraries.encode;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Owns a native interpreter. Its monitor guards every call into that, but for cancellation. */
final class Session {
  private final Object cancelling = new Object();
  private final Map<Long, TensorImpl> tensors = new HashMap<>();
  private ByteBuffer model; // The engine borrows it.
  private long handle;

  Session(String path, ByteBuffer model, InterpreterApi.Options options) {
    TensorFlowLite.init();
    List<byte[]> settings = new ArrayList<>();
    settings.add(encode("threads"));
    int threads = options.getNumThreads();
    settings.add(encode(Integer.toString(threads == 0 || threads == -1 ? 1 : threads)));
    for (Map.Entry<String, String> setting : options.settings.entrySet()) {
      settings.add(encode(setting.getKey()));
      settings.add(encode(setting.getValue()));
    }
    this.model = model;
    byte[][] pairs = settings.toArray(new byte[0][]);
    handle = Native.open(encode(path), model, pairs, options.getUseNNAPI(), options.isCancellable());
    Native.check(handle != 0, "Cannot create interpreter");
  }

  long handle() {
    if (handle == 0) throw new IllegalStateException("The Interpreter has already been closed.");
    return handle;
  }

  /** One object for each native tensor, since it keeps the buffer that the tensor has borrowed. */
  TensorImpl tensor(long pointer) {
    TensorImpl tensor = tensors.get(pointer);
    if (tensor == null) tensors.put(pointer, tensor = new TensorImpl(this, pointer));
    return tensor;
  }

  void setCancelled(boolean cancelled) {
    synchronized (cancelling) {
      Native.setCancelled(handle(), cancelled);
    }
  }

  synchronized void close() {
    synchronized (cancelling) {
      if (handle != 0) Native.close(handle);
      handle = 0;
    }
    tensors.clear();
    model = null;
  }

  // Android had no Cleaner before version 13.
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  protected void finalize() {
    close();
  }
}
