package org.tensorflow.lite;

/** How a {@link Frame} becomes an input. By default it is stretched, and normalised as the model's metadata says. */
public final class Preprocessing {
  /** The last two keep the proportions, by taking the middle or by padding both sides. */
  public enum Fit { STRETCH, CROP, LETTERBOX }

  Fit fit = Fit.STRETCH;
  boolean bgr;
  float padding;
  int batchIndex;
  float[] mean = {};
  float[] std = {};

  public Preprocessing setFit(Fit choice) {
    fit = choice;
    return this;
  }

  /** For a model that takes blue first. */
  public Preprocessing setBgr(boolean blueFirst) {
    bgr = blueFirst;
    return this;
  }

  /** The grey around a letterbox, from 0 to 255. */
  public Preprocessing setPadding(float grey) {
    padding = grey;
    return this;
  }

  /** Which picture of the input. The others stay as they are. */
  public Preprocessing setBatchIndex(int index) {
    batchIndex = index;
    return this;
  }

  /** The input gets (pixel - mean) / std, quantised if it is. Give one pair, or one for each channel. */
  public Preprocessing setNormalization(float[] means, float[] deviations) {
    if (means.length != deviations.length || means.length < 1 || means.length > 4) {
      throw new IllegalArgumentException("give one to four means, and as many deviations");
    }
    mean = means.clone();
    std = deviations.clone();
    return this;
  }
}
