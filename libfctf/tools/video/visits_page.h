#pragma once

#include "json_lines.h"

namespace fctf::video {

/// Whether the file is one that visitsPage() gave.
bool isVisitsPage(const std::filesystem::path& file);

/// The HTML for the latest lines of a visits.jsonl, without the files that have gone.
std::string visitsPage(const std::filesystem::path& visits, const Json& views);

} // namespace fctf::video
