// A table format that the library has never heard of, to show all that a new one needs.
//
// A toy file is the line "TOY", and then a line for each column: its type (int, real or word), its
// name, and its values.

#include <iterator>
#include <sstream>

#include "datasets/import/table/columnar_table.h"
#include "datasets/import/table/number_column.h"
#include "datasets/import/table/text_column.h"
#include "tests/datasets/importing.h"

namespace gannet::internal {
namespace {

constexpr std::string_view kToyMagic = "TOY\n";

template <class T>
std::vector<T> ToyValues(std::istream& line) {
  return {std::istream_iterator<T>(line), std::istream_iterator<T>()};
}

// One line of a toy file.
struct ToyColumn {
  explicit ToyColumn(const std::string& text) {
    std::istringstream line(text);
    std::string type;
    line >> type >> field.name;
    if (type == "int") {
      field.type = ColumnType::Declared(ValueKind::kInteger);
      integers = ToyValues<int64_t>(line);
    } else if (type == "real") {
      field.type = ColumnType::Declared(ValueKind::kNumber);
      reals = ToyValues<double>(line);
    } else {
      field.type = ColumnType::Declared(ValueKind::kText);
      words = ToyValues<std::string>(line);
      cells.assign(words.begin(), words.end());
    }
  }

  size_t rows() const { return integers.size() + reals.size() + words.size(); }

  std::unique_ptr<TableColumn> Open() const {
    if (!integers.empty()) return std::make_unique<SpanColumn<int64_t>>(integers);
    if (!reals.empty()) return std::make_unique<SpanColumn<double>>(reals);
    return std::make_unique<TextColumn>(field.type, cells.data());
  }

  Field field;
  std::vector<int64_t> integers;
  std::vector<double> reals;
  std::vector<std::string> words;
  std::vector<std::string_view> cells;
};

bool IsToyFile(const InputFile& file, Unpacker& unpacker) {
  return unpacker.Start(file, kToyMagic.size()) == kToyMagic;
}

std::unique_ptr<TableSource> OpenToyTable(const TableRequest& request,
                                          const EarlierTables& /*earlier*/,
                                          const ImportContext& context) {
  const InputFile& file = request.files[0];
  std::istringstream text(std::string(context.unpacker.Whole(file).view.substr(kToyMagic.size())));
  std::unique_ptr<ColumnarTable> table;
  for (std::string line; std::getline(text, line);) {
    const auto column = std::make_shared<const ToyColumn>(line);
    if (!table) table = std::make_unique<ColumnarTable>(Schema{.name = file.name}, column->rows());
    table->AddColumn(column->field, [column] { return column->Open(); });
  }
  return table;
}

constexpr TableFormat kToyFormat{IsToyFile, OpenToyTable};

}  // namespace
}  // namespace gannet::internal

namespace gannet::test {
namespace {

ImportOptions WithToyFormat(ImportOptions options = {}) {
  options.table_formats = {&internal::kToyFormat};
  return options;
}

// A graph's identity is a checksum of all its stored files.
TEST(ToyFormat, GivesTheSameStoredGraphAsCsv) {
  const Files csv{
      {"edges",
       "src,dst,weight,time,type,cost\n7,8,0.5,100,likes,3\n8,9,2,200,knows,4\n"
       "9,7,1,300,likes,5\n"},
      {"nodes",
       "id,age,score,label,split,city\n9,34,0.25,spam,train,Oslo\n7,51,1.5,ham,val,Rome\n"
       "8,27,-2,spam,test,Oslo\n"}};
  const Files toy{
      {"edges",
       "TOY\nint src 7 8 9\nint dst 8 9 7\nreal weight 0.5 2 1\nint time 100 200 300\n"
       "word type likes knows likes\nint cost 3 4 5\n"},
      {"nodes",
       "TOY\nint id 9 7 8\nint age 34 51 27\nreal score 0.25 1.5 -2\n"
       "word label spam ham spam\nword split train val test\nword city Oslo Rome Oslo\n"}};
  const Imported imported = ImportTables(toy, WithToyFormat());
  EXPECT_THAT(imported.NeighborsOf("9"), ElementsAre("7"));
  EXPECT_THAT(imported.Features({"7"}), ElementsAre(51, 1.5));
  EXPECT_THAT(imported.classes(), ElementsAre("ham", "spam"));
  EXPECT_THAT(imported.Split("test"), ElementsAre("8"));
  EXPECT_THAT(imported.summary, HasSubstr("features: \"age\", \"score\""));

  const std::string expected = ImportTables(csv).identity();
  EXPECT_EQ(imported.identity(), expected);
  const Files mixed{{"edges", csv.at("edges")}, {"nodes", toy.at("nodes")}};
  EXPECT_EQ(ImportTables(mixed, WithToyFormat()).identity(), expected);
}

TEST(ToyFormat, TakesNamesAndTheFlagsForColumns) {
  const ImportOptions options{.columns = {{Role::kSource, {"2"}}, {Role::kLabel, {"kind"}}}};
  const Files csv{{"edges", "to,origin\nann,bob\nbob,7\n"}, {"labels", "id,kind\nann,3\nbob,10\n"}};
  const Files toy{{"edges", "TOY\nword to ann bob\nword origin bob 7\n"},
                  {"labels", "TOY\nword id ann bob\nint kind 3 10\n"}};
  const Imported imported = ImportTables(toy, WithToyFormat(options));
  EXPECT_THAT(imported.NeighborsOf("bob"), ElementsAre("ann"));
  EXPECT_EQ(imported.identity(), ImportTables(csv, options).identity());
}

TEST(ToyFormat, IsRecognisedAtAPathAndRefusedByRowAndColumn) {
  const std::string ends = "TOY\nint source 1 2\nint target 2 3\n";
  EXPECT_EQ(ImportFile("links", Gzipped(ends), WithToyFormat()).graph.info().edges, 2);
  EXPECT_TRUE(Refused(
      {{"edges", ends + "real weight 1 -4\n"}},
      {"edges, row 1, column 3 (\"weight\"): the edge from 2 to 3: \"-4\"", "--weight-column none"},
      WithToyFormat()));
}

}  // namespace
}  // namespace gannet::test
