#include "base/mapped_file.h"

#include <unistd.h>

#include <fstream>
#include <string>

#include "base/throws.h"

namespace swath {
namespace {

class MappedFileTest : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path_); }

  const std::filesystem::path& path() const { return path_; }

  MappedFile map(const std::string& contents) const {
    std::ofstream(path_, std::ios::binary) << contents;
    return MappedFile(path_);
  }

 private:
  std::filesystem::path path_ = ::testing::TempDir() + "swath_mapped_" + std::to_string(getpid());
};

TEST_F(MappedFileTest, ShowsTheContentsEvenAfterReleasingThem) {
  std::string contents;
  for (int i = 0; i < 5000; ++i) contents += std::to_string(i);
  const MappedFile file = map(contents);
  const std::string_view text(reinterpret_cast<const char*>(file.bytes().data()),
                              file.bytes().size());
  EXPECT_EQ(text, contents);
  file.release(file.bytes().subspan(5001));
  EXPECT_EQ(text, contents);
}

TEST_F(MappedFileTest, HasNoBytesForAnEmptyFile) { EXPECT_TRUE(map("").bytes().empty()); }

TEST_F(MappedFileTest, SaysWhyAFileCannotBeRead) {
  using enum Error::Kind;
  EXPECT_THAT([&] { const MappedFile file(path()); },
              testing::throws(kBadArgument, "No such file"));
  EXPECT_THAT([&] { const MappedFile file(path().parent_path()); },
              testing::throws(kBadArgument, "directory"));
}

}  // namespace
}  // namespace swath
