#include "datasets/import/table/end_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/fail.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

constexpr std::string_view kSourceWords =
    " source src from orig origin originator sender payer start head ";
constexpr std::string_view kTargetWords =
    " target dst tgt to dest destination bene beneficiary receiver recipient payee end tail ";

// Words that say nothing about the kind of a node.
constexpr std::string_view kFillerWords =
    " id ids idx index key no num number name node col column ";

// A part that a node plays towards another of its own kind.
constexpr std::string_view kPartWords =
    " friend follower followed followee following neighbor neighbour parent child mentor pupil "
    "manager boss citing cited reference buyer seller lender borrower winner loser home away left "
    "right first second in out subject object other partner contact link linked referrer referred "
    "trustor trustee rater ratee predecessor successor prev next ";

// Kinds of node that have tables, and so ids, of their own. The words of one line are one kind.
constexpr std::array kKindsOfNode{
    " user customer client member person viewer listener reader visitor player ",
    " item product sku asin offer ",
    " movie film ",
    " show anime video episode ",
    " book isbn ",
    " song track ",
    " artist band ",
    " album playlist ",
    " author writer ",
    " actor ",
    " director ",
    " paper article publication document doc ",
    " term word keyword tag topic ",
    " venue conference journal ",
    " genre category ",
    " student ",
    " course ",
    " business restaurant merchant shop store hotel ",
    " recipe ",
    " game app ",
    " post tweet comment ",
    " question ",
    " group community ",
    " order transaction ",
    " device ",
    " company institution ",
    " job ",
    " skill ",
    " drug compound ",
    " gene ",
    " protein ",
    " disease ",
    " location place poi ",
    " ad "};

// Its place in kKindsOfNode, or -1.
int KindOfNode(const std::string& stem) {
  const auto* const found = std::ranges::find_if(
      kKindsOfNode, [&](std::string_view words) { return IsListed(stem, words); });
  return found != kKindsOfNode.end() ? static_cast<int>(found - kKindsOfNode.begin()) : -1;
}

bool NamesAPart(std::string_view name) {
  return std::ranges::any_of(WordsOf(name), [](const std::string& word) {
    return IsListed(word, kPartWords) || IsListed(word, kSourceWords) ||
           IsListed(word, kTargetWords);
  });
}

}  // namespace

std::string StemOf(std::string_view name) {
  std::vector<std::string> words = WordsOf(name);
  std::erase_if(words, [](const std::string& word) {
    return word.size() == 1 || absl::ascii_isdigit(word[0]) || IsListed(word, kFillerWords) ||
           IsListed(word, kSourceWords) || IsListed(word, kTargetWords);
  });
  std::string stem = Join(words, "_");
  for (const std::string_view ending : {"id", "s"}) {
    const std::string shorter = stem.substr(0, stem.size() - std::min(stem.size(), ending.size()));
    if (stem.ends_with(ending) && KindOfNode(shorter) >= 0) stem = shorter;
  }
  return stem;
}

Role EndNamedBy(std::string_view name) {
  for (const std::string& word : WordsOf(name)) {
    if (IsListed(word, kSourceWords)) return Role::kSource;
    if (IsListed(word, kTargetWords)) return Role::kTarget;
  }
  return Role::kKept;
}

EndKinds KindsOfEnds(std::string_view source, std::string_view target) {
  const std::string first = StemOf(source);
  const std::string second = StemOf(target);
  const int first_kind = KindOfNode(first);
  const int second_kind = KindOfNode(second);
  if (first_kind >= 0 && second_kind >= 0 && first_kind != second_kind) return EndKinds::kTwo;

  if (first.empty() || second.empty() || first == second) return EndKinds::kOne;
  // As caller and callee do.
  const bool pair = first.size() > 2 && first.size() == second.size() &&
                    first.starts_with(second.substr(0, second.size() - 2));
  const bool within = std::ranges::count(WordsOf(source), second) > 0 ||
                      std::ranges::count(WordsOf(target), first) > 0;
  const bool parts = NamesAPart(source) || NamesAPart(target);
  const bool known = MeaningOf(source, TableKind::kEdges).role == Role::kSource;
  return pair || within || parts || known ? EndKinds::kOne : EndKinds::kUnknown;
}

}  // namespace gannet::internal
