#include "profile_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "profile_figures.h"
#include "text.h"

namespace swath::cli {
namespace {

constexpr auto kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark }
body { font: 14px/1.5 system-ui, sans-serif; max-width: 90em; margin: 2em auto; padding: 0 1em }
h1, .name { overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .15em .6em; text-align: right; border-bottom: 1px solid #8883 }
.name, .text { text-align: left }
.text, th { white-space: nowrap }
.time { width: 12% }
.bar { height: .9em; min-width: 1px }
svg { width: 100%; max-width: 60em; fill: currentColor; font-size: 12px }
.grid { stroke: #8884 }
.roof { fill: none; stroke: currentColor; stroke-width: 1.5 }
circle { opacity: .7 }
:target { background: #8884 }
</style>
)";

// Okabe and Ito's, which the colour-blind can tell apart. The quickest algorithms share the grey.
constexpr std::array kColours = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                 "#56b4e9", "#d55e00", "#c7b800", "#999999"};

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").contains(letter);
    result += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return result;
}

// Logarithmic, from one power of ten to another.
struct Axis {
  int first_power;
  int last_power;
  double first_pixel;
  double last_pixel;

  static Axis around(double least, double most, double first_pixel, double last_pixel) {
    return {static_cast<int>(std::floor(std::log10(least))),
            static_cast<int>(std::floor(std::log10(most))) + 1, first_pixel, last_pixel};
  }

  double first() const { return std::pow(10, first_power); }
  double pixel_of(double value) const {
    const double share = (std::log10(value) - first_power) / (last_power - first_power);
    return std::lerp(first_pixel, last_pixel, std::clamp(share, 0.0, 1.0));
  }
};

class Page {
 public:
  explicit Page(const Profile& profile)
      : profile_(profile), totals_(totals_by_algorithm(profile)) {}

  std::string write(const std::string& title) && {
    add("<title>{0}</title>\n<h1>{0}</h1>\n<p>{1}.\n", escaped(title), escaped(headline(profile_)));
    add("<h2>Algorithms</h2>\n");
    add_algorithms();
    add("<h2>Roofline</h2>\n<p>Each circle is a stage, and its area is its time. Arithmetic is "
        "counted by definition, so a stage that does less may lie above the roof.</p>\n");
    add_roofline();
    add("<h2>Stages</h2>\n");
    add_stages();
    return std::move(html_);
  }

 private:
  template <typename... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    html_ += fmt::format(format, std::forward<Args>(args)...);
  }

  const char* colour_of(const Profile::Stage& stage) const {
    const auto total = std::ranges::find(totals_, stage.algorithm,
                                         [](const Total& each) { return each.sum.algorithm; });
    return kColours[std::min<std::size_t>(total - totals_.begin(), kColours.size() - 1)];
  }

  void start_table(std::string_view first_headings) {
    add("<table>\n<tr>{}<th class=time>", first_headings);
    for (const std::string_view heading : kFigureHeadings) add("<th>{}", heading);
    add("\n");
  }

  void add_figures(const Profile::Stage& stage, double longest_seconds) {
    add(R"(<td><div class=bar style="width: {:.1f}%; background: {}"></div>)",
        longest_seconds > 0 ? 100 * stage.seconds / longest_seconds : 0, colour_of(stage));
    for (const std::string& cell : cells_of(figures_of(stage, profile_))) add("<td>{}", cell);
    add("\n");
  }

  void add_algorithms() {
    start_table("<th class=text>algorithm<th>stages");
    for (const auto& [sum, stages] : totals_) {
      add("<tr><td class=text>{}<td>{}", escaped(sum.algorithm), stages);
      add_figures(sum, totals_.front().sum.seconds);
    }
    add("</table>\n");
  }

  void add_stages() {
    double longest = 0;
    for (const Profile::Stage& stage : profile_.stages) longest = std::max(longest, stage.seconds);
    start_table("<th>region<th class=text>stage<th class=text>algorithm<th class=text>shape");
    for (int index = 0; const Profile::Stage& stage : profile_.stages) {
      add("<tr id=stage{}><td>{}<td class=name>{}<td class=text>{}<td class=text>{}", index++,
          stage.region, escaped(stage.name), escaped(stage.algorithm), format_shape(stage.shape));
      add_figures(stage, longest);
    }
    add("</table>\n");
  }

  static bool is_plotted(const Profile::Stage& stage) {
    return stage.flops > 0 && stage.bytes > 0 && stage.seconds > 0;
  }

  void add_roofline() {
    const double peak = profile_.peak_flops_per_second / 1e9;
    if (peak == 0) return;  // No stage ran.
    std::vector<double> intensities = {0.5, 2e9 * peak / profile_.memory_bytes_per_second};
    std::vector<double> rates = {peak / 10, peak};
    for (const Profile::Stage& stage : profile_.stages) {
      if (!is_plotted(stage)) continue;
      intensities.push_back(stage.flops / stage.bytes);
      rates.push_back(stage.flops / stage.seconds / 1e9);
    }
    const Axis x =
        Axis::around(std::ranges::min(intensities), std::ranges::max(intensities), 60, 780);
    const Axis y = Axis::around(std::ranges::min(rates), std::ranges::max(rates), 400, 20);

    add(R"(<svg viewBox="0 0 800 445" role=img aria-label="Roofline plot">)");
    add_grid(x, y);
    add_roof(x, y, "L2 cache", profile_.cache_bytes_per_second / 1e9);
    add_roof(x, y, "memory", profile_.memory_bytes_per_second / 1e9);
    add(R"(<text x=775 y={:.0f} text-anchor=end>{:.0f} GFLOP/s</text>)", y.pixel_of(peak) - 6,
        peak);
    for (int index = -1; const Profile::Stage& stage : profile_.stages) {
      ++index;
      if (!is_plotted(stage)) continue;
      add(R"(<a href="#stage{}"><circle cx={:.1f} cy={:.1f} r={:.1f} fill={}>)", index,
          x.pixel_of(stage.flops / stage.bytes), y.pixel_of(stage.flops / stage.seconds / 1e9),
          std::max(2.0, 40 * std::sqrt(stage.seconds / profile_.seconds)), colour_of(stage));
      add("<title>{}: {}</title></circle></a>\n", escaped(stage.name), escaped(stage.algorithm));
    }
    add("</svg>\n");
  }

  void add_grid(const Axis& x, const Axis& y) {
    for (int power = x.first_power; power <= x.last_power; ++power) {
      add(R"(<path class=grid d="M{0:.0f} 20V400"/><text x={0:.0f} y=416 text-anchor=middle>{1:g}</text>)",
          x.pixel_of(std::pow(10, power)), std::pow(10, power));
    }
    for (int power = y.first_power; power <= y.last_power; ++power) {
      add(R"(<path class=grid d="M60 {0:.0f}H780"/><text x=54 y={0:.0f} dy=4 text-anchor=end>{1:g}</text>)",
          y.pixel_of(std::pow(10, power)), std::pow(10, power));
    }
    add("<text x=420 y=438 text-anchor=middle>FLOP for each byte read or written</text>"
        "<text transform='translate(12 210) rotate(-90)' text-anchor=middle>GFLOP/s</text>\n");
  }

  // It climbs from the edge of the plot, until arithmetic becomes the limit.
  void add_roof(const Axis& x, const Axis& y, std::string_view name, double bandwidth) {
    const double peak = profile_.peak_flops_per_second / 1e9;
    const double start = std::max(x.first(), y.first() / bandwidth);
    const double ridge = peak / bandwidth;
    add(R"(<path class=roof d="M{:.0f} {:.0f}L{:.0f} {:.0f}H780"/>)", x.pixel_of(start),
        y.pixel_of(start * bandwidth), x.pixel_of(ridge), y.pixel_of(peak));
    add("<text x={:.0f} y={:.0f} text-anchor=end>{}, {:.0f} GB/s</text>\n", x.pixel_of(ridge),
        y.pixel_of(peak) - 6, name, bandwidth);
  }

  const Profile& profile_;
  std::vector<Total> totals_;
  std::string html_ = kHead;
};

}  // namespace

std::string profile_page(const Profile& profile, const std::string& title) {
  return Page(profile).write(title);
}

}  // namespace swath::cli
