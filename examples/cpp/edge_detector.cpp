// Builds Sobel's edge detector in code, and draws what it finds in a picture of a square.
#include <swath/builder.h>

#include <iostream>

int main() try {
  // clang-format off
  const auto sobel = swath::Tensor::from<float>({2, 1, 3, 3}, {
      -1, 0, 1,  -2, 0, 2,  -1, 0, 1,
      -1, -2, -1,  0, 0, 0,  1, 2, 1});
  // clang-format on
  swath::Builder net;
  const swath::Value picture = net.input("picture", swath::DType::kFloat32, {1, "height", "width"});
  const swath::Value slopes =
      net.conv(picture, sobel, std::nullopt,
               {.padding = swath::Padding::kSameUpper, .data_format = swath::DataFormat::kCHW});
  const swath::Value channel_axis = net.constant(swath::Tensor::from<std::int64_t>({1}, {0}));
  net.output("edges", net.apply("ReduceL2", {slopes, channel_axis}));
  const swath::Model model = net.compile();

  constexpr int kSide = 10;
  const auto is_inside = [](int position) { return position >= 2 && position < kSide - 2; };
  swath::Tensor square(swath::DType::kFloat32, {1, kSide, kSide});
  for (int i = 0; float& pixel : square.values<float>()) {
    pixel = is_inside(i / kSide) && is_inside(i % kSide) ? 1 : 0;
    ++i;
  }
  const swath::Tensor edges = model.run(square).front();
  for (int i = 0; const float strength : edges.values<float>())
    std::cout << (strength > 1 ? '#' : '.') << (++i % kSide == 0 ? "\n" : "");
} catch (const swath::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
