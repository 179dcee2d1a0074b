#include "datasets/pickle.h"

#include <unordered_map>

#include "base/fail.h"

namespace gannet::internal {
namespace {

using Kind = PickleValue::Kind;

// The names are those of Python's pickletools.
enum Opcode : uint8_t {
  kMark = '(',
  kEmptyTuple = ')',
  kStop = '.',
  kBinInt = 'J',
  kBinInt1 = 'K',
  kBinInt2 = 'M',
  kNone = 'N',
  kReduce = 'R',
  kBinString = 'T',
  kShortBinString = 'U',
  kEmptyList = ']',
  kAppend = 'a',
  kBuild = 'b',
  kGlobal = 'c',
  kAppends = 'e',
  kBinGet = 'h',
  kLongBinGet = 'j',
  kBinPut = 'q',
  kLongBinPut = 'r',
  kSetItem = 's',
  kTuple = 't',
  kSetItems = 'u',
  kEmptyDict = '}',
  kProto = 0x80,
  kNewObj = 0x81,
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kNewTrue = 0x88,
  kNewFalse = 0x89,
};

class Machine {
 public:
  Machine(std::string_view bytes, std::deque<PickleValue>& values)
      : rest_(bytes), values_(values) {}

  const PickleValue* Run() {
    for (auto opcode = Read<uint8_t>(); opcode != kStop; opcode = Read<uint8_t>()) {
      if (!PushValue(opcode) && !Combine(opcode)) {
        BadPickle(Text("opcode ", +opcode, " is not one that plain data needs"));
      }
    }
    return Pop();
  }

 private:
  bool PushValue(uint8_t opcode) {
    switch (opcode) {
        // clang-format off
      case kNone: Push({}); break;
      case kNewFalse: Push({Kind::kInteger, 0}); break;
      case kNewTrue: Push({Kind::kInteger, 1}); break;
      case kBinInt: Push({Kind::kInteger, Read<int32_t>()}); break;
      case kBinInt1: Push({Kind::kInteger, Read<uint8_t>()}); break;
      case kBinInt2: Push({Kind::kInteger, Read<uint16_t>()}); break;
      case kBinString: Push({Kind::kText, 0, Take(Read<uint32_t>())}); break;
      case kShortBinString: Push({Kind::kText, 0, Take(Read<uint8_t>())}); break;
      case kGlobal: TakeLine(); Push({Kind::kGlobal, 0, TakeLine()}); break;
      case kEmptyTuple: case kEmptyList: Push({Kind::kSequence}); break;
      case kEmptyDict: Push({Kind::kDict}); break;
      case kBinGet: Recall(Read<uint8_t>()); break;
      case kLongBinGet: Recall(Read<uint32_t>()); break;
      default: return false;
        // clang-format on
    }
    return true;
  }

  bool Combine(uint8_t opcode) {
    switch (opcode) {
        // clang-format off
      case kProto: Read<uint8_t>(); break;
      case kMark: marks_.push_back(stack_.size()); break;
      case kBinPut: memo_[Read<uint8_t>()] = Top(); break;
      case kLongBinPut: memo_[Read<uint32_t>()] = Top(); break;
      case kTuple: Push({.kind = Kind::kSequence, .items = PopMany(SinceMark())}); break;
      case kTuple1: case kTuple2: case kTuple3:
        Push({.kind = Kind::kSequence, .items = PopMany(opcode - kTuple1 + 1)}); break;
      case kAppend: Extend(1); break;
      case kSetItem: Extend(2); break;
      case kAppends: case kSetItems: Extend(SinceMark()); break;
      case kReduce: case kNewObj: RecordCall(); break;
      case kBuild: { const PickleValue* state = Pop(); Top()->state = state; break; }
      default: return false;
        // clang-format on
    }
    return true;
  }

  std::string_view Take(size_t count) {
    if (count > rest_.size()) BadPickle("it ends too early");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view TakeLine() {
    const std::string_view line = Take(rest_.find('\n'));
    Take(1);
    return line;
  }

  template <class T>
  T Read() {
    T value{};
    Take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  void Push(PickleValue value) { stack_.push_back(&values_.emplace_back(std::move(value))); }

  PickleValue* Top() {
    if (stack_.empty()) BadPickle("it uses a value that is not there");
    return stack_.back();
  }

  const PickleValue* Pop() { return PopMany(1)[0]; }

  std::vector<const PickleValue*> PopMany(size_t count) {
    if (count > stack_.size()) BadPickle("it uses a value that is not there");
    std::vector<const PickleValue*> items(stack_.end() - static_cast<ptrdiff_t>(count),
                                          stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  size_t SinceMark() {
    if (marks_.empty()) BadPickle("it closes a group that was not opened");
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  void Recall(uint32_t key) {
    const auto found = memo_.find(key);
    if (found == memo_.end()) BadPickle("it recalls a value that was not stored");
    stack_.push_back(found->second);
  }

  void Extend(size_t count) {
    const std::vector<const PickleValue*> items = PopMany(count);
    Top()->items.insert(Top()->items.end(), items.begin(), items.end());
  }

  void RecordCall() {
    const PickleValue* arguments = Pop();
    Push({.kind = Kind::kObject, .text = Pop()->text, .arguments = arguments});
  }

  std::string_view rest_;
  std::deque<PickleValue>& values_;
  std::vector<PickleValue*> stack_;
  std::vector<size_t> marks_;
  std::unordered_map<uint32_t, PickleValue*> memo_;
};

void Expect(bool ok, const char* what) {
  if (!ok) BadPickle(Text("it lacks ", what, " where one is expected"));
}

}  // namespace

void BadPickle(std::string_view why) {
  Fail(ErrorCode::kDataLoss, "not a pickle of the expected data: ", why);
}

Pickle::Pickle(std::string_view bytes) : root_(Machine(bytes, values_).Run()) {}

int64_t PickleValue::Integer() const {
  Expect(kind == Kind::kInteger, "an integer");
  return integer;
}

std::string_view PickleValue::Bytes() const {
  Expect(kind == Kind::kText, "a string");
  return text;
}

const std::vector<const PickleValue*>& PickleValue::Items() const {
  Expect(kind == Kind::kSequence || kind == Kind::kDict || kind == Kind::kObject, "a collection");
  return items;
}

const PickleValue& PickleValue::operator[](size_t index) const {
  Expect(index < Items().size(), "an item");
  return *items[index];
}

const PickleValue& PickleValue::Field(std::string_view key) const {
  for (size_t i = 0; i < Items().size(); i += 2) {
    if (items[i]->text == key) return (*this)[i + 1];
  }
  BadPickle(Text("it lacks the field ", key));
}

const PickleValue& PickleValue::Arguments() const {
  Expect(arguments != nullptr, "an object");
  return *arguments;
}

const PickleValue& PickleValue::State() const {
  Expect(state != nullptr, "an object");
  return *state;
}

}  // namespace gannet::internal
