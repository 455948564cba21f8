#include <gmock/gmock.h>

#include <array>
#include <span>
#include <string>

#include "allocations.h"
#include "swath/swath.h"

namespace swath::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// One short field of a protocol buffer that holds text or a message.
std::string field(int number, const std::string& content) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(content.size())} +
         content;
}

// The ONNX file of y = -x, for x of float32[time, 2].
std::string negation() {
  const std::string shape = field(1, field(2, "time")) + field(1, "\x08\x02");
  const std::string type = field(2, field(1, "\x08\x01" + field(2, shape)));
  const std::string graph = field(1, field(1, "x") + field(2, "y") + field(4, "Neg")) +
                            field(11, field(1, "x") + type) + field(12, field(1, "y") + type);
  return "\x08\x08" + field(7, graph) + field(8, "\x10\x11");
}

class CInterface : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string file = negation();
    ASSERT_EQ(swath_load_bytes(file.data(), file.size(), nullptr, &model), SWATH_OK);
    const swath_tensor input{SWATH_FLOAT32, 2, {2, 2}, values.data()};
    ASSERT_EQ(swath_tensors_create(&input, 1, &inputs), SWATH_OK);
  }

  void TearDown() override {
    swath_model_free(model);
    swath_stream_free(stream);
    swath_tensors_free(inputs);
    swath_tensors_free(outputs);
  }

  std::span<const float> result() const {
    swath_tensor tensor{};
    EXPECT_EQ(swath_tensors_get(outputs, 0, &tensor), SWATH_OK);
    return {static_cast<float*>(tensor.data), static_cast<std::size_t>(tensor.shape[0] * 2)};
  }

 public:
  std::array<float, 4> values = {1, 2, 3, 4};
  swath_model* model = nullptr;
  swath_stream* stream = nullptr;
  swath_tensors* inputs = nullptr;
  swath_tensors* outputs = nullptr;
};

TEST_F(CInterface, DescribesAModel) {
  swath_port port;
  ASSERT_EQ(swath_model_output_count(model), 1);
  ASSERT_EQ(swath_model_input(model, 0, &port), SWATH_OK);
  EXPECT_STREQ(port.name, "x");
  EXPECT_THAT(std::span(port.tensor.shape, port.tensor.rank), ElementsAre(-1, 2));
}

TEST_F(CInterface, RunsAndRunsAgainWithoutAllocating) {
  ASSERT_EQ(swath_model_run(model, inputs, &outputs), SWATH_OK);
  EXPECT_THAT(result(), ElementsAre(-1, -2, -3, -4));
  values[0] = 9;
  const auto before = allocations_so_far();
  const swath_status status = swath_model_run_into(model, inputs, outputs);
  EXPECT_EQ(allocations_so_far(), before);
  EXPECT_EQ(status, SWATH_OK);
  EXPECT_THAT(result(), ElementsAre(-9, -2, -3, -4));
}

TEST_F(CInterface, AStreamOutlivesItsModel) {
  ASSERT_EQ(swath_stream_create(model, 0, &stream), SWATH_OK);
  swath_model_free(std::exchange(model, nullptr));
  const swath_tensor room{SWATH_FLOAT32, 2, {8, 2}};
  ASSERT_EQ(swath_tensors_create(&room, 1, &outputs), SWATH_OK);
  int64_t length = 0;
  ASSERT_EQ(swath_stream_push_into(stream, inputs, outputs, &length), SWATH_OK);
  EXPECT_THAT(result().first(2 * length), ElementsAre(-1, -2, -3, -4));
}

TEST_F(CInterface, FailuresAreStatusesWithACause) {
  swath_model* other = nullptr;
  EXPECT_EQ(swath_load("absent.onnx", nullptr, &other), SWATH_BAD_ARGUMENT);
  EXPECT_THAT(swath_last_error(), HasSubstr("absent.onnx"));
  EXPECT_EQ(swath_load_bytes("text", 4, nullptr, &other), SWATH_MALFORMED);
  EXPECT_EQ(other, nullptr);
  EXPECT_EQ(swath_model_run(nullptr, inputs, &outputs), SWATH_BAD_ARGUMENT);
  swath_port port;
  EXPECT_EQ(swath_model_input(model, 1, &port), SWATH_BAD_ARGUMENT);
  for (const swath_tensor& wrong :
       {swath_tensor{99}, swath_tensor{SWATH_BOOL, 9}, swath_tensor{SWATH_BOOL, 1, {-1}}})
    EXPECT_EQ(swath_tensors_create(&wrong, 1, &outputs), SWATH_BAD_ARGUMENT);
  const swath_tensor huge{SWATH_FLOAT32, 2, {int64_t{1} << 40, int64_t{1} << 40}};
  EXPECT_EQ(swath_tensors_create(&huge, 1, &outputs), SWATH_LIMIT);
}

}  // namespace
}  // namespace swath::testing
