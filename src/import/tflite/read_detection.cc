#include "import/tflite/flexbuffer.h"
#include "import/tflite/readers.h"
#include "ops/boxes.h"

namespace rp::tflite {

Status read_detection_postprocess(OperatorReader& r) {
  constexpr int32_t kDetectionsPerClass = 100;
  Bytes bytes;
  RP_TRY(r.custom_options(bytes));
  const FlexValue map = FlexValue::root(bytes);
  const auto real = [&](const char* key) { return static_cast<float>(map.find(key).real()); };
  ops::DetectionPostProcess op;
  op.options = {
      .classes = map.find("num_classes").integer(),
      .most_detections = map.find("max_detections").integer(),
      .classes_per_detection = map.find("max_classes_per_detection").integer(),
      .by_class = map.find("use_regular_nms").integer() != 0,
      .detections_per_class = map.find("detections_per_class").integer(kDetectionsPerClass),
      .least_score = real("nms_score_threshold"),
      .most_overlap = real("nms_iou_threshold"),
      .scales = {real("y_scale"), real("x_scale"), real("h_scale"), real("w_scale")},
  };
  // Whatever a converter declared for them, the outputs are floats.
  for (size_t i = 0; i < r.outputs.size(); ++i) r.declare_output(i, DataType::kFloat32);
  return r.finish(op);
}

}  // namespace rp::tflite
