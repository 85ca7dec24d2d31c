// What turns a signal into a network's input, and its output into boxes or labels.
#include <cmath>

#include "import/tensorflow/readers.h"
#include "ops/audio.h"
#include "ops/boxes.h"
#include "ops/ctc.h"
#include "ops/join.h"
#include "ops/regions.h"
#include "ops/slice.h"

namespace rp::tensorflow {

// All five versions. The first has its overlap as an attribute, and the later ones add inputs and outputs.
Status read_suppression(NodeReader& r) {
  const ValueId overlap = r.in(3) != kNoValue ? r.in(3) : r.real(r.node.real("iou_threshold", 0.5F));
  const ValueId least_score = r.in(4) != kNoValue ? r.in(4) : r.real(-HUGE_VALF);
  const std::vector<ValueId> padded = {r.graph.add_value({}), r.graph.add_value({}), r.graph.add_value({})};
  r.add_node(share(ops::PaddedSuppression()), {r.in(0), r.in(1), r.in(2), overlap, least_score, r.in(5)}, padded);
  const ValueId length = r.apply(ops::Pack(), {padded[2]});
  const bool pads = r.node.flag("pad_to_max_output_size");
  for (size_t i = 0; i < r.outputs.size(); ++i) {
    const bool is_count = i != 0 && i + 1 == r.outputs.size();
    const ValueId whole = padded[is_count ? 2 : i];
    RP_TRY(r.finish_as(is_count || pads ? whole : r.apply(ops::Slice(), {whole, r.integers({0}), length}), i));
  }
  return {};
}

Status read_combined_suppression(NodeReader& r) {
  ops::CombinedSuppression op;
  op.pads_by_class = r.node.flag("pad_per_class");
  op.clips = r.node.flag("clip_boxes", true);
  return r.finish(op);
}

Status read_crop_and_resize(NodeReader& r) {
  ops::CropAndResize op;
  op.bilinear = r.node.text("method") != "nearest";
  op.outside = r.node.real("extrapolation_value");
  return r.finish(op);
}

Status read_ctc_greedy(NodeReader& r) {
  ops::CtcGreedyDecoder op;
  op.merges_repeats = r.node.flag("merge_repeated");
  op.blank = r.node.integer("blank_index", -1);
  return r.finish(op);
}

Status read_ctc_beam_search(NodeReader& r) {
  ops::CtcBeamSearchDecoder op;
  op.merges_repeats = r.node.flag("merge_repeated", true);
  op.width = r.node.integer("beam_width");
  return r.finish(op);
}

Status read_decode_wav(NodeReader& r) {
  ops::DecodeWav op;
  op.samples = r.node.integer("desired_samples", -1);
  op.channels = r.node.integer("desired_channels", -1);
  return r.finish(op);
}

Status read_spectrogram(NodeReader& r) {
  ops::Spectrogram op;
  op.window = r.node.integer("window_size");
  op.stride = r.node.integer("stride");
  op.squared = r.node.flag("magnitude_squared");
  return r.finish(op);
}

Status read_mfcc(NodeReader& r) {
  ops::Mfcc op;
  op.lowest_hertz = r.node.real("lower_frequency_limit", 20);
  op.highest_hertz = r.node.real("upper_frequency_limit", 4000);
  op.bands = r.node.integer("filterbank_channel_count", op.bands);
  op.coefficients = r.node.integer("dct_coefficient_count", op.coefficients);
  return r.finish(op);
}

}  // namespace rp::tensorflow
