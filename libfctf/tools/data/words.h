#pragma once

#include <optional>
#include <string>
#include <string_view>

// Text as people type it and their tools save it.
namespace fctf {

std::string_view withoutByteOrderMark(std::string_view text);

std::string trimmed(std::string_view text);

/// In lower case, with underscores for spaces and hyphens: "Head X" and "head_x" are the same word.
std::string asWord(std::string_view text);

/// None unless all of the text is one number.
std::optional<double> numberIn(std::string_view text);

} // namespace fctf
