// The last step of TensorFlow's SSD detectors: from box codes and scores to the best few boxes.
#include <flatbuffers/flexbuffers.h>

#include <cmath>

#include "import/suppression.h"
#include "import/tflite/operators.h"

namespace swath::import::tflite {
namespace {

// A row of the result: the corners (top, left, bottom, right), the class, the score, and one.
enum Column { kClass = 4, kScore, kCount, kColumns };

struct Detection {
  int64_t box;
  int64_t kind;
  float score;
};

// The scores of each box, less any class for the background in front.
struct Scores {
  std::span<const float> all;
  int64_t boxes;
  int64_t classes;

  std::span<const float> of(int64_t box) const {
    return all.first((box + 1) * (std::ssize(all) / boxes)).last(classes);
  }
};

struct Detector {
  int64_t classes;
  int64_t most_boxes;
  int64_t classes_per_box;
  int64_t boxes_per_class;
  bool goes_by_class;
  float least_score;
  float most_overlap;
  std::array<float, 4> scales;

  int64_t rows() const { return checked_multiply(most_boxes, classes_per_box); }

  // Codes and anchors are both a centre's y and x, a height and a width.
  std::vector<float> decode(const Tensor& codes, const Tensor& anchors) const {
    std::vector<float> corners(anchors.size());
    for (int64_t box = 0; box < anchors.shape()[0]; ++box) {
      const float* const code = &codes.values<float>()[box * codes.shape()[2]];
      const float* const anchor = &anchors.values<float>()[box * 4];
      for (const int axis : {0, 1}) {
        const auto centre =
            static_cast<float>(double{code[axis]} / scales[axis] * anchor[2 + axis] + anchor[axis]);
        const auto half = static_cast<float>(std::exp(double{code[2 + axis]} / scales[2 + axis]) *
                                             anchor[2 + axis] / 2);
        corners[box * 4 + axis] = centre - half;
        corners[box * 4 + axis + 2] = centre + half;
      }
    }
    return corners;
  }

  // A score that equals the least one counts.
  Suppression suppression(int64_t most_kept) const {
    return {most_kept, most_overlap, std::nextafter(least_score, -INFINITY), false};
  }

  std::vector<Detection> by_best_score(const std::vector<float>& corners,
                                       const Scores& scores) const {
    std::vector<float> best(scores.boxes);
    for (int64_t box = 0; box < scores.boxes; ++box) best[box] = std::ranges::max(scores.of(box));
    std::vector<Detection> found;
    for (const int64_t box : suppression(most_boxes).choose(corners.data(), best)) {
      std::vector<Detection> own;
      for (const float score : scores.of(box)) own.push_back({box, std::ssize(own), score});
      keep_best(own, classes_per_box);
      found.insert(found.end(), own.begin(), own.end());
    }
    return found;
  }

  std::vector<Detection> by_class(const std::vector<float>& corners, const Scores& scores) const {
    std::vector<Detection> found;
    std::vector<float> own(scores.boxes);
    for (int64_t kind = 0; kind < classes; ++kind) {
      for (int64_t box = 0; box < scores.boxes; ++box) own[box] = scores.of(box)[kind];
      for (const int64_t box : suppression(boxes_per_class).choose(corners.data(), own))
        found.push_back({box, kind, own[box]});
    }
    keep_best(found, most_boxes);
    return found;
  }

  static void keep_best(std::vector<Detection>& found, int64_t count) {
    std::ranges::stable_sort(found, std::greater(),
                             [](const Detection& one) { return std::fmax(one.score, -INFINITY); });
    found.resize(std::min(std::ssize(found), count));
  }

  Tensor operator()(std::span<const Tensor> inputs) const {
    const Shape& codes = inputs[0].shape();
    const Shape& scored = inputs[1].shape();
    const int64_t boxes = codes[1];
    if (codes[0] != 1 || boxes == 0 || codes[2] < 4 || scored != Shape{1, boxes, scored[2]} ||
        scored[2] < classes || inputs[2].shape() != Shape{boxes, 4}) {
      throw malformed("the codes {}, scores {} and anchors {} do not suit one image of {} classes",
                      codes, scored, inputs[2].shape(), classes);
    }
    const std::vector<float> corners = decode(inputs[0], inputs[2]);
    const Scores scores{inputs[1].values<float>(), boxes, classes};
    std::vector<float> table(rows() * kColumns);
    auto row = table.begin();
    for (const Detection& found :
         goes_by_class ? by_class(corners, scores) : by_best_score(corners, scores)) {
      std::copy_n(&corners[found.box * 4], 4, row);
      row[kClass] = static_cast<float>(found.kind);
      row[kScore] = found.score;
      row[kCount] =
          goes_by_class ||
                  (row - table.begin()) / kColumns % std::min(classes, classes_per_box) == 0
              ? 1
              : 0;
      row += kColumns;
    }
    return Tensor::from({1, rows(), kColumns}, table);
  }
};

Detector read_options(const Node& node) {
  const auto bytes = to_vector<std::uint8_t>(node.op().custom_options());
  if (!flexbuffers::VerifyBuffer(bytes.data(), bytes.size()))
    throw malformed("its options are damaged");
  const flexbuffers::Map options = flexbuffers::GetRoot(bytes).AsMap();
  const auto count = [&](const char* name) {
    // A file may hold any type here, and converting a vast float to an integer is undefined.
    const double value = options[name].AsDouble();
    if (value >= 1 && value <= std::numeric_limits<int>::max()) return static_cast<int64_t>(value);
    throw malformed("{} must be a positive 32-bit integer, but is {}", name, value);
  };
  const auto real = [&](const char* name) { return options[name].AsFloat(); };
  constexpr int64_t kUsualBoxesPerClass = 100;
  return {count("num_classes"),
          count("max_detections"),
          count("max_classes_per_detection"),
          options["detections_per_class"].IsNull() ? kUsualBoxesPerClass
                                                   : count("detections_per_class"),
          options["use_regular_nms"].AsDouble() != 0,
          real("nms_score_threshold"),
          real("nms_iou_threshold"),
          {real("y_scale"), real("x_scale"), real("h_scale"), real("w_scale")}};
}

Outputs detect(Node& node) {
  const Detector detector = read_options(node);
  expect_small_table(detector.rows());
  for (const int index : {0, 1}) node.input_of_rank(index, 3);
  const ir::Native op{"detect",
                      {1, detector.rows(), kColumns},
                      std::make_shared<const ir::Native::Compute>(detector)};
  const Outputs columns =
      split(node.real(0).then(op, {node.real(1), node.real(2)}), 2, {4, 1, 1, 1});
  return {columns[0], columns[1].squeeze({2}), columns[2].squeeze({2}),
          columns[3].reduce(ir::Reduce::Kind::kSum, {1}).reshape({1})};
}

constexpr auto kDetectionOperators = std::to_array<Operator>({
    {kCustom, "TFLite_Detection_PostProcess", detect},
});

}  // namespace

Family detection_operators() { return kDetectionOperators; }

}  // namespace swath::import::tflite
