#include "datasets/import/table/role_binding.h"

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

constexpr int64_t kLeastTimestamp = 100'000'000;  // 1973, in seconds.

constexpr bool TakesMany(Role role) {
  return role == Role::kFeature || role == Role::kEdgeFeature || role == Role::kLabel ||
         role >= Role::kIgnored;
}

class Assigner {
 public:
  Assigner(const Sample& sample, const TableRequest& request, Intake& intake)
      : sample_(sample),
        request_(request),
        intake_(intake),
        edges_(request.kind == TableKind::kEdges) {
    columns_.reserve(sample.width);
    for (size_t i = 0; i < sample.width; ++i) {
      columns_.push_back({i < sample.header.size() ? sample.header[i] : "", i + 1,
                          Profile(sample.rows, i, request.text.decimal)});
    }
  }

  std::vector<Column> Run() && {
    for (const auto& [role, choices] : request_.choices) {
      if (role == Role::kIgnored || IsEdgeRole(role) == edges_) TakeChosen(role, choices);
    }
    TakeNamed(/*strength=*/2);
    TakeNamed(/*strength=*/1);
    for (Column& column : columns_) {
      if (!column.role && column.name.empty() && column.profile.empty) column.role = Role::kIgnored;
    }
    if (edges_) {
      GuessEdges();
    } else {
      GuessNodes();
    }
    TakeRest();
    SettleNumbers();
    return std::move(columns_);
  }

 private:
  template <class... Parts>
  [[noreturn]] void Refuse(const Column& column, const Parts&... parts) const {
    Fail(ErrorCode::kInvalidArgument, request_.files[0].name, ", line ",
         sample_.header.empty() && !sample_.rows.empty() ? sample_.rows[0].line + 1
                                                         : sample_.skip_lines,
         ", ", column.Describe(), ": ", parts...);
  }

  bool Has(Role role) const { return std::ranges::count(columns_, role, &Column::role) > 0; }
  // Whether names and guesses may still fill it.
  bool IsOpen(Role role) const {
    const bool elsewhere =
        (role == Role::kLabel && !request_.has_labels) ||
        (role >= Role::kSplit && role <= Role::kTestMask && intake_.Has(Staged::Use::kSplit));
    return !Has(role) && !elsewhere && !declined_.contains(role);
  }
  std::vector<Column*> Free() {
    std::vector<Column*> free;
    for (Column& column : columns_) {
      if (!column.role) free.push_back(&column);
    }
    return free;
  }

  std::vector<Column*> Matching(const std::string& choice, bool by_number) {
    std::vector<Column*> found;
    for (const bool exact : {true, false}) {
      for (Column& column : columns_) {
        if (exact ? column.name == choice
                  : !column.name.empty() && Simplified(column.name) == Simplified(choice)) {
          found.push_back(&column);
        }
      }
      if (!found.empty()) return found;
    }
    const auto number = [&](std::string_view text) {
      return text == "last" ? std::ssize(columns_) : ParseInteger(text).value_or(0);
    };
    const size_t dash = choice.find('-');
    const int64_t first = number(std::string_view(choice).substr(0, dash));
    const int64_t last = dash == std::string::npos ? first : number(choice.substr(dash + 1));
    if (!by_number || first < 1 || last > std::ssize(columns_)) return {};
    for (int64_t i = first; i <= last; ++i) found.push_back(&columns_[i - 1]);
    return found;
  }

  // A number could mean a column of any table, so it means one of the likeliest.
  bool TakesNumbers(Role role) const {
    if (role == Role::kLabel) return request_.has_labels;
    if (role == Role::kFeature) return request_.has_features;
    if (role == Role::kIgnored) return edges_;
    return edges_ || role == Role::kId || intake_.node_tables.empty();
  }

  void TakeChosen(Role role, const std::vector<std::string>& choices) {
    // The tables need not agree on the name of the id.
    if (role != Role::kId || choices == std::vector<std::string>{"none"}) declined_.insert(role);
    for (const std::string& choice : choices) {
      const std::vector<Column*> found = Matching(choice, TakesNumbers(role));
      if (!found.empty() || choice == "none")
        intake_.found_columns.insert(Text(kRoleFlags[role], " ", choice));
      for (Column* column : found) {
        if (column->role && column->role != role) {
          Refuse(*column, "both ", kRoleFlags[*column->role], " and ", kRoleFlags[role],
                 " name it");
        }
        if (!TakesMany(role) && Has(role))
          Refuse(*column, kRoleFlags[role], " takes one column; give its number");
        column->role = role;
        column->chosen = true;
      }
      const bool needed = role == Role::kSource || role == Role::kTarget;
      if (needed && found.empty()) {
        Refuse(columns_[0], kRoleFlags[role], " ", Quoted(choice), " matches none of the ",
               columns_.size(), " columns");
      }
    }
  }

  void TakeNamed(int strength) {
    std::map<Role, Column*> found;
    for (Column* column : Free()) {
      const NameMeaning meaning = MeaningOf(column->name, request_.kind);
      const Role role = meaning.role;
      if (meaning.strength != strength || role == Role::kFeature || role == Role::kEdgeFeature ||
          !IsOpen(role))
        continue;
      // A possible name counts only over cells that suit it.
      const Profile& cells = column->profile;
      const bool timelike = cells.kind == CellKind::kDate || cells.all_integers;
      if (strength == 1 && (((role == Role::kTime || role == Role::kRemoved) && !timelike) ||
                            (role == Role::kId && (!cells.distinct || column->number > 1)))) {
        continue;
      }
      if (const auto [first, fresh] = found.emplace(role, column); !fresh) {
        Refuse(*column, "it and ", first->second->Describe(),
               " could have the same use; choose one with ", kRoleFlags[role]);
      }
    }
    for (const auto& [role, column] : found) column->role = role;
  }

  // A column that pandas or a database numbered the rows with.
  static bool IsRowNumber(const Column& column) {
    const std::string name = Simplified(column.name);
    return name == "unnamed0" || name == "index" || name == "id" || name == "edgeid";
  }
  void IgnoreRowNumbers() {
    for (Column* column : Free()) {
      const bool unnamed = column->name.empty() && column->number == 1 && !sample_.header.empty();
      if (unnamed || IsRowNumber(*column)) column->role = Role::kIgnored;
    }
  }

  void GuessEdges() {
    const size_t ends = static_cast<size_t>(!Has(Role::kSource)) + !Has(Role::kTarget);
    if (Free().size() > ends) IgnoreRowNumbers();
    for (const Role role : {Role::kSource, Role::kTarget}) {
      if (Has(role)) continue;
      const std::vector<Column*> free = Free();
      if (free.empty()) {
        Refuse(columns_[0],
               "an edge needs two columns, a source and a target; name them with "
               "--source-column and --target-column, or give the --separator");
      }
      const Profile& cells = free[0]->profile;
      if (cells.kind == CellKind::kList ||
          (cells.kind == CellKind::kNumber && cells.mark != Decimal::kDetect)) {
        Refuse(*free[0], "these do not look like ids; name the ids' column with ",
               kRoleFlags[role]);
      }
      free[0]->role = role;
    }
    if (sample_.header.empty()) GuessAfterEnds();
  }

  // Edge lists without a header have a weight, a time, or both in that order.
  void GuessAfterEnds() {
    if (Has(Role::kEdgeFeature)) return;
    for (Column* column : Free()) {
      const size_t index = column->number - 1;
      const bool timelike =
          column->profile.kind == CellKind::kDate ||
          std::ranges::all_of(sample_.rows, [&](const SampleRow& row) {
            return ParseNumber(row[index], Decimal::kPoint).value_or(0) >= kLeastTimestamp;
          });
      const CellKind kind = column->profile.kind;
      const Role role = timelike ? Role::kTime : Role::kWeight;
      const bool suits = timelike || kind == CellKind::kInteger || kind == CellKind::kNumber ||
                         sample_.rows[0][index].starts_with('{');
      if (suits && IsOpen(role)) {
        column->role = role;
      } else if (!declined_.contains(role)) {
        Refuse(*column,
               "there is no header to say what it holds; give its number to --type-column, "
               "--weight-column, --time-column, --edge-feature-columns or --ignore-columns");
      }
    }
  }

  void GuessNodes() {
    std::vector<Column*> free = Free();
    if (IsOpen(Role::kId) && !free.empty() && free[0]->number == 1) {
      const Profile& cells = free[0]->profile;
      const bool alone = columns_.size() == 1;
      const bool integers =
          cells.kind == CellKind::kInteger && (cells.all_digits || sample_.header.empty());
      const bool ids = cells.kind == CellKind::kText || (cells.distinct && cells.all_digits);
      const bool pair =
          request_.kind == TableKind::kLabels && columns_.size() == 2 && !IsBinary(*free[0]);
      if (request_.kind == TableKind::kNodes ? ids || integers || alone : !alone && (ids || pair)) {
        free[0]->role = Role::kId;
      }
    }
    if (Has(Role::kId)) IgnoreRowNumbers();
    free = Free();
    if (!IsOpen(Role::kLabel) || request_.split || free.empty()) return;
    if (request_.kind == TableKind::kLabels) {
      for (Column* column : free) {
        if (free.size() > 1 && !IsBinary(*column)) {
          Refuse(*column, "it is not clear which column is the label; name it with --label-column");
        }
        column->role = Role::kLabel;
      }
    } else if (sample_.header.empty() && free.back()->profile.kind == CellKind::kText) {
      free.back()->role = Role::kLabel;
    }
  }

  bool IsBinary(const Column& column) const {
    return std::ranges::all_of(sample_.rows, [&](const SampleRow& row) {
      const std::string_view cell = row[column.number - 1];
      return IsMissing(cell) || ParseBoolean(cell) || (ParseInteger(cell).value_or(2) | 1) == 1;
    });
  }

  void TakeRest() {
    const Role feature = edges_ ? Role::kEdgeFeature : Role::kFeature;
    const bool open = (edges_ || request_.has_features) && !declined_.contains(feature);
    for (Column* column : Free()) {
      // A label or a split is never an input, even where another column has taken its place.
      const NameMeaning meaning = MeaningOf(column->name, TableKind::kNodes);
      const bool reserved =
          meaning.strength == 2 && meaning.role >= Role::kLabel && meaning.role <= Role::kTestMask;
      const bool time =
          MeaningOf(column->name, TableKind::kEdges).role == Role::kTime && column->name.size() > 2;
      const bool numeric = column->profile.numeric() || request_.for_edges;
      column->role = open && numeric && !reserved && !time ? feature : Role::kKept;
    }
  }

  void SettleNumbers() {
    std::set<Decimal> marks;
    for (const Column& column : columns_) {
      if (column.role != Role::kKept && column.profile.mark != Decimal::kDetect)
        marks.insert(column.profile.mark);
    }
    for (Column& column : columns_) {
      column.decimal = request_.text.decimal;
      if (column.decimal != Decimal::kDetect) continue;
      const bool one_comma = column.profile.all_commas && column.profile.kind != CellKind::kList &&
                             column.profile.numeric() && sample_.dialect.separator != ';';
      if (one_comma && column.role == Role::kLabel) {
        column.profile = Profile(sample_.rows, column.number - 1, Decimal::kPoint);
      } else if (one_comma && TakesMany(MeaningOf(column.name, request_.kind).role) &&
                 MeaningOf(column.name, request_.kind).strength == 1) {
        Refuse(column, Quoted(sample_.rows[0][column.number - 1]),
               " could be one number or two; pass --decimal comma for one, or --decimal point for "
               "two");
      }
      column.decimal = column.profile.mark;
      if (column.decimal == Decimal::kDetect && marks.size() == 1 &&
          column.profile.kind != CellKind::kList) {
        column.decimal = *marks.begin();
      }
    }
  }

  const Sample& sample_;
  const TableRequest& request_;
  Intake& intake_;
  bool edges_;
  std::vector<Column> columns_;
  std::set<Role> declined_;  // A flag has spoken for these.
};

}  // namespace

std::string Column::Describe() const {
  return name.empty() ? Text("column ", number) : Text("column ", number, " (", Quoted(name), ")");
}

std::vector<Column> AssignColumns(const Sample& sample, const TableRequest& request,
                                  Intake& intake) {
  return Assigner(sample, request, intake).Run();
}

std::string DescribeColumns(const std::vector<Column>& columns) {
  static constexpr EnumNames<Role, 18> kUses{
      {"source", "target", "weight", "type", "time", "removal time", "features", "id", "label",
       "split", "train mask", "val mask", "test mask", "sampling weight", "type", "features",
       "ignored", "kept as text, not an input"}};
  constexpr size_t kMostListed = 6;
  std::map<Role, std::vector<std::string>> by_role;
  for (const Column& column : columns) {
    if (!column.role || (column.name.empty() && column.profile.empty)) continue;
    by_role[*column.role].push_back(column.name.empty() ? Text("column ", column.number)
                                                        : Quoted(column.name));
  }
  std::vector<std::string> parts;
  parts.reserve(by_role.size());
  for (const auto& [role, names] : by_role) {
    parts.push_back(Text(kUses[role], ": ",
                         names.size() <= kMostListed ? Join(names)
                                                     : Text(names.size(), " columns, ",
                                                            names.front(), " to ", names.back())));
  }
  return Join(parts, "; ");
}

}  // namespace gannet::internal
