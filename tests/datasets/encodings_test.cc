// How bytes become text.

#include "tests/datasets/importing.h"

namespace gannet::test {
namespace {

using std::string_literals::operator""s;

ImportOptions Encoded(const std::string& encoding) {
  ImportOptions options;
  for (internal::TextOptions& text : options.text) text.encoding = encoding;
  return options;
}

TEST(Encodings, ALegacyEncodingHasToBeNamed) {
  const Files files{{"edges", "source,target\n\xe0\xed\xed\xe0,\xff\xed\n"}};
  EXPECT_TRUE(Refused(files, {"edges, line 2", "--encoding"}));
  EXPECT_THAT(ImportTables(files, Encoded("windows-1251")).NeighborsOf("анна"), ElementsAre("ян"));
  EXPECT_THAT(ImportFile("a.zip", Packed(files, "zip"), Encoded("cp1251")).NeighborsOf("анна"),
              ElementsAre("ян"));
  for (const char* name : {"klingon", "utf-8//IGNORE"}) {
    EXPECT_TRUE(Refused(files, {name, "not a known encoding"}, Encoded(name)));
  }
}

TEST(Encodings, AMarkOutranksTheFlag) {
  const Files files{{"edges", "\xef\xbb\xbfsource,target\né,ü\n"}};
  EXPECT_THAT(ImportTables(files, Encoded("windows-1251")).NeighborsOf("é"), ElementsAre("ü"));
}

TEST(Encodings, Utf16WithoutAMarkIsNotGuessed) {
  const Files files{{"edges",
                     "1\0,\0"
                     "2\0\n\0"s}};
  EXPECT_TRUE(Refused(files, {"line 1", "--encoding utf-16le"}));
  EXPECT_TRUE(Refused(files, {"--encoding utf-16le", "utf-16be"}, Encoded("utf-16")));
  EXPECT_THAT(ImportTables(files, Encoded("utf-16le")).NeighborsOf("1"), ElementsAre("2"));
  EXPECT_TRUE(Refused({{"edges", "\xff\xfe" + files.at("edges") + "3"}}, {"line 2", "UTF-16LE"}));
}

TEST(Encodings, AnInvalidByteIsRefusedAtItsLineFarIntoAFile) {
  // Lines of an odd length put the ends of blocks within characters.
  std::string text = "source,target\r\n";
  for (int i = 0; i < 100'000; ++i) text += "\x82\xa0,\x82\xa2\r\n";
  EXPECT_EQ(ImportTables({{"edges", text}}, Encoded("shift_jis")).graph.info().nodes, 2);
  EXPECT_TRUE(Refused({{"edges", text + "a,\xff\r\n"}}, {"line 100002", "shift_jis", "--encoding"},
                      Encoded("shift_jis")));
  std::string ascii;
  for (int i = 0; i < 200'000; ++i) ascii += "1,2\n";
  EXPECT_TRUE(Refused({{"edges", ascii + "1,caf\xe9\n"}}, {"line 200001", "--encoding"}));
}

}  // namespace
}  // namespace gannet::test
