#include <gmock/gmock.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "examples/demo/tests/pictures.h"
#include "examples/images/image_file.h"

namespace examples::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string Save(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::string Contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> Lines(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

// The exit status. What the demo prints is left in the files "stdout" and "stderr".
int RunDemo(const std::vector<std::string>& arguments) {
  std::string command = "exec >stdout 2>stderr \"$PTEN_DEMO\"";
  setenv("PTEN_DEMO", PTEN_DEMO, /*overwrite=*/1);
  unsetenv("PTEN_TRACE");
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string variable = "ARGUMENT" + std::to_string(i);
    setenv(variable.c_str(), arguments[i].c_str(), /*overwrite=*/1);
    command += " \"$" + variable + '"';
  }
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void ExpectRefusal(const std::vector<std::string>& arguments, const std::string& message) {
  SCOPED_TRACE(message);
  EXPECT_EQ(RunDemo(arguments), 1);
  EXPECT_THAT(Lines("stderr"), ElementsAre(StartsWith("pten_demo: " + message)));
  EXPECT_FALSE(fs::exists("demo.png"));
}

void ExpectReadAs(const std::string& file, const Picture& expected) {
  const pten::Tensor image = ReadImage(Save("image", file));
  EXPECT_THAT(image.shape(), ElementsAre(1, expected.height, expected.width, 3));
  EXPECT_EQ(image.layout(), pten::DataLayout::NHWC);
  EXPECT_EQ(image.to_vector<uint8_t>(),
            std::vector<uint8_t>(expected.rgb.begin(), expected.rgb.end()));
}

// Each test runs in an empty folder of its own.
class Demo : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    fs::current_path(folder_);
  }
  void TearDown() override {
    fs::current_path(previous_);
    fs::remove_all(folder_);
  }

 private:
  fs::path previous_ = fs::current_path();
  std::string folder_ = fs::absolute(testing::TempDir()) / "pten_demo_XXXXXX";
};

TEST_F(Demo, DrawsEachResult) {
  const Picture photo = Noise(240, 1280);
  ASSERT_EQ(RunDemo({Save("photo.png", Png(photo))}), 0);
  const Picture sheet = LoadPicture("demo.png");

  const Picture fitted(120, 640, [&](int y, int x) { return photo.At(2 * y, 2 * x); });
  const Picture crop(60, 320, [&](int y, int x) { return fitted.At(30 + y, 160 + x); });
  const Picture flipped(60, 320, [&](int y, int x) { return crop.At(y, 319 - x); });
  const Picture doubled(120, 640, [&](int y, int x) { return flipped.At(y / 2, x / 2); });
  const Picture stretched(60, 640, [&](int y, int x) { return flipped.At(y, x / 2); });
  const Picture zoomed(360, 640, [&](int y, int x) { return flipped.At(15 + y / 8, 80 + x / 8); });
  EXPECT_TRUE(sheet.Contains(fitted));
  EXPECT_TRUE(sheet.Contains(crop));
  EXPECT_TRUE(sheet.Contains(flipped));
  EXPECT_TRUE(sheet.Contains(doubled));
  EXPECT_TRUE(sheet.Contains(stretched));
  EXPECT_TRUE(sheet.Contains(zoomed));
  EXPECT_FALSE(sheet.Contains({60, 320, [&](int y, int x) { return crop.At(59 - y, x); }}));
}

TEST_F(Demo, TracesTheCallsOnTheChart) {
  const auto call = [](const std::string& op, const std::string& size) {
    return AllOf(StartsWith(op + " (CPU, "), HasSubstr("-> uint8[1, " + size + ", 3]"));
  };
  ASSERT_EQ(RunDemo({}), 0);
  EXPECT_THAT(Lines("stdout"),
              ElementsAre(call("interpolate", "480, 640"), call("slice", "240, 320"),
                          call("strided_slice", "240, 320"), call("slice", "60, 80"),
                          call("interpolate", "480, 640"), call("interpolate", "240, 640"),
                          call("interpolate", "480, 640"), "Wrote demo.png"));
  EXPECT_EQ(Contents("stderr"), "");

  ASSERT_EQ(RunDemo({"", "chart.png"}), 0);
  EXPECT_TRUE(Contents("chart.png") == Contents("demo.png"));
}

TEST_F(Demo, TakesAnyProportionsAndAnyName) {
  const struct {
    std::string name;
    int height, width, step;
  } cases[] = {{"one pixel", 1, 1, 1},
               {"-it's \"$wide\" `a`", 1, 64000, 100},
               {"très haut 高", 48000, 2, 100}};
  for (const auto& test : cases) {
    SCOPED_TRACE(test.name);
    const Picture photo = Noise(test.height, test.width);
    ASSERT_EQ(RunDemo({Save(test.name, Png(photo)), test.name + ".PNG"}), 0);
    const Picture fitted(std::max(test.height / test.step, 1), std::max(test.width / test.step, 1),
                         [&](int y, int x) { return photo.At(y * test.step, x * test.step); });
    EXPECT_TRUE(LoadPicture(test.name + ".PNG").Contains(fitted));
  }
}

TEST_F(Demo, ReadsEachKindOfPng) {
  using enum PngColour;
  const std::string palette = PngChunk("PLTE", "\x11\x22\x33\x44\x55\x66");
  const struct {
    const char* kind;
    std::string file;
    uint32_t left, right;
  } cases[] = {
      {"RGB", Png(1, 2, kRgb, 8, "\x11\x22\x33\x44\x55\x66"), 0x112233, 0x445566},
      {"grey", Png(1, 2, kGrey, 8, "\x11\xee"), 0x111111, 0xeeeeee},
      {"1-bit grey", Png(1, 2, kGrey, 1, "\x80"), 0xffffff, 0x000000},
      {"16-bit grey", Png(1, 2, kGrey, 16, "\x11\x11\xee\xee"), 0x111111, 0xeeeeee},
      {"16-bit RGB", Png(1, 2, kRgb, 16, "\1\1\2\2\3\3\4\4\5\5\6\6"), 0x010203, 0x040506},
      {"palette", Png(1, 2, kPalette, 8, "\1\0"s, palette), 0x445566, 0x112233},
      {"palette with a clear entry",
       Png(1, 2, kPalette, 8, "\1\0"s, palette + PngChunk("tRNS", "\0"s)), 0x445566, 0xffffff},
      {"grey and alpha", Png(1, 2, kGreyAlpha, 8, "\x11\xff\x11\0"s), 0x111111, 0xffffff},
      // An alpha of 0x33 is one fifth.
      {"RGBA", Png(1, 2, kRgba, 8, "\x11\x22\x33\xff\0\x55\xff\x33"s), 0x112233, 0xccddff},
  };
  for (const auto& test : cases) {
    SCOPED_TRACE(test.kind);
    ExpectReadAs(test.file, {1, 2, [&](int, int x) { return x == 0 ? test.left : test.right; }});
  }
}

TEST_F(Demo, TurnsPhotosUpright) {
  const std::string jpeg = Jpeg(Noise(2, 3));
  const Picture stored = LoadPicture(Save("stored.jpg", jpeg));
  // For each value of the tag, where the stored pixels 012/345 are seen. 0 and 9 are not valid.
  const std::vector<std::string> seen[] = {
      {"012", "345"},     {"012", "345"},     {"210", "543"},     {"543", "210"},
      {"345", "012"},     {"03", "14", "25"}, {"30", "41", "52"}, {"52", "41", "30"},
      {"25", "14", "03"}, {"012", "345"}};
  for (int tag = 0; tag < std::ssize(seen); ++tag) {
    SCOPED_TRACE(tag);
    const std::vector<std::string>& rows = seen[tag];
    const Picture upright(static_cast<int>(rows.size()), static_cast<int>(rows[0].size()),
                          [&](int y, int x) {
                            const int index = rows[y][x] - '0';
                            return stored.At(index / 3, index % 3);
                          });
    ExpectReadAs(JpegWithExif(jpeg, Exif(tag)), upright);
    ExpectReadAs(Png(2, 3, PngColour::kRgb, 8, stored.rgb, PngChunk("eXIf", Exif(tag))), upright);
  }
  ExpectReadAs(JpegWithExif(jpeg, Exif(6).substr(0, 12)), stored);
  ExpectReadAs(jpeg + "a motion photo's video", stored);
}

TEST_F(Demo, RefusesEveryTruncation) {
  for (const std::string& file : {Jpeg(Noise(9, 9)), Png(Noise(9, 9))}) {
    // A PNG's last four bytes are the checksum of nothing.
    for (size_t size = 4; size < file.size() - 4; ++size) {
      EXPECT_THAT([&] { ReadImage(Save("cut", file.substr(0, size))); },
                  testing::ThrowsMessage<std::runtime_error>(HasSubstr("truncated")))
          << size << " of " << file.size();
    }
  }
}

TEST_F(Demo, NamesWhatIsWrongWithTheInput) {
  const std::string jpeg = Jpeg(Noise(32, 32));
  const std::string too_large = "it is too large: the limits are 250 megapixels";
  fs::create_directory("folder");
  fs::resize_file(Save("long.jpg", jpeg), 1'000'000'001);
  const std::pair<std::string, std::string> cases[] = {
      {"missing.jpg", "No such file or directory"},
      {"folder", "Is a directory"},
      {"/dev/null", "it is not a regular file"},
      {Save("empty.png", ""), "it is empty"},
      {Save("page.jpg", "<html>Not found</html>"), "it is not a JPEG or a PNG"},
      {Save("half.jpg", jpeg.substr(0, jpeg.size() / 2)), "it is truncated"},
      {Save("large.png", Png(16000, 16000, PngColour::kGrey, 8, "")), too_large},
      {Save("vast.png", Png(100000, 100000, PngColour::kRgba, 8, "")), too_large},
      {"long.jpg", too_large},
  };
  for (const auto& [path, cause] : cases) {
    ExpectRefusal({path}, ("cannot read '" + path).append("': ").append(cause));
  }
  ExpectRefusal({"two\nlines"}, "cannot read 'two?lines'");
  ExpectRefusal({"a.png", "b.png", "c.png"}, "usage");
}

TEST_F(Demo, NamesWhatIsWrongWithTheOutput) {
  const std::string photo = Png(Noise(2, 2));
  Save("photo.png", photo);
  fs::create_symlink("photo.png", "symlink.png");
  fs::create_hard_link("photo.png", "link.png");
  fs::create_directory("folder");
  const std::pair<std::string, std::string> cases[] = {
      {"photo.png", "it is the input image"},
      {"folder/../photo.png", "it is the input image"},
      {"symlink.png", "it is the input image"},
      {"link.png", "it is the input image"},
      {"sheet.jpg", "the output is a PNG"},
      {"missing/sheet.png", "No such file or directory"},
      {"folder", "Is a directory"},
      {"/dev/full", "No space left on device"},
  };
  for (const auto& [path, cause] : cases) {
    ExpectRefusal({"photo.png", path}, ("cannot write '" + path).append("': ").append(cause));
  }
  EXPECT_EQ(Contents("photo.png"), photo);
}

}  // namespace
}  // namespace examples::test
