// Winograd's transforms, generated from their points by the Cook-Toom construction.
//
// F(m, r) gives m outputs of an r-tap filter from m + r - 1 products:
//   outputs = A (G taps * B samples)
// Product j belongs to the j-th point, and the last one to infinity. A's column for a point does
// not depend on r, so short filters with one m can add up their products and share one output
// transform. That is how long and strided filters are built from pieces of up to three taps.
#pragma once

#include <array>

namespace swath::kernels {

inline constexpr int kMaxPieceTaps = 3;

struct WinogradForm {
  int outputs = 1;
  int taps = 1;

  constexpr int products() const { return outputs + taps - 1; }

  // How many points the forms with these outputs use between them. An axis with one output is not
  // transformed at all.
  constexpr int points() const { return outputs == 1 ? 1 : outputs + kMaxPieceTaps - 1; }

  constexpr int point_of(int product) const {
    return is_infinite(product) ? points() - 1 : product;
  }

  // B: the weight of a sample in a product.
  constexpr double input_weight(int product, int sample) const {
    // The coefficients of the polynomial whose roots are the other finite points.
    std::array<double, kPoints.size() + 2> coefficients{1};
    for (int other = 0; other < products() - 1; ++other) {
      if (other == product) continue;
      for (int power = products(); power >= 0; --power) {
        const double shifted = power > 0 ? coefficients[power - 1] : 0;
        coefficients[power] = shifted - kPoints[other] * coefficients[power];
      }
    }
    return coefficients[sample];
  }

  // G: the weight of a tap in a product.
  constexpr double filter_weight(int product, int tap) const {
    if (is_infinite(product)) return tap == taps - 1 ? 1 : 0;
    double weight = power(kPoints[product], tap);
    for (int other = 0; other < products() - 1; ++other) {
      if (other != product) weight /= kPoints[product] - kPoints[other];
    }
    return weight;
  }

  // A: the weight of a point's sum in an output.
  constexpr double output_weight(int output, int point) const {
    if (point == points() - 1) return output == outputs - 1 ? 1 : 0;
    return power(kPoints[point], output);
  }

 private:
  // The first three keep each output of F(2, r) clear of the samples outside its window. Pairing
  // 1/2 with -2 gives F(4, 3) about half the error of the usual 2 and -2.
  static constexpr std::array<double, 5> kPoints{0, 1, -1, 0.5, -2};

  constexpr bool is_infinite(int product) const { return product == products() - 1; }

  static constexpr double power(double base, int exponent) {
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
  }
};

}  // namespace swath::kernels
