#include "labels.h"

#include <iconv.h>

#include <cstring>
#include <sstream>
#include <string_view>

#include "errors.h"
#include "files.h"

namespace swath::cli {
namespace {

// The file's text in UTF-8, with no byte-order mark.
std::string read_text(const std::string& path) {
  std::string bytes = read_file(path);
  constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
  if (bytes.starts_with(kUtf8Mark)) return bytes.substr(kUtf8Mark.size());
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;

  std::string text(2 * bytes.size(), '\0');  // Two bytes of UTF-16 give at most three of UTF-8.
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t unused = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &unused);
  iconv_close(converter);
  if (unread != 0) throw bad_usage("{} is not valid UTF-16; save it as UTF-8", path);
  return text.substr(0, text.size() - unused);
}

std::vector<std::string> split_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  const char ending = text.contains('\n') ? '\n' : '\r';
  for (std::string line; std::getline(stream, line, ending);) {
    lines.push_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

// TensorFlow's label files call it "background", "dummy" or "???".
bool is_background(const std::string& label) {
  return strcasestr(label.c_str(), "background") != nullptr || label == "dummy" || label == "???";
}

}  // namespace

std::vector<std::string> read_labels(const std::string& path, int64_t classes) {
  std::vector<std::string> labels = split_lines(read_text(path));
  if (std::ssize(labels) == classes + 1 && is_background(labels.front())) {
    labels.erase(labels.begin());
  }
  if (std::ssize(labels) != classes) {
    const bool one_short = std::ssize(labels) == classes - 1;
    throw bad_usage("{} has {} labels, but the model scores {} classes{}", path, labels.size(),
                    classes, one_short ? ". If class 0 is the background, add a line for it" : "");
  }
  return labels;
}

}  // namespace swath::cli
