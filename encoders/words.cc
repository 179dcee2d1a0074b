#include "encoders/words.h"

#include <unicode/brkiter.h>
#include <unicode/errorcode.h>
#include <unicode/ubrk.h>

#include <memory>

#include "base/fail.h"
#include "graph_engine/store/format.h"

namespace gannet::internal {

std::vector<std::vector<Token>> WordsOf(const std::vector<std::string>& texts) {
  icu::ErrorCode status;
  const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  if (status.isFailure()) Fail(ErrorCode::kInternal, "cannot split words: ", status.errorName());

  std::vector<std::vector<Token>> rows;
  rows.reserve(texts.size());
  for (const std::string& bytes : texts) {
    icu::UnicodeString text = icu::UnicodeString::fromUTF8(bytes);
    breaks->setText(text.foldCase());
    std::vector<Token>& words = rows.emplace_back();
    int32_t begin = breaks->first();
    for (int32_t end = breaks->next(); end != icu::BreakIterator::DONE; end = breaks->next()) {
      const std::span word(text.getBuffer() + begin, end - begin);
      const bool punctuation = breaks->getRuleStatus() == UBRK_WORD_NONE;
      if (!punctuation) words.push_back(TokenOfHash(Checksum(std::as_bytes(word))));
      begin = end;
    }
  }
  return rows;
}

}  // namespace gannet::internal
