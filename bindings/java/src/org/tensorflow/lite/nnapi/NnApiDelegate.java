package org.tensorflow.lite.nnapi;

import org.tensorflow.lite.internal.CpuDelegate;

/** Draws a warning when it is applied; Redpoll's own kernels run. */
public class NnApiDelegate extends CpuDelegate {
  /** They tune NNAPI, so they change nothing. */
  public static final class Options {
    public static final int EXECUTION_PREFERENCE_UNDEFINED = -1;
    public static final int EXECUTION_PREFERENCE_LOW_POWER = 0;
    public static final int EXECUTION_PREFERENCE_FAST_SINGLE_ANSWER = 1;
    public static final int EXECUTION_PREFERENCE_SUSTAINED_SPEED = 2;

    public Options setExecutionPreference(int preference) {
      return this;
    }

    public Options setAcceleratorName(String name) {
      return this;
    }

    public Options setCacheDir(String folder) {
      return this;
    }

    public Options setModelToken(String token) {
      return this;
    }

    public Options setMaxNumberOfDelegatedPartitions(int count) {
      return this;
    }

    public Options setUseNnapiCpu(boolean use) {
      return this;
    }

    public Options setAllowFp16(boolean allow) {
      return this;
    }
  }

  public NnApiDelegate() {
    super(true);
  }

  public NnApiDelegate(Options options) {
    this();
  }
}
